--- A hub is an open store. The files beside this one have all that can be done with one.
local Store = require "lm.store.file"
local checked = require("lm.api.options").checked
local errors = require "lm.errors"
local field = require "lm.manifest.field"

---@class lm.HubOptions
---@field threads? integer How many threads the process may use. Default: one for each core.
---@field memory? integer|string About the most that the process may use: bytes, or such as "512M".
---@field notify? fun(message: string) Gets notes and warnings. Default: they go to stderr.
---@field progress? fun(name: string, rows: integer)

---@class lm.Hub
local Hub = require "lm.api.class"

require "lm.api.build"
require "lm.api.care"
require "lm.api.deliver"
require "lm.api.read"
require "lm.api.reconcile"
require "lm.api.resolve"

function Hub:close()
  self.gone = self.gone or self.store.memory ~= nil
  self.store:close()
end

--- A method that refuses to be called with a dot, or on a store that is gone.
---@param name string
---@param method function
---@return function
local function guarded(name, method)
  return function(self, ...)
    if getmetatable(self) ~= Hub then
      errors.raise(400, "hub.%s: call it with a colon, as in hub:%s(...)", name, name)
    elseif self.gone and name ~= "close" then
      errors.raise(409, "hub:%s: this hub was in memory, and is closed; open another", name)
    end
    return method(self, ...)
  end
end

for name, method in pairs(Hub) do
  if type(method) == "function" then
    Hub[name] = guarded(name, method)
  end
end
Hub.__close = Hub.close

---@return string
function Hub:__tostring()
  return "hub " .. self.store.name
end

---@param path? string
---@param options? lm.HubOptions
---@return lm.Hub
return function(path, options)
  options = checked("lm.open", options, {
    { "threads", field.integer(1, 256), "" },
    { "memory", field.either(field.integer(1), field.text), "" },
    { "notify", field.func, "" },
    { "progress", field.func, "" },
  })
  path = path or os.getenv "LM_STORE" ~= "" and os.getenv "LM_STORE" or "lm.db"
  if not field.path.fits(path) then
    errors.raise(400, 'lm.open: got %s; use the path of a store, or ":memory:"', errors.show(path))
  elseif options.threads then
    require("lm.core.step").threads(options.threads)
  end
  if options.memory then
    require("lm.spill.budget").set(options.memory)
  end
  local function notify(message)
    io.stderr:write(message, "\n")
  end
  local hub =
    { store = Store.open(path), notify = options.notify or notify, progress = options.progress, declarations = {} }
  return setmetatable(hub, Hub)
end
