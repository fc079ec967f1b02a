local call = require "lm.call"
local field = require "lm.manifest.field"
local names = require "lm.names"
local shared = require "lm.land.hook"

---@type lm.HookDefinition
return {
  summary = "Calls a function of yours on each row, to change it, leave it out or make several of it.",
  example = "hooks.row { fn = function(row) row.total = row.price * row.quantity; return row end }",
  fields = {
    { "fn", field.func, "Takes the row; returns a row, a list of rows, nil, or nil and why.", required = true },
    { "columns", call.columns, "The columns it returns, in order. Default: those that it gives values." },
    shared.on_error,
  },
  check = function(hook, report)
    shared.check_distinct(names.of(hook.columns or {}), "columns", report)
  end,
  opaque = function()
    return true
  end,
  apply = function(flow, hook, context)
    return call.rows(flow, shared.call(hook, context, hook.fn), hook.columns)
  end,
}
