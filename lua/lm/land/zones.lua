--- Where the times of a source that types its own were written, if they have no offset.
local moves = require "lm.land.moves"
local names = require "lm.names"

---@alias lm.Zones fun(column: string): string?

--- A column's zone is that of the parse_date hook that it goes to, or else the connector's.
---@param connector lm.Declaration
---@return lm.Zones
return function(connector)
  local hooks, found = connector.hooks or {}, {}
  for i, hook in ipairs(hooks) do
    local read = hook._kind == "parse_date" and moves.sources(hook.column, { table.unpack(hooks, 1, i - 1) })
    for name in pairs(read or {}) do
      found[name] = found[name] or hook
    end
  end
  return function(column)
    return (found[names.caseless(column)] or connector).zone or connector.zone
  end
end
