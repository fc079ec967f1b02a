--- Conditions that follow from another, and that a plan has steps for where it has none for that one.
local typed = require "lm.sql.typed"

local implied = {}

local OPPOSITES = {
  AND = "OR",
  OR = "AND",
  ["="] = "!=",
  ["=="] = "!=",
  ["!="] = "=",
  ["<>"] = "=",
  ["<"] = ">=",
  [">="] = "<",
  [">"] = "<=",
  ["<="] = ">",
  ["IS "] = "IS NOT ",
  ["IS NOT "] = "IS ",
}

--- Against a boolean, IS may ask for truth.
local UNCOMPARED = { boolean = true, null = true }

--- The same as NOT of a condition, with the NOT moved one step inwards; or nil.
---@param test lm.Typed
---@return lm.Typed?
function implied.by_negation(test)
  local operation = { table.unpack(test.operation or {}) }
  local name = operation[1]
  if name == "NOT" then
    return operation[2]
  elseif not OPPOSITES[name] then
    return nil
  elseif name == "AND" or name == "OR" then
    for i = 2, #operation do
      operation[i] = typed.negated(operation[i])
    end
  end
  operation[1] = OPPOSITES[name]
  return { sql = typed.negated(test).sql, type = "boolean", operation = operation }
end

--- An IS or an IS NOT between two values of one type as plain tests; or nil.
---@param test lm.Typed
---@return lm.Typed?
function implied.by_sameness(test)
  local name, left, right = table.unpack(test.operation or {})
  local is_same = name == "IS "
  if not (is_same or name == "IS NOT ") or not left.type or left.type ~= right.type or UNCOMPARED[left.type] then
    return nil
  end
  local made = typed.binary
  local null, equal = { sql = "NULL", type = "null" }, made(is_same and "=" or "!=", left, right)
  if right.literal then
    return is_same and equal or made("OR", equal, made("IS ", left, null))
  end
  local either = made("OR", equal, made("AND", made("IS ", left, null), made(name, right, null)))
  return is_same and either or made("OR", either, made("AND", made(name, left, null), made("IS ", right, null)))
end

return implied
