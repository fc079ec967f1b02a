--- What SQL's functions and casts become, and the types that they give.
local Tokens = require "lm.sql.tokens"
local compare = require "lm.sql.compare"
local reals = require "lm.sql.reals"
local templates = require "lm.sql.templates"
local typed = require "lm.sql.typed"

local functions = {}

---@class lm.SqlCall
---@field name string In lower case.
---@field arguments lm.Typed[]
---@field before string DISTINCT, or nothing.
---@field after string Its FILTER and OVER.
---@field filter? lm.Typed
---@field window? lm.SqlWindow
---@field may_collate? boolean It has a window, and the query has named a collation so far.

local BIGINT = Tokens.set [[count length instr unicode random row_number rank dense_rank ntile
  json_array_length json_valid changes total_changes last_insert_rowid lm_compare lm_bigint lm_mark]]
local FRACTIONS = Tokens.set "percent_rank cume_dist"
local PASSING = Tokens.set "first_value last_value nth_value likely unlikely likelihood"
local EXACT = { ceil = "lm_ceiling", mod = "lm_remainder" }
for name in pairs(Tokens.set "avg round floor ceiling trunc") do
  EXACT[name] = "lm_" .. name
end

local AGGREGATES = Tokens.set "count sum avg min max"
local ADDING = Tokens.set "sum avg"
local NUMBERS = Tokens.set "bigint numeric"

local SECONDS = { second = 1, minute = 60, hour = 3600, day = 86400 }

local INSTANT = typed.constant "%Y-%m-%dT%H:%M:%SZ"

---@param call lm.SqlCall
---@param like { type: lm.Type?, zone: string? }
---@param name? string
---@return lm.Typed
local function spell(call, like, name)
  local sql = ("%s(%s%s)%s"):format(name or call.name, call.before, typed.joined(call.arguments), call.after)
  return { sql = sql, type = like.type, zone = like.zone }
end

--- A function that gives one of its arguments: those at some places, or any.
---@param ... integer
---@return fun(call: lm.SqlCall): lm.Typed
local function choosing(...)
  local places = { ... }
  return function(call)
    local choices = places[1] and {} or call.arguments
    for i, place in ipairs(places) do
      choices[i] = call.arguments[place]
    end
    local common = typed.unify(choices)
    for i, place in ipairs(places) do
      call.arguments[place] = choices[i]
    end
    local chosen = spell(call, common)
    chosen.operation = call.name == "iif" and { "CASE", { call.arguments[1] }, choices }
      or not places[1] and { "CASE", {}, choices }
      or nil
    return chosen
  end
end

--- The lesser or the greater of two numbers as the operation of a CASE. It is null if either is.
---@param operator "<="|">=" How the result stands to the other.
---@param a lm.Typed
---@param b lm.Typed
---@return table
local function as_case(operator, a, b)
  local second_wins = compare.binary(operator, b, a)
  if b.literal then
    return { "CASE", { second_wins }, { b, a } }
  end
  return { "CASE", { second_wins, compare.binary(operator, a, b) }, { b, a, { sql = "NULL", type = "null" } } }
end

--- SQLite's own min and max cannot be trusted over a frame that rows leave: see core/sql/sliding.h. With an
--- EXCLUDE they read each row's frame anew, which is right but slow.
---@param call lm.SqlCall
---@return lm.Typed
local function extreme(call)
  local common, frame = typed.unify(call.arguments), call.window and call.window.frame:upper() or ""
  local slides = frame ~= "" and not (frame:find "UNBOUNDED PRECEDING" or frame:find "EXCLUDE")
  local a, b = table.unpack(call.arguments)
  call.arguments[1] = typed.ordered(a, common)
  if #call.arguments == 2 and NUMBERS[a.type] and a.type == b.type then
    local chosen = spell(call, common)
    chosen.operation = as_case(call.name == "min" and "<=" or ">=", a, b)
    return chosen
  elseif slides and call.may_collate then
    call.after = call.after:sub(1, -2) .. " EXCLUDE NO OTHERS)"
  elseif slides then
    call.arguments[2] = typed.constant(common.type or "text")
    return spell(call, common, "lm_sliding_" .. call.name)
  end
  return spell(call, common)
end

--- A function that reads a time by the clocks of its zone, unless it is asked for an instant.
---@param place integer
---@param type lm.Type
---@return fun(call: lm.SqlCall): lm.Typed
local function by_clock(place, type)
  return function(call)
    local time, written = call.arguments[place], typed.joined(call.arguments)
    local absolute = written:find "%%[sJ]" or written:lower():find "'utc'" or written:lower():find "'localtime'"
    call.arguments[place] = time and not absolute and typed.clock(time, time.zone) or time
    return spell(call, { type = type, zone = time and time.zone })
  end
end

---@type table<string, fun(call: lm.SqlCall): lm.Typed>
local SPECIAL = {
  coalesce = choosing(),
  ifnull = choosing(),
  iif = choosing(2, 3),
  lag = choosing(1, 3),
  lead = choosing(1, 3),
  min = extreme,
  max = extreme,
  date = by_clock(1, "date"),
  time = by_clock(1, "text"),
}

local formatted = by_clock(2, "text")

--- A count of seconds is the text of unixepoch, which has a step.
function SPECIAL.strftime(call)
  if #call.arguments ~= 2 or call.arguments[1].literal ~= "%s" then
    return formatted(call)
  end
  local seconds = functions.plain("unixepoch", call.arguments[2])
  return typed.made_by({ sql = ("(%s || '')"):format(seconds.sql), type = "text" }, "text", seconds)
end

--- How far some modifiers move an instant, if each moves it by a fixed time.
---@param modifiers lm.Typed[]
---@return integer?
local function seconds_in(modifiers)
  local seconds = 0
  for _, modifier in ipairs(modifiers) do
    local count, unit = (modifier.literal or ""):match "^([+-]?%d%d?%d?%d?%d?%d?) (%l-)s?$"
    if not SECONDS[unit] then
      return nil
    end
    seconds = seconds + count * SECONDS[unit]
  end
  return seconds
end

--- A day, and the start of any period, is that of the zone. A time that is only moved stays an instant.
function SPECIAL.datetime(call)
  local time, written = call.arguments[1] or {}, typed.joined(call.arguments):lower()
  if time.zone and (time.type == "date" or written:find "'start of " or written:find "'weekday ") then
    call.arguments[1] = typed.clock(time, time.zone)
    return typed.read(spell(call, {}), "timestamp", time.zone)
  end
  local seconds = seconds_in { table.unpack(call.arguments, 2) }
  call.arguments[1] = seconds and call.arguments[1] and typed.clock(time) or call.arguments[1]
  table.insert(call.arguments, 1, INSTANT)
  local instant = spell(call, { type = "timestamp", zone = time.zone }, "strftime")
  instant.operation = seconds and { "seconds later", time, typed.constant(seconds) }
  instant.reading = time.type == "text" and not call.arguments[3] and time.literal or nil
  return instant
end

function SPECIAL.nullif(call)
  compare.align(call.arguments)
  local value = call.arguments[1]
  local result, test = spell(call, value), typed.equals_constant(value, call.arguments[2])
  result.operation = test and { "CASE", { test }, { { type = "null" }, value } }
  return result
end

--- lm_sum multiplies by itself, which spares the spelling of each product.
function SPECIAL.sum(call)
  call.arguments = call.before == "" and call.arguments[1].factors or call.arguments
  return spell(call, { type = "numeric" }, "lm_sum")
end

function SPECIAL.abs(call)
  local value = call.arguments[1]
  return value.type == "bigint" and typed.made_by(spell(call, value), "whole abs", value)
    or typed.made_by(typed.call("ltrim", "numeric", typed.as(value, "numeric"), typed.constant "-"), "abs", value)
end

function SPECIAL.sign(call)
  local value = call.arguments[1]
  local sign = typed.call("lm_compare", "bigint", value, typed.constant(0))
  return NUMBERS[value.type] and typed.made_by(sign, "sign", value) or sign
end

--- Of null it is empty text.
function SPECIAL.hex(call)
  local value, digits = call.arguments[1], spell(call, { type = "text" })
  return value.type == "text" and typed.made_by(digits, "hex", functions.plain("ifnull", value, typed.constant ""))
    or digits
end

--- What SQLite holds a table's values as.
local HELD_AS =
  { text = "text", numeric = "text", date = "text", timestamp = "text", bigint = "integer", boolean = "integer" }

function SPECIAL.typeof(call)
  local value, name = call.arguments[1], spell(call, { type = "text" })
  if value.stored and HELD_AS[value.type] then
    local is_null = typed.binary("IS ", value, { sql = "NULL", type = "null" })
    name.operation = { "CASE", { is_null }, { typed.constant "null", typed.constant(HELD_AS[value.type]) } }
  end
  return name
end

SPECIAL.pi = reals.pi

function SPECIAL.julianday(call)
  local moment = call.arguments[1]
  if #call.arguments == 1 and (moment.type == "date" or moment.type == "timestamp") then
    return typed.made_by(typed.call("lm_julianday", "numeric", moment), "julianday", moment)
  end
  return typed.call("lm_julianday", "numeric", spell(call, {}))
end

--- Given a time itself, SQLite would round the end of a second up to the next.
function SPECIAL.unixepoch(call)
  local moment = #call.arguments == 1 and call.arguments[1]
  return moment and typed.made_by(typed.call("unixepoch", "bigint", typed.clock(moment)), "unixepoch", moment)
    or spell(call, { type = "bigint" })
end

--- A number is rounded exactly, so that a float only has to print it.
function SPECIAL.printf(call)
  local template = templates.of_printf(call.arguments)
  for i, blank in ipairs(template or {}) do
    if blank.places and NUMBERS[blank.value.type] then
      blank.value = functions.plain("round", blank.value, typed.constant(blank.places))
      call.arguments[i + 1] = blank.value
    end
  end
  local text = spell(call, { type = "text" })
  text.operation = templates.operation(template)
  return text
end
SPECIAL.format = SPECIAL.printf

function SPECIAL.json_object(call)
  local text = spell(call, { type = "text" })
  text.operation = templates.operation(templates.of_json(call.arguments, call.name == "json_object"))
  return text
end
SPECIAL.json_array = SPECIAL.json_object

function SPECIAL.json_extract(call)
  return spell(call, {})
end

---@param call lm.SqlCall
---@return boolean
function functions.concatenates(call)
  return call.name == "group_concat" or call.name == "string_agg"
end

--- Whether a plan can compute a call for each group.
---@param call lm.SqlCall
---@return boolean
function functions.is_aggregate(call)
  return AGGREGATES[call.name] == true and #call.arguments <= 1 or functions.concatenates(call)
end

--- A call by way of those that it is made of. A total is a sum, or else 0. A sum or an average of quotients by a number
--- is one quotient, which rounds only once and is far quicker.
---@param call lm.SqlCall
---@param make fun(call: lm.SqlCall): lm.Typed As `functions.call`.
---@return lm.Typed
function functions.made_of_parts(call, make)
  local function like_it(name, argument)
    return functions.made_of_parts(setmetatable({ name = name, arguments = { argument } }, { __index = call }), make)
  end
  local adds = ADDING[call.name] and call.before ~= "DISTINCT " and #call.arguments == 1
  local operator, dividend, divisor = table.unpack(adds and call.arguments[1].operation or {})
  if call.name == "total" then
    return functions.plain("ifnull", like_it("sum", call.arguments[1]), typed.constant(0))
  elseif operator ~= "/" or not divisor.literal then
    return make(call)
  end
  divisor = call.name == "avg" and typed.arithmetic("*", like_it("count", dividend), divisor) or divisor
  return typed.arithmetic("/", like_it("sum", dividend), divisor)
end

---@param call lm.SqlCall
---@return lm.Typed
function functions.call(call)
  local name = call.name
  if SPECIAL[name] then
    return SPECIAL[name](call)
  elseif reals.FUNCTIONS[name] then
    return reals.call(name, call.arguments)
  elseif FRACTIONS[name] then
    return typed.call("lm_decimal", "numeric", spell(call, {}))
  elseif PASSING[name] then
    return spell(call, call.arguments[1])
  end
  local is_exact = EXACT[name] or name:find "^lm_" and name ~= "lm_clock"
  local result = spell(call, { type = BIGINT[name] and "bigint" or is_exact and "numeric" or "text" }, EXACT[name])
  return typed.made_by(result, name, table.unpack(call.arguments))
end

---@param name string
---@param ... lm.Typed
---@return lm.Typed
function functions.plain(name, ...)
  return functions.call { name = name, arguments = { ... }, before = "", after = "" }
end

--- A cast to any type that is not text, whole or a moment gives an exact decimal.
---@param value lm.Typed
---@param name string The type, in capitals.
---@return lm.Typed
function functions.cast(value, name)
  if name:find "INT" then
    return value.type == "bigint" and value
      or typed.made_by(typed.call("lm_bigint", "bigint", typed.call("lm_trunc", nil, value)), "bigint", value)
  elseif name:find "TEXT" or name:find "CHAR" or name:find "CLOB" or name:find "BLOB" then
    local text = { sql = ("CAST(%s AS %s)"):format(typed.as(value, "text").sql, name), type = "text" }
    return name:find "BLOB" and text or typed.made_by(text, "text", value)
  elseif name:find "TIMESTAMP" or name == "DATETIME" then
    return value.type == "timestamp" and value or functions.plain("datetime", value)
  elseif name == "DATE" or name == "TIME" then
    return functions.plain(name:lower(), value)
  elseif name:find "^BOOL" then
    return NUMBERS[value.type] and { sql = ("(NOT NOT %s)"):format(value.sql), type = "boolean" }
      or typed.as(value, "boolean")
  end
  local places = name:match ", *(%d+)"
  return places and functions.plain("round", value, { sql = places, type = "bigint", literal = places })
    or typed.as(value, "numeric")
end

return functions
