--- The operators and functions that a plan has steps for, where all their operands have steps too.
local core = require "lm.core.sql"
local steps = require "lm.core.step"
local typed = require "lm.sql.typed"
local wildcards = require "lm.sql.plan.wildcards"

local scalars = {}

--- Each step keeps its text for as long as the batch lasts, where a formula keeps only the last.
local LONGEST_SQL = 1000

--- How the core's steps spell empty text to one another.
local EMPTY = "\255"

--- The types that each function takes. "sign" reads a number's spelling.
---@type table<string, lm.Type[]>
local TAKES = { template = {} }
for types, list in pairs {
  numeric = "floor,ceiling,trunc,abs,bigint,real,float 1",
  ["numeric numeric"] = "+,-,*,/,%,float 2",
  ["numeric bigint"] = "round",
  bigint = "whole abs",
  timestamp = "julianday,unixepoch",
  ["bigint bigint"] = "whole +,whole -,whole *,whole /,whole %",
  ["timestamp bigint"] = "seconds later",
  text = "sign,decimal,text,length,upper,lower,hex,unicode",
  ["text text"] = "||,instr,ltrim,rtrim,trim,LIKE,GLOB",
  ["text bigint"] = "joined",
  ["text bigint bigint"] = "substr",
  ["text text text"] = "replace,LIKE ESCAPE",
} do
  for name in list:gmatch "[^,]+" do
    TAKES[name] = {}
    for type in types:gmatch "%S+" do
      table.insert(TAKES[name], type)
    end
  end
end

--- These are quicker as steps even where formulas give their operands.
local ALWAYS_STEPS = { ["+"] = true, ["-"] = true, ["*"] = true, ["float 1"] = true, ["float 2"] = true }

local ROUNDINGS = { round = "round", floor = "floor", ceiling = "ceiling", trunc = "trunc", bigint = "trunc" }

--- The rounding that leaves a number on its side of any other with as few places.
local DECIDING = { [">"] = "ceiling", ["<="] = "ceiling", [">="] = "floor", ["<"] = "floor" }

--- A quotient is quick to round to this many.
local MOST_PLACES = 18

local ONE = typed.constant(1)

local ALIASES = { ceil = "ceiling", mod = "%", substring = "substr" }
local SPACE = typed.constant " "
local LAST_BY_DEFAULT =
  { round = typed.constant(0), substr = typed.constant(1 << 30), ltrim = SPACE, rtrim = SPACE, trim = SPACE }

local ASCII = "^[\1-\127]+$"

--- What the second argument of these must be written as. With an empty pattern, SQLite's replace() gives its text even
--- for a null replacement.
local SECOND = { replace = ".", round = "^%-?%d%d?$", ltrim = ASCII, rtrim = ASCII, trim = ASCII }

--- The types that can stand where another is taken.
local STAND_FOR = {
  bigint = { bigint = true },
  timestamp = { timestamp = true, date = true },
  numeric = { numeric = true, bigint = true, text = true },
  text = { text = true, numeric = true, bigint = true, date = true, timestamp = true },
}

--- The function that gives a value, and its arguments.
---@param value lm.Typed
---@return lm.ScalarFunction?
---@return lm.Typed[]
local function call_of(value)
  local operation = value.operation or {}
  local name, arguments = ALIASES[operation[1]] or operation[1], { table.unpack(operation, 2) }
  if name == "template" then
    return name, arguments
  elseif not (TAKES[name] and arguments[1]) then
    return nil, {}
  elseif #arguments == #TAKES[name] - 1 then
    arguments[#arguments + 1] = LAST_BY_DEFAULT[name]
  end
  for i, type in ipairs(TAKES[name]) do
    if #arguments ~= #TAKES[name] or not STAND_FOR[type][arguments[i].type] then
      return nil, {}
    end
  end
  if SECOND[name] and not (arguments[2].literal or ""):find(SECOND[name]) then
    return nil, {}
  end
  return name, arguments
end

--- The `x` of a value that is coalesce(x, '').
---@param value lm.Typed
---@return lm.Typed?
function scalars.before_empty(value)
  local name, conditions, results = table.unpack(value.operation or {})
  return name == "CASE" and not conditions[1] and #results == 2 and results[2].literal == "" and results[1] or nil
end

--- Whether steps can compute a value for other steps, to which it may be empty text.
---@param stage lm.PlanStage
---@param value lm.Typed
---@return boolean
local function is_argument(stage, value)
  local own = scalars.before_empty(value) or value
  local has_steps = call_of(own) and not stage:holds(own) and scalars.has_steps or stage.is_quick
  return own.literal ~= nil or has_steps(stage, own)
end

--- Whether steps can compute a value, though they may fail on it.
---@param stage lm.PlanStage
---@param value lm.Typed
---@return boolean
function scalars.has_steps(stage, value)
  local name, arguments = call_of(value)
  if ALWAYS_STEPS[name] then
    return true
  elseif not name or #value.sql > LONGEST_SQL then
    return false
  end
  for _, argument in ipairs(arguments) do
    if not is_argument(stage, argument) then
      return false
    end
  end
  return true
end

---@param stage lm.PlanStage
---@param value lm.Typed
---@return boolean
local function may_be_empty(stage, value)
  local name, arguments = call_of(value)
  if value.type ~= "text" or not name or stage:holds(value) then
    return value.literal == "" or scalars.before_empty(value) ~= nil
  elseif name == "template" then
    return false
  elseif name == "||" then
    return may_be_empty(stage, arguments[1]) and may_be_empty(stage, arguments[2])
  elseif name == "substr" then
    local place, count = tonumber(arguments[2].literal or ""), tonumber(arguments[3].literal or "")
    local takes_some = place and count and (place == 1 and count > 0 or place < 0 and count >= -place)
    return not takes_some or may_be_empty(stage, arguments[1])
  end
  return not (name == "upper" or name == "lower" or name == "text") or may_be_empty(stage, arguments[1])
end

---@param stage lm.PlanStage
---@param value lm.Typed
---@return boolean
local function reads_numbers(stage, value)
  local name, arguments = call_of(value)
  for i, argument in ipairs(stage:holds(value) and {} or arguments) do
    if
      name == "decimal"
      or TAKES[name][i] == "numeric" and argument.type == "text"
      or reads_numbers(stage, argument)
    then
      return true
    end
  end
  return false
end

--- Whether they also get through everyday rows, such as those that a CASE or a WHERE was to spare them.
---@param stage lm.PlanStage
---@param value lm.Typed
---@return boolean
function scalars.is_safe(stage, value)
  return scalars.has_steps(stage, value) and not may_be_empty(stage, value) and not reads_numbers(stage, value)
end

--- The same for `scalars.marked`.
---@param stage lm.PlanStage
---@param value lm.Typed
---@return boolean
function scalars.can_mark(stage, value)
  return is_argument(stage, value) and not reads_numbers(stage, scalars.before_empty(value) or value)
end

--- A slot that may hold the mark of empty text, which equals no other.
---@param stage lm.PlanStage
---@param value lm.Typed
---@return integer slot
function scalars.marked(stage, value)
  local flow, first = stage.flow, scalars.before_empty(value)
  if not may_be_empty(stage, value) then
    return stage:operand(value).slot
  elseif not (first or value.literal) then
    return scalars.add(stage, value, "marked")
  end
  local empty, slot = flow:add((steps.constant("bytes", EMPTY))), first and scalars.marked(stage, first)
  return slot and flow:add(core.choice(slot, slot, empty, "bytes")) or empty
end

---@param stage lm.PlanStage
---@param value lm.Typed
---@return integer slot
local function decimal(stage, value)
  return stage:operand(typed.as(value, "numeric")).slot
end

--- The sides of a value that is a quotient which the stage has yet to compute.
---@param stage lm.PlanStage
---@param value lm.Typed
---@return lm.Typed? dividend
---@return lm.Typed? divisor
local function sides_of(stage, value)
  local name, dividend, divisor = table.unpack(value.operation or {})
  if name == "same" then
    return sides_of(stage, dividend)
  elseif name == "/" and not stage:holds(value) then
    return dividend, divisor
  end
end

--- If a value is a quotient, adds it with only the places that it needs to be ordered against a constant.
---@param stage lm.PlanStage
---@param value lm.Typed It is safe.
---@param operator string
---@param constant string
---@return integer? slot
function scalars.against(stage, value, operator, constant)
  local rounding, dividend, divisor = DECIDING[operator], sides_of(stage, value)
  local places = #constant:match "[^.]*%.?(.*)"
  if rounding and dividend and divisor and places <= MOST_PLACES then
    stage.plan.may_fail = true
    return stage.flow:add(core.rounded_quotient(rounding, decimal(stage, dividend), decimal(stage, divisor), places))
  end
end

--- Adds a function of decimals. What is rounded is always a quotient, which then need not be worked out in full.
---@param stage lm.PlanStage
---@param name string
---@param arguments lm.Typed[]
---@return integer slot
local function add_arithmetic(stage, name, arguments)
  local flow, left, right = stage.flow, arguments[1], arguments[2] or ONE
  if not ROUNDINGS[name] then
    return flow:add(core.arithmetic(name, decimal(stage, left), decimal(stage, right)))
  end
  local places, dividend, divisor = name == "round" and tonumber(right.literal) or 0, sides_of(stage, left)
  local top, bottom = decimal(stage, dividend or left), decimal(stage, divisor or ONE)
  local slot = flow:add(core.rounded_quotient(ROUNDINGS[name], top, bottom, places))
  return name == "bigint" and flow:add(steps.cast(slot, "bigint")) or slot
end

--- Adds what is computed in floats (lm.sql.reals).
---@param stage lm.PlanStage
---@param value lm.Typed
---@param stays_float boolean
---@return integer slot
local function add_real(stage, value, stays_float)
  local slots, are_floats = {}, {}
  for i, argument in ipairs { table.unpack(value.operation, 2) } do
    are_floats[i] = argument.float ~= nil
    slots[i] = argument.float and add_real(stage, argument, true) or decimal(stage, argument)
  end
  return stage.flow:add(core.real(value.float, slots, are_floats, stays_float))
end

--- Adds a value that has steps.
---@param stage lm.PlanStage
---@param value lm.Typed
---@param emptiness lm.Emptiness
---@return integer slot
function scalars.add(stage, value, emptiness)
  local name, arguments = call_of(value)
  ---@cast name lm.ScalarFunction
  stage.plan.may_fail = true
  if name == "real" then
    return add_real(stage, arguments[1], false)
  elseif TAKES[name][1] == "numeric" then
    return add_arithmetic(stage, name, arguments)
  end
  local slots = {}
  for i, argument in ipairs(arguments) do
    local type = TAKES[name][i] or argument.type
    local is_cast = type ~= argument.type and argument.type ~= "numeric"
    slots[i] = scalars.marked(stage, argument)
    slots[i] = is_cast and stage.flow:add(steps.cast(slots[i], type)) or slots[i]
  end
  if name == "template" then
    return stage.flow:add(core.template(value.operation.template, slots))
  end
  local pattern = name == "GLOB" and not may_be_empty(stage, arguments[1]) and wildcards.read(value)
  return stage.flow:add(
    pattern and require("lm.core.regex").test(slots[1], wildcards.as_regex(pattern))
      or core.scalar(name, slots, emptiness)
  )
end

return scalars
