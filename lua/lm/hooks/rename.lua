local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"
local shared = require "lm.land.hook"

---@type lm.HookDefinition
return {
  summary = "Renames columns, all at once and in their places.",
  example = 'lm.hooks.rename { map = { ["Order No"] = "order_no" } }',
  fields = { { "map", field.pairs(field.column), "From each old name to the new one.", required = true } },
  moves = function(hook)
    local moves = {}
    for i, old in ipairs(names.sorted(hook.map)) do
      moves[i] = { old, hook.map[old] }
    end
    return moves
  end,
  apply = function(flow, hook)
    local olds, renamed, columns = names.sorted(hook.map), {}, {}
    for i, column in ipairs(shared.columns(flow, hook, olds)) do
      if renamed[column] then
        errors.raise(400, "%s: %s is renamed twice; keep one", declare.where(hook), errors.show(column.name))
      end
      renamed[column] = hook.map[olds[i]]
    end
    for i, column in ipairs(flow.columns) do
      columns[i] = { name = renamed[column] or column.name, type = column.type, slot = column.slot }
    end
    shared.check_distinct(names.of(columns), "", function(_, message)
      errors.raise(400, "%s: the result %s, or merge the two with coalesce", declare.where(hook), message)
    end)
    flow.columns = columns
  end,
}
