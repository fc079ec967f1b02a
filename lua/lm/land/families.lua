--- Tells which columns share values through a connector's hooks.
local moves = require "lm.land.moves"
local names = require "lm.names"

--- Returns a function that gives, for a column's name, one name for all that share values with it.
---@param hooks lm.Declaration[]
---@return fun(name: string): string
return function(hooks)
  local parents = {}
  local function family(name)
    name = names.caseless(name)
    while parents[name] do
      name = parents[name]
    end
    return name
  end
  for _, hook in ipairs(hooks) do
    for _, move in ipairs(moves.of(hook)) do
      local from, to = family(move[1]), family(move[2])
      parents[to] = from ~= to and from or nil
    end
  end
  return family
end
