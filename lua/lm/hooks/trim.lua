local field = require "lm.manifest.field"
local kernels = require "lm.core.hook"

return require("lm.land.hook").for_each_column {
  summary = "Drops white space of any kind at both ends.",
  example = 'lm.hooks.trim { column = { "name", "city" }, collapse = true }',
  fields = { { "collapse", field.boolean, "Whether each run of white space inside becomes one space." } },
  step = function(column, hook)
    return kernels.rewrite(column.slot, hook.collapse and "collapse_spaces" or "trim")
  end,
}
