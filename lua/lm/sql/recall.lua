--- SQLite runs a subquery that reads the outer row once for each such row, which for an aggregate takes quadratic
--- time. So such a subquery is spelled to remember its results, by the outer values that it reads.
local typed = require "lm.sql.typed"

local SPELLING = "CASE WHEN lm_recalls(%d, %s) THEN lm_recalled(%d) ELSE lm_remember(%d, (%s)) END"

--- More would pass SQLite's limit on the arguments of a function.
local MOST_VALUES = 32

---@param sql string
---@return boolean
local function has_aggregate(sql)
  for name in sql:gmatch "([%w_]+)%(" do
    if
      name:find "count$"
      or name:find "sum$"
      or name:find "avg$"
      or name == "min"
      or name == "max"
      or name:find "group_"
    then
      return true
    end
  end
  return false
end

--- A SELECT of one result, as a value. An aggregate of outer values would depend on more than one outer row, so
--- these may stand only in a WHERE that has none. A cast would give the subquery an affinity, which a CASE lacks.
---@param select lm.Select
---@return string
return function(select)
  local arm = select.arms[1]
  local outer, translation, result = assert(select.outer), arm.scope.translation, arm.results[1].sql
  local is_closed = outer[1] and not outer.is_open and #outer == arm.outer_in_where and #outer <= MOST_VALUES
  if
    not (is_closed and has_aggregate(result))
    or has_aggregate(arm.where.sql)
    or select.sql:find "random"
    or result:find "CAST"
  then
    return "(" .. select.sql .. ")"
  end
  local site = translation.recalls or 0
  translation.recalls = site + 1
  return SPELLING:format(site, typed.joined(outer), site, site, select.sql)
end
