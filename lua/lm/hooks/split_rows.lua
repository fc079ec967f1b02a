local declare = require "lm.manifest.declare"
local field = require "lm.manifest.field"
local kernels = require "lm.core.hook"
local shared = require "lm.land.hook"

---@type lm.HookDefinition
return {
  summary = "Makes a row for each part of a cell.",
  example = 'lm.hooks.split_rows { column = "tags", separator = ";", into = "tag" }',
  fields = {
    { "column", field.column, "The column to read.", required = true },
    { "separator", shared.separator, "What stands between the parts.", required = true },
    { "into", field.column, "The column to write. Default: the one read." },
    { "trim", field.boolean, "Whether white space around each part is dropped.", default = true },
  },
  apply = function(flow, hook)
    local column = flow:column(hook.column, declare.where(hook))
    local step = kernels.split(shared.slot_as(flow, column, "text"), hook.separator, hook.trim)
    flow:put(hook.into or column.name, "text", flow:add(step))
    return function()
      return 0, (step:counts())
    end
  end,
}
