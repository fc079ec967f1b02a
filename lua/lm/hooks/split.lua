local declare = require "lm.manifest.declare"
local field = require "lm.manifest.field"
local kernels = require "lm.core.hook"
local shared = require "lm.land.hook"

---@type lm.HookDefinition
return {
  summary = "Splits a column into several.",
  example = 'lm.hooks.split { column = "name", separator = ",", into = { "last", "first" } }',
  fields = {
    { "column", field.column, "The column to read.", required = true },
    { "separator", shared.separator, "What stands between the parts.", required = true },
    { "into", field.columns, "A column for each part. The last takes all the rest.", required = true },
    { "trim", field.boolean, "Whether white space around each part is dropped.", default = true },
  },
  check = function(hook, report)
    shared.check_distinct(hook.into, "into", report)
  end,
  apply = function(flow, hook)
    local slot = shared.slot_as(flow, flow:column(hook.column, declare.where(hook)), "text")
    local first = flow:step(kernels.split(slot, hook.separator, hook.trim, #hook.into), #hook.into)
    for i, name in ipairs(hook.into) do
      flow:put(name, "text", first + i - 1)
    end
  end,
}
