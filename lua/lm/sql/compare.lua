--- Comparisons that go by type, spelled so that a table can still look its own columns up.
local errors = require "lm.errors"
local typed = require "lm.sql.typed"

local compare = {}

local ORDERS = { ["<"] = true, ["<="] = true, [">"] = true, [">="] = true }
local EQUALS = { ["="] = true, ["=="] = true }

--- Longer rows are not taken apart.
local MOST_ITEMS = 12

--- Reads written strings as the type that they are compared with. A date stands for its whole day.
---@param list lm.Typed[]
local function reread_strings(list)
  local types, zone = typed.survey(list)
  local typed_as = (types.timestamp or types.date) and "timestamp" or (types.numeric or types.bigint) and "numeric"
  local type = not types.text and (typed_as or types.boolean and "boolean")
  for i, value in ipairs(list) do
    if value.reading then
      list[i] = typed.reread(typed.constant(value.reading), "timestamp", zone) or value
    elseif type and value.type == "text" and value.literal and value.literal ~= "" then
      local narrower = type == "timestamp" and "date" or (type == "boolean" or not types.numeric) and "bigint"
      local read, reason = typed.reread(value, type, zone)
      list[i] = narrower and typed.reread(value, narrower)
        or read
        or errors.raise(400, "sql: %s %s", errors.show(value.literal), reason)
    end
  end
end

--- The type that values are compared in, unless they are dates or times or need no change.
---@param types table<string, true>
---@param orders? boolean
---@return lm.Type?
local function compared_as(types, orders)
  local numbers = types.numeric or types.bigint
  if numbers and (types.date or types.timestamp) then
    local message = "sql: a %s cannot be compared with a number; write it in quotes, as in '2026-07-04'"
    errors.raise(400, message, types.date and "date" or "timestamp")
  elseif numbers and (types.text or types.unknown and not types.numeric) then
    return orders and "numeric" or "text"
  end
  return types.numeric and "numeric" or types.boolean and types.text and "boolean" or nil
end

---@param time lm.Typed
---@param zone? string
---@return lm.Typed
local function day_of(time, zone)
  return typed.call("date", "date", typed.clock(time, zone))
end

--- Makes values comparable with the first. It changes `list`.
---@param list lm.Typed[]
---@param orders? boolean More than their equality is asked.
---@return boolean numeric They are decimals, which need ordering by the caller.
function compare.align(list, orders)
  if list[1].items then
    compare.align_rows(list, orders)
    return false
  end
  reread_strings(list)
  local types, zone = typed.survey(list)
  local type, by_day = compared_as(types, orders), list[1].type == "date" and not orders and not list[1].literal
  for i, value in ipairs(list) do
    local is_spelled = type == "text" and value.type == "numeric" and value.spelled
    list[i] = is_spelled and typed.constant(value.spelled)
      or by_day and value.type == "timestamp" and day_of(value, zone)
      or value.literal == "" and value
      or typed.as(value, type)
  end
  types = typed.survey(list)
  if list[1].stored and (orders or types.timestamp) and typed.joined(list):find "COLLATE" then
    -- A collation anywhere in the others would overrule the column's own.
    list[1] = { sql = list[1].sql, type = list[1].type, zone = list[1].zone }
  end
  if types.timestamp and (orders or types.date or types.text or types.unknown) then
    list[1] = typed.ordered(list[1], { sql = "", type = "timestamp", zone = zone })
  end
  return type == "numeric"
end

--- The same for rows of values, place by place.
---@param rows lm.Typed[]
---@param orders? boolean
function compare.align_rows(rows, orders)
  local written = {}
  for _, row in ipairs(rows) do
    written[#written + 1] = row.items and row or nil
  end
  for place in ipairs(rows[1].items) do
    local list = {}
    for i, row in ipairs(written) do
      list[i] = row.items[place]
    end
    if compare.align(list, orders) and orders then
      list[1] = typed.ordered(list[1])
    end
    for i, row in ipairs(written) do
      row.items[place] = list[i]
    end
  end
  for _, row in ipairs(written) do
    row.sql = row.spell and row.spell(row.items) or "(" .. typed.joined(row.items) .. ")"
  end
end

---@param format string
---@param ... string
---@return lm.Typed
local function truth(format, ...)
  return { sql = format:format(...), type = "boolean" }
end

--- A comparison of two rows from some place on, as those of their items.
---@param operator string
---@param left lm.Typed[]
---@param right lm.Typed[]
---@param place integer
---@return lm.Typed
local function by_items(operator, left, right, place)
  local function item(own)
    local a, b = left[place], right[place]
    -- Outside a row, IS TRUE holds for any number but 0. A plus sign keeps it a comparison.
    local is_truth = own:find "^IS" and b.type == "boolean"
    local test = typed.binary(own, a, is_truth and truth("+(%s)", b.sql) or b)
    test.sides = EQUALS[own] and { a, b }
    return test
  end
  if place == #left then
    return item(operator)
  end
  local rest, strict = by_items(operator, left, right, place + 1), operator:sub(1, 1)
  return ORDERS[operator] and typed.binary("AND", item(strict .. "="), typed.binary("OR", item(strict), rest))
    or typed.binary((EQUALS[operator] or operator == "IS ") and "AND" or "OR", item(operator), rest)
end

--- A comparison of values that need no more conversion.
---@param operator string
---@param left lm.Typed
---@param right lm.Typed
---@return lm.Typed
local function aligned(operator, left, right)
  local test = typed.made_by(truth("%s %s %s", left.sql, operator, right.sql), operator, left, right)
  if left.items and right.items and not (left.spell or right.spell) and #left.items <= MOST_ITEMS then
    test.operation = by_items(operator, left.items, right.items, 1).operation
  end
  test.sides = EQUALS[operator] and { left, right }
  return test
end

--- Two columns of different types are equal. Each is left as it is in one half, to be looked up.
---@param written lm.Typed[]
---@param sides lm.Typed[] The same, aligned.
---@param converted 1|2
---@return lm.Typed
local function equal_across(written, sides, converted)
  local test, own, other = truth("%s = %s", sides[1].sql, sides[2].sql), written[converted], written[3 - converted]
  test.sides = sides
  -- A column of times would meet the days in its own zone, though it has none and they do.
  local borrows_zone = own.type == "timestamp" and not own.zone and other.zone
  if own.stored and not other.literal and not borrows_zone then
    test.sql, sides[converted].is_indexed = ("(%s AND %s = %s)"):format(test.sql, own.sql, other.sql), true
  end
  return test
end

---@param operator string
---@param left lm.Typed
---@param right lm.Typed
---@return lm.Typed
function compare.binary(operator, left, right)
  local pair, equals = { left, right }, EQUALS[operator]
  local time, day = table.unpack(left.type == "timestamp" and pair or { right, left })
  if equals and time.type == "timestamp" and day.type == "date" and not (day.literal or time.literal) then
    local converted = time == left and 1 or 2
    pair[converted] = day_of(time, time.zone or day.zone)
    return equal_across({ left, right }, pair, converted)
  end
  local numeric = compare.align(pair, ORDERS[operator])
  local a, b = pair[1], pair[2]
  local test = aligned(operator, a, b)
  if numeric and ORDERS[operator] and not (a.stored or b.stored and a.literal) then
    test.sql = ("lm_compare(%s, %s) %s 0"):format(a.sql, b.sql, operator)
  end
  local whole, other = table.unpack(left.type == "bigint" and { left, right } or { right, left })
  if
    equals
    and whole.type == "bigint"
    and whole.stored
    and (other.type == "text" or other.type == "numeric")
    and (other.stored or other.name)
  then
    return equal_across({ left, right }, pair, whole == left and 1 or 2)
  end
  return test
end

---@param operator string BETWEEN or NOT BETWEEN.
---@param list lm.Typed[] The value and its bounds.
---@return lm.Typed
function compare.between(operator, list)
  local value = compare.align(list, true) and typed.ordered(list[1]) or list[1]
  local test = truth("%s BETWEEN %s AND %s", value.sql, list[2].sql, list[3].sql)
  typed.made_by(test, "AND", aligned(">=", value, list[2]), aligned("<=", value, list[3]))
  return operator == "BETWEEN" and test or typed.negated(test)
end

---@param operator "LIKE"|"GLOB"
---@param value lm.Typed
---@param pattern lm.Typed With its ESCAPE.
---@param is_negated boolean
---@return lm.Typed
function compare.by_pattern(operator, value, pattern, is_negated)
  local test, operation = truth("%s %s %s", value.sql, operator, pattern.sql), pattern.operation or {}
  test.operation = operation[1] == "ESCAPE" and { "LIKE ESCAPE", value, table.unpack(operation, 2) }
    or { operator, value, pattern }
  return is_negated and typed.made_by(truth("%s NOT %s %s", value.sql, operator, pattern.sql), "NOT", test) or test
end

--- A SELECT as a row that `align` can convert.
---@param select lm.Select
---@return lm.Typed
function compare.row_of(select)
  local items = {}
  for i, column in ipairs(select.columns) do
    items[i] = { sql = "c" .. i, type = column.type, zone = column.zone }
  end
  local given = typed.joined(items)
  local function spell(converted)
    local wanted = typed.joined(converted)
    return wanted == given and "(" .. select.sql .. ")"
      or ("(WITH lm_rows(%s) AS (%s) SELECT %s FROM lm_rows)"):format(given, select.sql, wanted)
  end
  return { sql = spell(items), items = items, spell = spell }
end

---@param operator string IN or NOT IN.
---@param value lm.Typed
---@param among lm.Typed[] Written values, or the one row of a SELECT.
---@param is_select boolean
---@return lm.Typed
function compare.among(operator, value, among, is_select)
  table.insert(among, 1, is_select and not value.items and { sql = "", items = { value } } or value)
  compare.align(among)
  value = table.remove(among, 1)
  local types, alternatives, texts = typed.survey(among), {}, {}
  for i, item in ipairs(among) do
    alternatives[i] = aligned("=", value, item)
    texts[i] = alternatives[i].sql
  end
  local function spelled(own)
    -- SQLite would take a day and a time of it for duplicates.
    return types.date
        and types.timestamp
        and truth("(%s(%s))", own == "IN" and "" or "NOT ", table.concat(texts, " OR "))
      or truth(is_select and "%s %s %s" or "%s %s (%s)", value.sql, own, typed.joined(among))
  end
  local test = spelled "IN"
  test.operation = not is_select and among[1] and table.move(alternatives, 1, #alternatives, 2, { "OR" }) or nil
  return operator == "IN" and test or typed.made_by(spelled(operator), "NOT", test)
end

return compare
