local field = require "lm.manifest.field"
local kernels = require "lm.core.hook"

return require("lm.land.hook").for_each_column {
  summary = "Keeps the first characters, and never half of one.",
  example = 'lm.hooks.truncate { column = "note", length = 80 }',
  fields = { { "length", field.integer(1), "How many characters to keep.", required = true } },
  step = function(column, hook)
    return kernels.truncate(column.slot, hook.length)
  end,
}
