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
  LIKE = "NOT LIKE",
  ["NOT LIKE"] = "LIKE",
}

--- The runs of a pattern that hold no wildcard, its own or LIKE's, with where they start and end. None is looked for
--- after a bracket.
local RUNS = { LIKE = "()([^%%_]+)()", GLOB = "()([^*?%%_]+)()" }

--- Against a boolean, IS may ask for truth.
local UNCOMPARED = { boolean = true, null = true }

--- So many runs rule out most of what can be.
local MOST_RUNS = 3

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
  local function made(operator, a, b)
    return typed.made_by({ sql = ("(%s) %s (%s)"):format(a.sql, operator, b.sql), type = "boolean" }, operator, a, b)
  end
  local null, equal = { sql = "NULL", type = "null" }, made(is_same and "=" or "!=", left, right)
  if right.literal then
    return is_same and equal or made("OR", equal, made("IS ", left, null))
  end
  local either = made("OR", equal, made("AND", made("IS ", left, null), made(name, right, null)))
  return is_same and either or made("OR", either, made("AND", made(name, left, null), made("IS ", right, null)))
end

--- Patterns with one run each, which all that matches a LIKE or a GLOB matches too. None for another test.
---@param test lm.Typed
---@return lm.Typed[]
function implied.by_pattern(test)
  local name, value, pattern = table.unpack(test.operation or {})
  local text, tests = RUNS[name] and pattern.type == "text" and pattern.literal or "", {}
  for first, run, after in text:match("[^[]*"):gmatch(RUNS[name] or ".") do
    local simple = typed.constant((first > 1 and "%" or "") .. run .. (after <= #text and "%" or ""))
    local sql = ("%s LIKE %s"):format(value.sql, simple.sql)
    tests[#tests + 1] = #tests < MOST_RUNS and typed.made_by({ sql = sql, type = "boolean" }, "LIKE", value, simple)
      or nil
  end
  return tests
end

return implied
