--- Makes the metatable of the rows that users' functions get, which finds columns in any letter case.
local caseless = require("lm.core.system").caseless

---@param columns { name: string }[]
---@return metatable
return function(columns)
  -- Each key that was asked for leads to its column's name, or to false.
  local spelled, folded = {}, {}
  for _, column in ipairs(columns) do
    local name = caseless(column.name)
    spelled[column.name], folded[name] = column.name, folded[name] == nil and column.name
  end
  local function name_of(key)
    if spelled[key] == nil and type(key) == "string" then
      spelled[key] = folded[caseless(key)] or false
    end
    return spelled[key] or key
  end
  return {
    __index = function(row, key)
      return rawget(row, name_of(key))
    end,
    __newindex = function(row, key, value)
      rawset(row, name_of(key), value)
    end,
  }
end
