--- SQLite joins on a computed value, such as `lower(a.x) = lower(b.x)`, by trying every pair. So such an
--- equality gets a second condition, which follows from it and finds the rows in an index of that value.
local typed = require "lm.sql.typed"

local lookup = {}

---@class lm.Lookup
---@field source lm.Named
---@field sql string

--- SQLite indexes the keys only if it expects to search them often, as it does behind json_each's one row.
local CONDITION = [[%s._rowid_ IN (WITH "lm keys" AS MATERIALIZED (SELECT _rowid_ AS "lm row", %s AS "lm key" FROM %s)
  SELECT "lm row" FROM (SELECT 1 FROM json_each(0)) CROSS JOIN "lm keys" WHERE "lm key" = +(%s))]]

--- The stored table of `scope` that is all that one side reads, and that comes after all that the other reads.
---@param scope lm.Scope
---@param own lm.Named[]
---@param others lm.Named[]
---@return lm.Named?
local function inner_source(scope, own, others)
  local source, places = own[1], {}
  for place, known in ipairs(scope.sources) do
    places[known] = place
  end
  local fits = places[source] and source.place and others[1] ~= nil
  for _, read in ipairs(own) do
    fits = fits and read == source
  end
  for _, read in ipairs(others) do
    fits = fits and read.alias and (places[read] or 0) < places[source]
  end
  return fits and source or nil
end

---@param sides lm.Typed[] Of an equality, aligned.
---@param reads lm.Named[][] The sources that each reads.
---@param scope lm.Scope
---@return lm.Lookup[]
function lookup.of(sides, reads, scope)
  local written = typed.joined(sides)
  if sides[1].type ~= sides[2].type or not sides[1].type or written:find "COLLATE" or written:find "random" then
    return {}
  end
  for i, side in ipairs(sides) do
    local source = not side.stored and inner_source(scope, reads[i], reads[3 - i])
    if source then
      local sql = CONDITION:format(typed.name(source.alias), side.sql, source.sql, sides[3 - i].sql)
      return { { source = source, sql = sql } }
    end
  end
  return {}
end

--- A whole ON or WHERE, with its lookups. None is for a table whose row an outer join may have left empty.
---@param condition lm.Typed
---@return string
function lookup.condition(condition)
  local tests = { "(" .. condition.sql .. ")" }
  for _, found in ipairs(condition.lookups or {}) do
    tests[#tests + 1] = not found.source.optional and found.sql or nil
  end
  return table.concat(tests, " AND ")
end

return lookup
