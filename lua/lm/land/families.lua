--- Tells which columns share values through a connector's hooks.
local declare = require "lm.manifest.declare"
local moves = require "lm.land.moves"
local names = require "lm.names"

--- The groups of columns between which a hook moves values.
---@param hook lm.Declaration
---@return string[][]
local function links_of(hook)
  local links = declare.definition("hook", hook._kind).links
  if links then
    return links(hook)
  end
  return { hook.into and { hook.column, table.unpack(moves.listed(hook.into)) } }
end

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
    for _, group in ipairs(links_of(hook)) do
      for _, name in ipairs(group) do
        if family(name) ~= family(group[1]) then
          parents[family(name)] = family(group[1])
        end
      end
    end
  end
  return family
end
