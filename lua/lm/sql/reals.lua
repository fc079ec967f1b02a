--- SQL's functions that compute in floats (core/sql/reals.h). What one gives stays a float for as long as only another
--- reads it, so a formula is rounded to a decimal once.
local Tokens = require "lm.sql.tokens"
local typed = require "lm.sql.typed"

local reals = {}

reals.FUNCTIONS = Tokens.set [[sqrt pow power exp ln log log2 log10 degrees radians
  sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh]]

local OPERATORS = Tokens.set "+ - * /"

local PI = ("%.16g"):format(math.pi)

---@return lm.Typed
function reals.pi()
  return { sql = typed.string(PI), type = "numeric", literal = PI }
end

---@param name string
---@param arguments lm.Typed[]
---@return lm.Typed
local function float(name, arguments)
  local value = typed.call(typed.name("lm_real " .. name), "numeric", table.unpack(arguments))
  value.float = name
  return typed.made_by(value, "float " .. #arguments, table.unpack(arguments))
end

--- A value as an operand in floats. Arithmetic on exact numbers stays exact.
---@param value lm.Typed
---@return lm.Typed operand
---@return boolean is_inexact Some part of it is a float already.
local function operand(value)
  local name, left, right = table.unpack(value.operation or {})
  if name == "real" then
    return left, true
  elseif not OPERATORS[name] then
    return value, value.literal == PI
  end
  local first, first_is_inexact = operand(left)
  local second, second_is_inexact = operand(right)
  local is_inexact = first_is_inexact or second_is_inexact
  return is_inexact and float(name, { first, second }) or value, is_inexact
end

---@param name string One of FUNCTIONS.
---@param arguments lm.Typed[]
---@return lm.Typed
function reals.call(name, arguments)
  local operands = {}
  for i, argument in ipairs(arguments) do
    operands[i] = operand(argument)
  end
  local result = float(name, operands)
  return typed.made_by(typed.call("lm_real", "numeric", result), "real", result)
end

return reals
