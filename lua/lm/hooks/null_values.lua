local Dictionary = require "lm.land.dictionary"
local field = require "lm.manifest.field"

return require("lm.land.hook").for_each_column {
  summary = "Empties the cells that hold a stand-in for nothing.",
  example = 'lm.hooks.null_values { column = "phone", values = { "N/A", "-" } }',
  fields = {
    { "values", field.list(field.value), "The stand-ins.", required = true },
    { "ignore_case", field.boolean, "Whether letter case and spaces at the ends are ignored." },
  },
  step = function(column, hook)
    return Dictionary.new(hook.ignore_case):add(hook.values, nil):step(column.slot, { type = column.type })
  end,
}
