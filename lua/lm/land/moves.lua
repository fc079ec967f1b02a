--- Follows values through hooks, from the columns that each reads to those that it writes.
local declare = require "lm.manifest.declare"
local names = require "lm.names"

local moves = {}

---@param named? string|string[]
---@return string[]
function moves.listed(named)
  return type(named) == "table" and named or { named }
end

--- A column that a hook brings values from, and one that it brings them to.
---@alias lm.ColumnMove [string, string]

---@param hook lm.Declaration
---@return lm.ColumnMove[]
function moves.of(hook)
  local found, definition = {}, declare.definition("hook", hook._kind)
  if definition.moves then
    return definition.moves(hook)
  end
  for i, to in ipairs(moves.listed(hook.into)) do
    found[i] = { definition.by_column and hook.column[i] or hook.column, to }
  end
  return found
end

--- Whether any of some hooks brings another column's values to a column.
---@param name string
---@param hooks lm.Declaration[]
---@return boolean
function moves.arrive_at(name, hooks)
  for _, hook in ipairs(hooks) do
    for _, move in ipairs(moves.of(hook)) do
      if names.caseless(move[2]) == names.caseless(name) then
        return true
      end
    end
  end
  return false
end

--- The columns that some hooks bring a column's values from, itself too unless another was renamed to it.
---@param name string
---@param hooks lm.Declaration[]
---@return table<string, true> Without case.
function moves.sources(name, hooks)
  local reached = { [names.caseless(name)] = true }
  for i = #hooks, 1, -1 do
    local arrived = {}
    for _, move in ipairs(moves.of(hooks[i])) do
      local from, to = names.caseless(move[1]), names.caseless(move[2])
      arrived[from] = arrived[from] or reached[to]
      reached[to] = hooks[i]._kind ~= "rename" and reached[to] or nil
    end
    for from in pairs(arrived) do
      reached[from] = true
    end
  end
  return reached
end

return moves
