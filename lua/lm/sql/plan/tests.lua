--- A plan's conditions. Those that compare a slot with constants or with another are the filter's, and others
--- are formulas.
local filters = require "lm.core.filter"
local implied = require "lm.sql.plan.implied"
local patterns = require "lm.sql.plan.patterns"
local scalars = require "lm.sql.plan.scalars"
local settings = require "lm.settings"

local tests = {}

local OPERATORS = { ["="] = "=", ["=="] = "=", ["!="] = "!=", ["<>"] = "!=", ["IS "] = "=", ["IS NOT "] = "!=" }
local MIRRORED = { ["<"] = ">", ["<="] = ">=", [">"] = "<", [">="] = "<=" }

--- Appends the operands of a condition that is made of `operator`s, or else the condition itself.
---@param condition? lm.Typed
---@param operator "AND"|"OR"
---@param list lm.Typed[]
---@return lm.Typed[] list
function tests.split(condition, operator, list)
  local operation = condition and condition.operation or {}
  for i = 2, operation[1] == operator and #operation or 0 do
    tests.split(operation[i], operator, list)
  end
  list[#list + 1] = operation[1] ~= operator and condition or nil
  return list
end

--- The condition that all of some others are met, or any.
---@param list lm.Typed[]
---@param operator "AND"|"OR"
---@return lm.Typed?
function tests.joined(list, operator)
  local texts = {}
  for i, test in ipairs(list) do
    texts[i] = "(" .. test.sql .. ")"
  end
  local sql = table.concat(texts, " " .. operator .. " ")
  return list[1] and { sql = sql, type = "boolean", operation = { operator, table.unpack(list) } }
end

--- The parts of a test that compares two values of one type, if it does.
---@param test lm.Typed
---@param mirrored? boolean It is read from right to left.
---@return lm.Typed? left
---@return string operator As the filter spells it.
---@return lm.Typed right
function tests.comparison(test, mirrored)
  local name, left, right = table.unpack(test.operation or {})
  local operator = OPERATORS[name] or MIRRORED[name] and name
  if not operator or name:find "^IS" or not left.type or left.type == "null" or left.type ~= right.type then
    return nil, name, right
  elseif mirrored then
    return right, MIRRORED[name] or operator, left
  end
  return left, operator, right
end

--- Makes conditions of the filter, once it is known that all their alternatives can be made.
---@alias lm.Comparer fun(): lm.SlotCondition[]

--- If a test compares two values that are at hand, a function that adds its slot.
---@param stage lm.PlanStage
---@param test lm.Typed
---@return (fun(): integer)?
function tests.of_slots(stage, test)
  local left, operator, right = tests.comparison(test)
  local may_be_marked = left and left.type == "text" and (operator == "=" or operator == "!=")
  local function is_at_hand(value)
    return (value.literal or "") ~= "" or stage:is_quick(value) or may_be_marked and scalars.can_mark(stage, value)
  end
  return left
      and is_at_hand(left)
      and is_at_hand(right)
      and function()
        return stage.flow:add(filters.comparison(scalars.marked(stage, left), operator, scalars.marked(stage, right)))
      end
    or nil
end

---@param stage lm.PlanStage
---@param test lm.Typed
---@return lm.Comparer?
local function compare_slots(stage, test)
  local add = tests.of_slots(stage, test)
  return add and function()
    return { { slot = add(), operator = "=", type = "boolean", value = true } }
  end
end

--- What is true wherever a value is, and may be cheaper for being false where that is null.
---@param stage lm.PlanStage
---@param value lm.Typed
---@return lm.Typed
local function if_true(stage, value)
  local key = stage.key(value)
  return not stage.held[key] and (stage.plan.inputs.named[key] or {}).if_true or value
end

--- Whether a test compares a table's conflicts with none, which its cells hold as null.
---@param stage lm.PlanStage
---@param test lm.Typed
---@return boolean
local function is_undisputed(stage, test)
  local name, value, other = table.unpack(test.operation or {})
  local held = OPERATORS[name] and other.literal == "{}" and stage.held[stage.key(value)]
  return held and held.type == "conflicts" or false
end

---@param stage lm.PlanStage
---@param test lm.Typed
---@return lm.Comparer?
local function comparer(stage, test)
  local name, value, other = table.unpack(test.operation or {})
  local operator = OPERATORS[name] or MIRRORED[name] and name
  local asked = name == "NOT" and not stage:holds(test) and value or test
  local by_run = patterns.comparer(stage, asked, asked == test)
  if by_run then
    return by_run
  elseif asked.type == "boolean" and stage:is_quick(asked) then
    return function()
      local slot = stage:operand(asked == test and if_true(stage, test) or asked).slot
      return { { slot = slot, operator = "=", type = "boolean", value = asked == test } }
    end
  elseif is_undisputed(stage, test) then
    return function()
      return { { slot = stage.held[stage.key(value)].slot, operator = operator, type = "text" } }
    end
  elseif operator and not stage:is_quick(value) then
    operator, value, other = MIRRORED[name] or operator, other, value
  end
  if not (operator and value.type and stage:is_quick(value)) then
    return compare_slots(stage, test)
  end
  local asks_null, by_day = name:find "^IS" ~= nil, value.type == "timestamp" and other.type == "date"
  local constant = not asks_null and (by_day or value.type == other.type) and stage:constant(other) or nil
  if constant or asks_null and other.type == "null" then
    return function()
      local slot = constant and scalars.against(stage, value, operator, constant) or stage:operand(value).slot
      if by_day and constant then
        return require("lm.filter").by_day(stage.flow, slot, operator, constant, value.zone)
      end
      return { { slot = slot, operator = operator, type = constant and other.type or "text", value = constant } }
    end
  end
  return compare_slots(stage, test)
end

--- Looks a value up among the constants that some alternatives all compare it with, if they do.
---@param stage lm.PlanStage
---@param alternatives lm.Typed[]
---@param wanted boolean Whether it is to be found.
---@return lm.Comparer?
local function among(stage, alternatives, wanted)
  local value, keys, marks = tests.comparison(alternatives[1]), {}, {}
  for i, alternative in ipairs(alternatives) do
    local left, operator, right = tests.comparison(alternative)
    if not (value and left and left.sql == value.sql and operator == "=" and (right.literal or "") ~= "") then
      return nil
    end
    keys[i], marks[i] = right.literal, true
  end
  return value
      and stage:is_quick(value)
      and function()
        local options = { type = "boolean", fallback = false }
        local slot = stage.flow:add(require("lm.core.hook").translate(stage:operand(value).slot, keys, marks, options))
        return { { slot = slot, operator = "=", type = "boolean", value = wanted } }
      end
    or nil
end

--- A condition that is met where some others all are.
---@param stage lm.PlanStage
---@param conditions lm.SlotCondition[]
---@return lm.SlotCondition
local function as_one(stage, conditions)
  return conditions[2] and { slot = stage.flow:add(filters.new(conditions, true)), operator = "!=", type = "text" }
    or conditions[1]
end

--- As `comparer`, for a test that may be made of others with AND, OR and NOT.
---@param stage lm.PlanStage
---@param test lm.Typed
---@return lm.Comparer?
local function nested_comparer(stage, test)
  local operator, operand = table.unpack(test.operation or {})
  local is_negated, makers = operator == "NOT" and not stage:is_quick(operand), {}
  local alternatives = tests.split(is_negated and operand or test, "OR", {})
  if stage:holds(test) then
    return comparer(stage, test)
  elseif #alternatives > settings.most_alternatives then
    return among(stage, alternatives, not is_negated)
  elseif is_negated then
    local opposite = implied.by_negation(operand)
    return opposite and nested_comparer(stage, opposite)
  elseif operator ~= "AND" and operator ~= "OR" then
    local plainly = implied.by_sameness(test)
    return plainly and nested_comparer(stage, plainly) or comparer(stage, test)
  end
  local parts = tests.split(test, operator, {})
  for i, part in ipairs(parts) do
    makers[i] = #parts <= settings.most_alternatives and nested_comparer(stage, part)
    if not makers[i] then
      return nil
    end
  end
  return makers[1]
    and function()
      local conditions = {}
      for i, make in ipairs(makers) do
        local own = operator == "OR" and makers[2] and { as_one(stage, make()) } or make()
        own[#own].or_next = operator == "OR" and i < #makers
        table.move(own, 1, #own, #conditions + 1, conditions)
      end
      return conditions
    end
end

--- A test as conditions that SQLite computes.
---@param stage lm.PlanStage
---@param test lm.Typed
---@return lm.SlotCondition[]
local function by_formula(stage, test)
  local slot = stage:formula({ sql = ("CASE WHEN %s THEN 1 END"):format(test.sql) }, "bigint")
  return { { slot = slot, operator = "!=", type = "text" } }
end

--- A test for rows that nothing more can spare. Steps may then read numbers from text, as a formula would.
---@param stage lm.PlanStage
---@param test lm.Typed
---@return lm.SlotCondition[]
local function at_last(stage, test)
  local left, _, right = tests.comparison(test)
  local can_step = left and left.type ~= "text" and right.literal and scalars.has_steps(stage, left)
  -- Once the stage holds a value, it is at hand for any comparison.
  local make = left and can_step and stage:operand(left) and comparer(stage, test)
  return make and make() or by_formula(stage, test)
end

--- Keeps the rows that meet every condition. Formulas come last, and so see the fewest rows.
---@param stage lm.PlanStage
---@param list lm.Typed[]
---@return lm.SlotCondition[][] Those of the filters that need no formula.
function tests.apply(stage, list)
  local plain, others = {}, {}
  local function filter_by(make)
    plain[#plain + 1] = make()
    stage.flow:step(filters.new(plain[#plain]))
  end
  for _, test in ipairs(list) do
    for _, weaker in ipairs(patterns.weaker(stage, test)) do
      filter_by(weaker)
    end
    local make = nested_comparer(stage, test)
    if make then
      filter_by(make)
    else
      others[#others + 1] = test
    end
  end
  for _, test in ipairs(others) do
    stage.flow:step(filters.new(at_last(stage, test)))
  end
  return plain
end

--- Adds a slot that is null where a condition is not met.
---@param stage lm.PlanStage
---@param condition lm.Typed
---@return integer slot
function tests.mark(stage, condition)
  local conditions = {}
  for _, test in ipairs(tests.split(condition, "AND", {})) do
    local make = nested_comparer(stage, test)
    local own = make and make() or by_formula(stage, test)
    table.move(own, 1, #own, #conditions + 1, conditions)
  end
  return stage.flow:add(filters.new(conditions, true))
end

--- The input that a condition holds equal to one of some constants, if it does.
---@param test lm.Typed
---@param inputs lm.PlanInputs
---@return lm.PlanInput?
function tests.fixed(test, inputs)
  local fixed
  for _, alternative in ipairs(tests.split(test, "OR", {})) do
    local name, value, other = table.unpack(alternative.operation or {})
    if name ~= "=" and name ~= "==" then
      return nil
    elseif not inputs.named[value.sql] then
      value, other = other, value
    end
    if inputs:of(other)[1] or not inputs.named[value.sql] or (fixed or value.sql) ~= value.sql then
      return nil
    end
    fixed = value.sql
  end
  return inputs.named[fixed]
end

return tests
