local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local shared = require "lm.land.hook"

---@type lm.HookDefinition
return {
  summary = "Leaves columns out.",
  example = 'lm.hooks.drop { column = { "notes", "fax" } }',
  shorthand = "column",
  by_column = true,
  hides = true,
  fields = { { "column", field.columns, "The column, or a list of them.", required = true } },
  apply = function(flow, hook)
    local dropped, kept = {}, {}
    for _, column in ipairs(shared.columns(flow, hook, hook.column)) do
      dropped[column] = true
    end
    for _, column in ipairs(flow.columns) do
      kept[#kept + 1] = not dropped[column] and column or nil
    end
    if #kept == 0 then
      errors.raise(400, "%s: no column would be left; keep at least one", declare.where(hook))
    end
    flow.columns = kept
  end,
}
