local field = require "lm.manifest.field"
local kernels = require "lm.core.hook"
local shared = require "lm.land.hook"
local values = require "lm.core.value"

---@type lm.HookDefinition
return {
  summary = "Takes the first of several columns that is not null.",
  example = 'lm.hooks.coalesce { column = { "mobile", "landline" }, into = "phone" }',
  fields = {
    { "column", field.columns, "The columns to read, in order.", required = true },
    { "into", field.column, "The column to write. Default: the first one read." },
  },
  moves = function(hook)
    local moves = {}
    for i = hook.into and 1 or 2, #hook.column do
      moves[#moves + 1] = { hook.column[i], hook.into or hook.column[1] }
    end
    return moves
  end,
  apply = function(flow, hook)
    local columns, slots = shared.columns(flow, hook, hook.column), {}
    local type = columns[1].type
    for _, column in ipairs(columns) do
      type = values.common_type(type, column.type)
    end
    for i, column in ipairs(columns) do
      slots[i] = shared.slot_as(flow, column, type)
    end
    flow:put(hook.into or columns[1].name, type, flow:add(kernels.coalesce(slots)))
  end,
}
