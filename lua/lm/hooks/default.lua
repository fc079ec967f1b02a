local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local kernels = require "lm.core.hook"
local steps = require "lm.core.step"

return require("lm.land.hook").for_each_column {
  summary = "Fills the cells that are null.",
  example = 'lm.hooks.default { column = "currency", value = "EUR" }',
  fields = { { "value", field.value, "What to fill them with. It takes the column's type.", required = true } },
  step = function(column, hook, flow)
    local constant, reason = steps.constant(column.type, hook.value, flow.zone)
    if not constant then
      local where, value = declare.where(hook), errors.show(hook.value)
      errors.raise(400, "%s.value: %s %s, which the column %s needs", where, value, reason, errors.show(column.name))
    end
    return kernels.coalesce { column.slot, flow:add(constant) }, column.type
  end,
}
