--- Where the times of a source that types its own were written, if they have no offset.
local families = require "lm.land.families"

---@alias lm.Zones fun(column: string): string?

--- A column's zone is that of the parse_date hook that it goes to, or else the connector's.
---@param connector lm.Declaration
---@return lm.Zones
return function(connector)
  local family, zones = families(connector.hooks or {}), {}
  for _, hook in ipairs(connector.hooks or {}) do
    if hook._kind == "parse_date" then
      zones[family(hook.column)] = zones[family(hook.column)] or hook.zone or connector.zone
    end
  end
  return function(column)
    return zones[family(column)] or connector.zone
  end
end
