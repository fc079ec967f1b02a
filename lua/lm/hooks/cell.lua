local declare = require "lm.manifest.declare"
local field = require "lm.manifest.field"
local shared = require "lm.land.hook"

---@type lm.HookDefinition
return {
  summary = "Calls a function of yours on each cell that is not null.",
  example = 'lm.hooks.cell { column = "sku", fn = function(value) return value:sub(3) end }',
  fields = {
    { "column", field.column, "The column to read.", required = true },
    { "fn", field.func, "Takes the value and the row; returns the new value, nil, or nil and why.", required = true },
    { "into", field.column, "The column to write. Default: the one read." },
    { "type", field.type, "The type of the results. Default: the narrowest that holds them all." },
    shared.pure,
    shared.on_error,
  },
  opaque = function(hook)
    return require("lm.call").arity(hook.fn) > 1
  end,
  apply = function(flow, hook, context)
    local column, given = flow:column(hook.column, declare.where(hook)), shared.call(hook, context, hook.fn)
    given.subject, given.arguments = column.slot, { { value = column.slot }, { row = flow.columns } }
    local slot, type = require("lm.call").value(flow, given, hook.type)
    flow:put(hook.into or column.name, type, slot)
  end,
}
