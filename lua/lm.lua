--- The `lm` module. Run as a script (`lua5.4 -i lua/lm.lua`), it sets up a prompt instead.
if ... ~= "lm" then
  local folder = debug.getinfo(1, "S").source:match "^@(.*/)" or "./"
  package.path = folder .. "?.lua;" .. package.path
  package.cpath = folder .. "../build/lib/?.so;" .. package.cpath
  require("lm.settings").at_prompt = true
  return require("lm.cli.prompt").install()
end

local declare = require "lm.manifest.declare"

---@class lm
local lm = { version = "0.1.0" }

--- The hooks, by name: `lm.hooks.parse_date { column = "due" }`.
---@type table<string, fun(options: table): lm.Declaration>
lm.hooks = setmetatable({}, {
  __index = function(_, name)
    return declare.constructor("hook", name) or declare.unknown("hook", name)
  end,
})

--- Opens a store, which is made when something is first written to it.
---@param path? string A file, or ":memory:". Default: $LM_STORE, else "lm.db".
---@param options? lm.HubOptions
---@return lm.Hub
function lm.open(path, options)
  return require "lm.api.hub"(path, options)
end

--- A lookup table for the functions of a manifest, which is read when they first use it.
---@param options lm.IndexOptions With `table`.
---@return lm.Index
function lm.index(options)
  return require("lm.hub.index").declare(options)
end

--- Functions of the C core, as `name = module`. Like constructors, they load on first use.
local from_core = { decimal = "lm.core.value", date = "lm.core.value", time = "lm.core.value", fold = "lm.core.key" }

return setmetatable(lm, {
  __index = function(_, name)
    if from_core[name] then
      return require(from_core[name])[name]
    end
    return declare.constructor("node", name) or declare.constructor("source", name) or declare.unknown("node", name)
  end,
})
