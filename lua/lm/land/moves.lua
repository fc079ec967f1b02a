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

--- Adds to some columns those that a hook brings their values to, or `backwards` from. One that it renames leaves.
---@param reached table<string, true> Without case.
---@param hook lm.Declaration
---@param backwards? boolean
function moves.follow(reached, hook, backwards)
  local arrived = {}
  for _, move in ipairs(moves.of(hook)) do
    local from, to = names.caseless(move[backwards and 2 or 1]), names.caseless(move[backwards and 1 or 2])
    arrived[to] = arrived[to] or reached[from]
    reached[from] = hook._kind ~= "rename" and reached[from] or nil
  end
  for to in pairs(arrived) do
    reached[to] = true
  end
end

--- The same for one column and several hooks.
---@param name string
---@param hooks lm.Declaration[]
---@param backwards? boolean
---@return table<string, true>
function moves.reach(name, hooks, backwards)
  local reached = { [names.caseless(name)] = true }
  for i = 1, #hooks do
    moves.follow(reached, hooks[backwards and #hooks + 1 - i or i], backwards)
  end
  return reached
end

return moves
