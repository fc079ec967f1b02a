local declare = require "lm.manifest.declare"
local field = require "lm.manifest.field"
local shared = require "lm.land.hook"

local conditions = field.shape(
  'a condition such as "amount>=10", a list of them, or column = value pairs',
  function(value)
    return type(value) == "string" or type(value) == "table" and next(value) ~= nil
  end
)

---@type lm.HookDefinition
return {
  summary = "Keeps the rows that meet conditions, or that a function of yours accepts.",
  example = 'lm.hooks.filter { where = { "amount>=10", status = "open" } }',
  shorthand = "where",
  fields = {
    {
      "where",
      field.either(conditions, field.func),
      "Conditions, as in `lm get --filter`; or a function of the row.",
      required = true,
    },
    shared.pure,
    shared.on_error,
  },
  apply = function(flow, hook, context)
    if type(hook.where) == "function" then
      return require("lm.call").keep(flow, shared.call(hook, context, hook.where))
    end
    local step = require("lm.filter").apply(flow, hook.where, declare.where(hook))
    return function()
      return step:counts()
    end
  end,
}
