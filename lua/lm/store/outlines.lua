--- What the outlines of a segment's chunks tell: which chunks cannot meet a condition, and which hold the extremes.
--- An outline says nothing of a chunk's patch.
local checksums = require "lm.store.checksums"
local settings = require "lm.settings"

local outlines = {}

--- The items of a column.
local LEAST, MOST, NO_NULLS = 0, 1, 2

local ORDERED = { text = true, numeric = true, bigint = true, date = true, timestamp = true, boolean = true }

--- The items that must not rule out each operator.
local ITEMS = { ["<"] = { LEAST }, ["<="] = { LEAST }, [">"] = { MOST }, [">="] = { MOST }, ["="] = { LEAST, MOST } }

---@param position integer Of a column in a chunk.
---@param item integer
---@return integer
local function place_of(position, item)
  return 3 * (position - 1) + item
end

---@param condition lm.SlotCondition
---@return string
local function key_of(condition)
  local batch <close> = require("lm.core.batch").new(1):add({ condition.value }, condition.type)
  return batch:run(require("lm.core.key").step { parts = { { slot = 1, folding = "rising" } } }):get(2, 1)
end

--- SQL on a row of `chunks`, and its parameters.
---@class lm.OutlineTest
---@field sql string
---@field [integer] any

--- Adds the SQL that holds wherever a condition may be met to `texts`, and its parameters to `test`.
---@param condition lm.SlotCondition
---@param columns table<integer, { position: integer, type: lm.Type }>
---@param texts string[]
---@param test any[]
---@return boolean told
local function add(condition, columns, texts, test)
  local start = condition.start
  local column = columns[(start or condition).slot]
  if start and column then
    texts[#texts + 1] = "may_start(outline(outline, ?), outline(outline, ?), ?)"
    table.move({ place_of(column.position, LEAST), place_of(column.position, MOST), start.text }, 1, 3, #test + 1, test)
    return true
  elseif column and condition.value == nil and condition.operator == "=" then
    texts[#texts + 1], test[#test + 1] = "outline(outline, ?) IS NULL", place_of(column.position, NO_NULLS)
    return true
  end
  local items, parts = ITEMS[condition.operator], {}
  if not (column and items and condition.value ~= nil and ORDERED[column.type] and column.type == condition.type) then
    return false
  end
  local key = key_of(condition)
  for i, item in ipairs(items) do
    parts[i] = ("ifnull(outline(outline, ?) %s CAST(? AS BLOB), 1)"):format(item == LEAST and "<=" or ">=")
    table.move({ place_of(column.position, item), key }, 1, 2, #test + 1, test)
  end
  texts[#texts + 1] = table.concat(parts, " AND ")
  return true
end

--- A test for each set of alternatives among a filter's conditions that outlines can rule out.
---@param conditions lm.SlotCondition[]
---@param columns table<integer, { position: integer, type: lm.Type }> By slot.
---@return lm.OutlineTest[]
function outlines.tests(conditions, columns)
  local tests, test, texts, told = {}, {}, {}, true
  for _, condition in ipairs(conditions) do
    told = told and #texts < settings.most_alternatives and add(condition, columns, texts, test)
    if not condition.or_next then
      test.sql = "(" .. table.concat(texts, " OR ") .. ")"
      tests[#tests + 1] = told and test or nil
      test, texts, told = {}, {}, true
    end
  end
  return tests
end

local EXTREMES = [[
SELECT first FROM chunks WHERE segment = ?1 AND (patched OR outline(outline, ?2) IS NULL)
UNION ALL SELECT first FROM (SELECT first, %s(outline(outline, ?2)) FROM chunks WHERE segment = ?1 AND NOT patched)
WHERE first NOT NULL]]

--- The first ids of the chunks among which a column of numbers has its least or its greatest.
---@param session lm.Session
---@param segment integer
---@param position integer
---@param extreme "min"|"max"
---@return { first: string }[]
function outlines.extremes(session, segment, position, extreme)
  checksums.verify(session.database, "chunks", segment)
  return (
    session.database:run(EXTREMES:format(extreme), segment, place_of(position, extreme == "min" and LEAST or MOST))
  )
end

return outlines
