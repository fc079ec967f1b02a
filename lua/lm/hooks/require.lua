local Flow = require "lm.flow"
local field = require "lm.manifest.field"
local kernels = require "lm.core.hook"
local shared = require "lm.land.hook"

---@type lm.HookDefinition
return {
  summary = "Makes a bad row of one that lacks a value.",
  example = 'lm.hooks.require { column = "order_no", on_error = "reject" }',
  shorthand = "column",
  by_column = true,
  fields = { { "column", field.columns, "The column, or a list of them.", required = true }, shared.on_error },
  whole_rows = true,
  apply = function(flow, hook)
    flow:step(kernels.require(Flow.slots(shared.columns(flow, hook, hook.column))))
  end,
}
