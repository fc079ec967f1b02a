--- `hub:export`: an export that no manifest declares.
local Catalog = require "lm.store.catalog"
local Request = require "lm.export.request"
local errors = require "lm.errors"
local target = require "lm.export.target"

---@param hub lm.Hub
---@param name string
---@param options lm.ExportOptions
---@return { rows: integer, guarded: integer, to: string }
return function(hub, name, options)
  local mistakes = {}
  target.check(options, function(path, message)
    mistakes[#mistakes + 1] = message:find "^cannot " and message or ("%s: %s"):format(path, message)
  end)
  errors.raise_all(mistakes)
  local session <close> = hub.store:read()
  local catalog = Catalog.load(session)
  local request = Request.new(session, catalog, catalog:table(name), options)
  local pending <close> = request:prepare()
  pending:commit()
  return { rows = pending.rows, guarded = pending.guarded, to = request:name() }
end
