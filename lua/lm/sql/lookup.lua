--- SQLite joins on a computed value, such as `lower(a.x) = lower(b.x)`, by trying every pair. So such an
--- equality gets a second condition, which follows from it and finds the rows in an index of that value.
local typed = require "lm.sql.typed"

local lookup = {}

---@class lm.Lookup
---@field source lm.Named
---@field key string Computed from that source...
---@field sought string ...and what it must equal.

--- SQLite indexes the keys only if it expects to search them often, as it does behind json_each's one row.
local OFTEN = '(SELECT 1 AS "lm one" FROM json_each(0)) CROSS JOIN '

local CONDITION = [[%s._rowid_ IN (WITH "lm keys" AS MATERIALIZED (SELECT _rowid_ AS "lm row", %s AS "lm key" FROM %s)
  SELECT "lm row" FROM %s"lm keys" WHERE "lm key" = +(%s))]]

--- A subquery has no row ids, so its keys become more columns of it.
local KEYED = [[(WITH "lm keyed" AS MATERIALIZED (SELECT *, %s FROM %s) SELECT * FROM "lm keyed") AS %s]]

--- The table or the subquery of `scope` that is all that one side reads, and that comes after all that the other reads.
---@param scope lm.Scope
---@param own lm.Named[]
---@param others lm.Named[]
---@return lm.Named?
local function inner_source(scope, own, others)
  local source, places = own[1], {}
  for place, known in ipairs(scope.sources) do
    places[known] = place
  end
  local fits = places[source] and (source.place or source.select) and others[1] ~= nil
  for _, read in ipairs(own) do
    fits = fits and read == source
  end
  for _, read in ipairs(others) do
    fits = fits and read.alias and (places[read] or 0) < places[source]
  end
  return fits and source or nil
end

--- Whether a value is a table's own column, be it through a subquery, which SQLite can look up by itself.
---@param value lm.Typed
---@param source lm.Named
---@return boolean
local function is_stored(value, source)
  local arms = source.select and source.select.arms or {}
  for place, column in ipairs(arms[1] and not arms[2] and source.columns or {}) do
    if column.name == value.name then
      return arms[1].columns[place].stored == true
    end
  end
  return value.stored == true
end

--- Values of one type are equal if their spellings are, unless the query names a collation.
---@param sides lm.Typed[] Of an equality, aligned.
---@param reads lm.Named[][] The sources that each reads.
---@param scope lm.Scope
---@return lm.Lookup[]
function lookup.of(sides, reads, scope)
  local varies = scope.translation.collates or typed.joined(sides):find "random"
  for i, side in ipairs(sides[1].type and sides[1].type == sides[2].type and not varies and sides or {}) do
    local source = inner_source(scope, reads[i], reads[3 - i])
    if source and not side.is_indexed and not is_stored(side, source) then
      return { { source = source, key = side.sql, sought = sides[3 - i].sql } }
    end
  end
  return {}
end

---@param found lm.Lookup
---@return string
local function spell(found)
  local source, alias = found.source, typed.name(found.source.alias)
  if source.place then
    return CONDITION:format(alias, found.key, source.sql, OFTEN, found.sought)
  end
  local name = typed.name("lm key " .. #source.keys)
  table.insert(source.keys, { sql = ("+(%s) AS %s"):format(found.key, name) })
  return ("%s.%s = +(%s)"):format(alias, name, found.sought)
end

--- A whole ON or WHERE, with its lookups. None is for a table whose row an outer join may have left empty.
---@param condition lm.Typed
---@return string
function lookup.condition(condition)
  local tests = { "(" .. condition.sql .. ")" }
  for _, found in ipairs(condition.lookups or {}) do
    tests[#tests + 1] = not found.source.optional and spell(found) or nil
  end
  return table.concat(tests, " AND ")
end

--- A source as its FROM has it, once all conditions are spelled.
---@param source lm.Named
---@return string
function lookup.source(source)
  if not source.keys[1] then
    return source.sql
  end
  local keyed = KEYED:format(typed.joined(source.keys), source.sql, typed.name(source.alias))
  return source.join == "" and OFTEN .. keyed or keyed
end

return lookup
