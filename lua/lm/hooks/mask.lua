local field = require "lm.manifest.field"
local kernels = require "lm.core.hook"

local character = field.shape("one character", function(value)
  return type(value) == "string" and utf8.len(value) == 1
end)

return require("lm.land.hook").for_each_column {
  summary = "Hides a column's characters, in the table and in rejects and messages.",
  example = 'lm.hooks.mask { column = "card", keep_last = 4 }',
  fields = {
    { "keep_first", field.integer(0), "How many characters stay at the start.", default = 0 },
    { "keep_last", field.integer(0), "How many characters stay at the end.", default = 0 },
    { "with", character, "What stands for each of the others.", default = "*" },
  },
  masks = true,
  step = function(column, hook)
    return kernels.mask(column.slot, hook.keep_first, hook.keep_last, hook.with)
  end,
}
