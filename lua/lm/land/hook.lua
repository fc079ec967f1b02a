--- What the definitions in lm/hooks/ share.
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"
local paths = require "lm.paths"

local hook = {}

---@type lm.Field
hook.on_error = { "on_error", field.on_error, "What a bad cell does. Default: as the connector says." }

--- Prepares a call of a hook's own function.
---@param declaration lm.Declaration
---@param context lm.LandContext
---@return lm.Call
function hook.call(declaration, context)
  return {
    fn = declaration.fn,
    pure = declaration.pure,
    label = declaration._where ~= "" and "the hook at " .. paths.show(declaration._where) or "the hook",
    settle = context.settle,
  }
end

--- Reports a column that is named twice.
---@param list string[]
---@param path string
---@param report fun(path: string, message: string)
function hook.check_distinct(list, path, report)
  local seen = {}
  for _, name in ipairs(list) do
    if seen[names.caseless(name)] then
      report(path, ("has %s twice; name each column once"):format(errors.show(name)))
    end
    seen[names.caseless(name)] = true
  end
end

return hook
