local field = require "lm.manifest.field"
local kernels = require "lm.core.hook"

return require("lm.land.hook").for_each_column {
  summary = "Leads a code of letters and digits with zeros.",
  example = 'lm.hooks.pad_zeros { column = "zip", length = 5 }',
  fields = { { "length", field.integer(1, 1000), "How long a shorter code becomes.", required = true } },
  step = function(column, hook)
    return kernels.pad_zeros(column.slot, hook.length)
  end,
}
