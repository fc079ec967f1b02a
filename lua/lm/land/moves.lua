--- Follows values through hooks, from the columns that each reads to those that it writes.
local declare = require "lm.manifest.declare"
local names = require "lm.names"

local moves = {}

---@param named? string|string[]
---@return string[]
function moves.listed(named)
  return type(named) == "table" and named or { named }
end

--- Each column that a hook brings values from, with one that it brings them to.
---@param hook lm.Declaration
---@return [string, string][]
function moves.of(hook)
  local found, read, by_column = {}, moves.listed(hook.column), declare.definition("hook", hook._kind).by_column
  for _, old in ipairs(hook._kind == "rename" and names.sorted(hook.map) or {}) do
    found[#found + 1] = { old, hook.map[old] }
  end
  for i, from in ipairs(read) do
    for j, to in ipairs(moves.listed(hook.into or not by_column and i > 1 and read[1] or nil)) do
      found[#found + 1] = (i == j or not by_column) and { from, to } or nil
    end
  end
  return found
end

--- The columns that some hooks bring a column's values to, or `backwards` from, itself too unless it is
--- renamed. All are without case.
---@param name string
---@param hooks lm.Declaration[]
---@param backwards? boolean
---@return table<string, true>
function moves.reach(name, hooks, backwards)
  local reached = { [names.caseless(name)] = true }
  for i = 1, #hooks do
    local hook, arrived = hooks[backwards and #hooks + 1 - i or i], {}
    for _, move in ipairs(moves.of(hook)) do
      local from, to = names.caseless(move[backwards and 2 or 1]), names.caseless(move[backwards and 1 or 2])
      arrived[to] = arrived[to] or reached[from]
      reached[from] = hook._kind ~= "rename" and reached[from] or nil
    end
    for to in pairs(arrived) do
      reached[to] = true
    end
  end
  return reached
end

return moves
