--- Pieces of SQL that know their type. SQLite has no decimals and no times, so it holds them as their
--- canonical text; this is where operations on them are spelled so that they go by type.
local errors = require "lm.errors"
local values = require "lm.core.value"

local typed = {}

---@class lm.Typed
---@field sql string
---@field type? lm.Type|"null" Absent when only the values can tell.
---@field zone? string
---@field name? string It is just this column.
---@field stored? boolean It is a table's own column, so it brings its collation and can be looked up.
---@field literal? string It is a constant, spelled so.
---@field written? string It is a result, and these were its tokens, in lower case.
---@field collated? boolean The query names its collation.
---@field uncollated? lm.Typed It is this with COLLATE NOCASE, in a plan.
---@field items? lm.Typed[] It is a row of these.
---@field chain? { call: string, inside: string, count: integer } It is that call, which can take more operands.
---@field factors? lm.Typed[] It is the product of these two decimals.
---@field spell? fun(items: lm.Typed[]): string It is a SELECT, and this gives it with other items.
---@field spelled? string It is a number that was written so.
---@field reading? string It is a time that was written so, which may be a reading of another zone's clocks.
---@field is_dotted? boolean It stands for text that may be empty (lm.sql.plan.empty).
---@field sides? lm.Typed[] It is the equality of these.
---@field sources? lm.Named[] It is an equality, whose sides are columns of these. An empty one is not known.
---@field is_indexed? boolean It is converted from a column, which its equality also compares as it is.
---@field operation? table It is the operator at [1], of the values that follow. A plan has steps for some.
---@field float? string It is the float that this function or operator gives, which only another such may read.
---@field place? integer It is a term of ORDER BY that names this result.
---@field lookups? lm.Lookup[] These hold wherever it does.

local WHOLE = { bigint = true, boolean = true }
local OPERATORS = { ["+"] = "add", ["-"] = "subtract", ["*"] = "multiply", ["/"] = "divide", ["%"] = "remainder" }

--- SQLite's functions take at most 127.
local MOST_OPERANDS = 120

---@param text string
---@return string
function typed.string(text)
  return "'" .. text:gsub("'", "''") .. "'"
end

typed.name = require("lm.names").quote

--- Makes a name one that is not taken, as SQLite does, and takes it.
---@param name string
---@param taken table<string, true> In lower case.
---@return string
function typed.distinct(name, taken)
  local free, count = name, 0
  while taken[free:lower()] do
    count = count + 1
    free = name .. ":" .. count
  end
  taken[free:lower()] = true
  return free
end

---@param list { sql: string? }[]
---@return string
function typed.joined(list)
  local texts = {}
  for i, item in ipairs(list) do
    texts[i] = item.sql
  end
  return table.concat(texts, ", ")
end

--- Gives the results of a SELECT names by which each can be read. SQLite lets none be true or false.
---@param results lm.Typed[]
---@return lm.Typed[] results
function typed.name_results(results)
  local taken = { ["true"] = true, ["false"] = true }
  for _, result in ipairs(results) do
    result.name = typed.distinct(result.name, taken)
  end
  return results
end

---@param results lm.Typed[]
---@param named? lm.Typed[] Has their names. Default: they do.
---@return string
function typed.results(results, named)
  local texts = {}
  for i, result in ipairs(results) do
    texts[i] = result.sql .. " AS " .. typed.name((named or results)[i].name)
  end
  return table.concat(texts, ", ")
end

--- Says of a value how a plan may compute it.
---@param value lm.Typed
---@param operator string
---@param ... lm.Typed
---@return lm.Typed value
function typed.made_by(value, operator, ...)
  value.operation = { operator, ... }
  return value
end

--- An operator between values that need no more conversion.
---@param operator string
---@param left lm.Typed
---@param right lm.Typed
---@param type? lm.Type Default: boolean.
---@return lm.Typed
function typed.binary(operator, left, right, type)
  local value = { sql = ("((%s) %s (%s))"):format(left.sql, operator, right.sql), type = type or "boolean" }
  return typed.made_by(value, operator, left, right)
end

---@param name string
---@param type? lm.Type
---@param ... lm.Typed
---@return lm.Typed
function typed.call(name, type, ...)
  return { sql = ("%s(%s)"):format(name, typed.joined { ... }), type = type }
end

--- A Lua value that a cell can hold.
---@param value any
---@return lm.Typed
function typed.constant(value)
  local type, text = values.type(value) or "text", values.printed(value) or ""
  local sql = type == "bigint" and (value < 0 and "(" .. text .. ")" or text)
    or type == "boolean" and (value and "1" or "0")
  return { sql = sql or typed.string(text), type = type, literal = text }
end

--- A string that is written in the query as a value of another type, if it spells one.
---@param value lm.Typed
---@param type lm.Type
---@param zone? string
---@return lm.Typed?
---@return string? reason
function typed.reread(value, type, zone)
  local read, reason = values.convert(value.literal, type, zone)
  return read ~= nil and typed.constant(read) or nil, reason
end

--- Text that compares by its bytes. SQLite would hand on the collation of a column or an operand in it.
---@param sql string
---@return lm.Typed
function typed.bytewise(sql)
  return { sql = ("(%s) COLLATE BINARY"):format(sql), type = "text" }
end

--- Text as a value of a type. It fails if it spells none.
---@param value lm.Typed
---@param type lm.Type
---@param zone? string
---@return lm.Typed
function typed.read(value, type, zone)
  local read = typed.call("lm_" .. type, type, value, typed.constant(zone or ""))
  read.zone = zone
  return read
end

--- A number as a decimal, text as a boolean, or anything as the text that it is printed as.
---@param value lm.Typed
---@param type? lm.Type
---@return lm.Typed
function typed.as(value, type)
  if value.type == type or value.type == "null" then
    return value
  elseif type == "numeric" then
    local decimal = value.literal and typed.reread(value, type) or typed.call("lm_decimal", type, value)
    if value.type == "boolean" then
      value = typed.made_by({ sql = ("+(%s)"):format(value.sql), type = "bigint" }, "ones", value)
    end
    local name, printed = table.unpack(value.operation or {})
    value = name == "text" and printed.type == "bigint" and printed or value
    local reading = value.type == "bigint" and "numeric" or value.type == "text" and "decimal"
    decimal.operation = reading and not decimal.literal and { reading, value } or nil
    return decimal
  elseif type == "boolean" then
    return typed.read(value, type)
  elseif type ~= "text" then
    return value
  elseif value.literal then
    return typed.constant(value.literal)
  elseif value.type == "boolean" then
    return { sql = ("CASE %s WHEN 0 THEN 'false' WHEN 1 THEN 'true' END"):format(value.sql), type = type }
  elseif value.type == "bigint" or not value.type then
    return { sql = ("CAST(%s AS TEXT)"):format(value.sql), type = type, operation = { "text", value } }
  end
  return typed.bytewise(value.sql)
end

--- The types that some values have, and their first zone. That of a time goes before that of a date.
---@param list lm.Typed[]
---@return table<string, true> types With "unknown" for none. Written strings count as "string".
---@return string? zone
function typed.survey(list)
  local types, of_time, of_any = {}, nil, nil
  for _, value in ipairs(list) do
    types[value.type == "text" and value.literal and "string" or value.type or "unknown"] = true
    of_time, of_any = of_time or value.type == "timestamp" and value.zone or nil, of_any or value.zone
  end
  types.null = nil
  return types, of_time or of_any
end

--- A written string as a value of the type that its alternatives have, if it is one.
---@param value lm.Typed
---@param types table<string, true>
---@param zone? string
---@return lm.Typed?
local function alternative(value, types, zone)
  local moment = types.timestamp and "timestamp" or types.date and "date"
  local type = moment or types.numeric and "numeric" or types.bigint and "bigint"
  local read = type and typed.reread(value, type, zone)
  return read and (moment or read.literal == value.literal) and read or nil
end

--- Gives values that are alternatives, such as the results of a CASE, one type. It changes `list`.
---@param list lm.Typed[]
---@return lm.Typed common Only its type and zone are set.
function typed.unify(list)
  local types, zone = typed.survey(list)
  local common
  for i, value in ipairs(list) do
    list[i] = value.type == "text" and value.literal and alternative(value, types, zone) or value
    local type = list[i].type or "unknown"
    if type ~= "null" then
      type = type == "boolean" and (types.bigint or types.numeric) and "bigint" or type
      type = type == "unknown" and types.numeric and "numeric" or type
      local unknown = type == "unknown" or common == "unknown"
      common = unknown and "unknown" or values.common_type(common or type, type)
    end
  end
  common = common or "null"
  for i, value in ipairs(list) do
    local is_day = common == "timestamp" and value.type == "date"
    list[i] = is_day and typed.read(value, common, zone) or typed.as(value, common)
  end
  return { sql = "", type = common ~= "unknown" and common or nil, zone = zone }
end

--- The value with the collation that orders a type.
---@param value lm.Typed
---@param like? lm.Typed Gives the type and the zone. Default: the value.
---@return lm.Typed
function typed.ordered(value, like)
  like = like or value
  local collation = like.type == "numeric" and "lm_decimal"
    or like.type == "timestamp" and typed.name("lm_time " .. (like.zone or ""))
  if not collation or value.collated or value.stored and value.type == like.type and value.zone == like.zone then
    return value
  end
  local sql = ("(%s) COLLATE %s"):format(value.sql, collation)
  return { sql = sql, type = value.type, zone = value.zone, operation = { "same", value } }
end

--- The test that text or a number equals a constant of its type, if these are such.
---@param value lm.Typed
---@param constant lm.Typed
---@return lm.Typed?
function typed.equals_constant(value, constant)
  local is_plain = value.type == "text" or value.type == "numeric" or value.type == "bigint"
  return is_plain and constant.literal and constant.type == value.type and typed.binary("=", value, constant) or nil
end

--- The test that another fails.
---@param test lm.Typed
---@return lm.Typed
function typed.negated(test)
  return { sql = "(NOT (" .. test.sql .. "))", type = "boolean", operation = { "NOT", test } }
end

--- A value where a condition holds, and else null.
---@param condition lm.Typed
---@param value lm.Typed
---@return lm.Typed
function typed.only_where(condition, value)
  return {
    sql = ("CASE WHEN %s THEN %s END"):format(condition.sql, value.sql),
    type = value.type,
    zone = value.zone,
    collated = value.collated,
    operation = { "CASE", { condition }, { value, { type = "null" } } },
  }
end

--- A time as the clocks of its zone show it. Other values stay as they are.
---@param value lm.Typed
---@param zone? string
---@return lm.Typed
function typed.clock(value, zone)
  return value.type == "timestamp" and typed.call("lm_clock", "text", value, typed.constant(zone or "")) or value
end

---@param operator string
---@param left lm.Typed
---@param right lm.Typed
---@return lm.Typed
function typed.arithmetic(operator, left, right)
  for _, side in ipairs { left, right } do
    if side.type == "date" or side.type == "timestamp" then
      errors.raise(400, "sql: %s does not take a %s; use date(x, '+1 day') or julianday(x)", operator, side.type)
    end
  end
  local whole = WHOLE[left.type] and WHOLE[right.type]
  local call = whole and "lm_bigint" or "lm_" .. OPERATORS[operator]
  local before = left.chain and left.chain.call == call and left.chain.count < MOST_OPERANDS and left.chain or nil
  local inside = ("%s%s %s"):format(before and before.inside or left.sql, whole and " " .. operator or ",", right.sql)
  local chain = { call = call, inside = inside, count = before and before.count + 1 or 2 }
  local factors = call == "lm_multiply" and { left, right } or nil
  return {
    sql = ("%s(%s)"):format(call, inside),
    type = whole and "bigint" or "numeric",
    chain = chain,
    factors = factors,
    operation = whole and { "whole " .. operator, left, right }
      or { operator, typed.as(left, "numeric"), typed.as(right, "numeric") },
  }
end

return typed
