--- Subqueries in expressions, as inputs of a plan. Each is run once: for its one value, or into an index.
local Index = require "lm.sql.plan.index"
local Inner = require "lm.sql.plan.inner"
local Matching = require "lm.sql.plan.matching"
local Stage = require "lm.sql.plan.stage"
local compare = require "lm.sql.compare"
local core = require "lm.core.sql"
local filters = require "lm.core.filter"
local steps = require "lm.core.step"
local tests = require "lm.sql.plan.tests"
local typed = require "lm.sql.typed"

local subqueries = {}

subqueries.scalar = require "lm.sql.plan.subquery_value"

local NUMBERS = { bigint = true, numeric = true }

--- Some value of a set compares so with another only if one of these of the set does.
local EXTREMES =
  { ["<"] = { "min" }, ["<="] = { "min" }, [">"] = { "max" }, [">="] = { "max" }, ["!="] = { "min", "max" } }

---@param stage lm.PlanStage
---@param value? boolean
---@return integer slot
local function truth(stage, value)
  return stage.flow:add((steps.constant("boolean", value)))
end

--- Adds a slot of booleans: those of `slot` where `test` is not null, and else those of `otherwise`.
---@param stage lm.PlanStage
---@param test integer
---@param slot integer
---@param otherwise integer
---@return integer slot
local function choose(stage, test, slot, otherwise)
  return stage.flow:add(core.choice(test, slot, otherwise, "boolean"))
end

--- Whether a row has a match in an index, which is made when it is first needed.
---@param make fun(plan: lm.Plan): lm.PlanIndex
---@return lm.PlanCompute
local function membership(make)
  local index
  return function(stage)
    index = index or make(stage.plan)
    Stage.need(index:has_few_to_try())
    return index:consult(stage, function(matches)
      return choose(stage, matches, truth(stage, true), truth(stage, false))
    end)
  end
end

--- Values in the types that they are compared in with some others.
---@param values lm.Typed[]
---@param others lm.Typed[]
---@return lm.Typed[]
local function aligned(values, others)
  local list = {}
  for i, value in ipairs(values) do
    local type = others[i].type
    Stage.need(type and (type == value.type or NUMBERS[type] and NUMBERS[value.type]))
    list[i] = type == value.type and value or typed.as(value, "numeric")
  end
  return list
end

--- Two functions for `IN (SELECT ...)`. The first is as `membership`. The second adds what IN gives for a value
--- that is not found: null if a null could have been that value, and else false.
---@alias lm.PlanAmong fun(values: lm.Typed[], subquery: any): lm.PlanCompute, lm.PlanCompute

---@type lm.PlanAmong
local function among_all(values, select)
  local all = steps.count()
  local known ---@type lm.Step
  local is_found = membership(function(plan)
    local stage, results = plan:rows(select, { unordered = true })
    known = filters.new { { slot = stage:operand(results[1]).slot, operator = "!=", type = "text" } }
    stage.flow:step(all)
    stage.flow:step(known)
    local matching = Matching.none(plan.inputs):with { keys = aligned(results, values), sought = values }
    return Index.new(stage, matching)
  end)
  return is_found,
    function(stage)
      local no, null = truth(stage, false), truth(stage, nil)
      return all:counts() == 0 and no
        or known:counts() > 0 and null
        or choose(stage, stage:operand(values[1]).slot, no, null)
    end
end

---@type lm.PlanAmong
local function among_matches(values, inner)
  local results = inner.arm.results
  Stage.need(not (inner.aggregates[1] or inner.select.limit))
  local is_found = membership(function(plan)
    return inner:index(plan, { keys = aligned(results, values), sought = values })
  end)
  local all, known = inner:aggregate "count", inner:aggregate("count", results[1])
  local add_totals = inner:totals { all, known }
  return is_found,
    function(stage)
      local matches, no, null = add_totals(stage), truth(stage, false), truth(stage, nil)
      local if_known = choose(stage, tests.mark(stage, compare.binary(">", all, known)), null, no)
      local if_any = choose(stage, stage:operand(values[1]).slot, if_known, null)
      -- With no keys, there is a row of totals even for no rows.
      matches = inner.matching.keys[1] and matches or tests.mark(stage, compare.binary(">", all, typed.constant(0)))
      return choose(stage, matches, if_any, no)
    end
end

--- `value IN (SELECT ...)`. A row of values has a plan only where it is enough to know whether that is true.
---@param value lm.Typed
---@param select lm.Select
---@return lm.PlanInput
function subqueries.among(value, select)
  local inner, values = Inner.of(select), aligned(value.items or { value }, select.columns)
  local is_found, if_absent = (inner and among_matches or among_all)(values, inner or select)
  local reads = inner and inner:reads(values) or values
  local function compute(stage)
    Stage.need(not values[2])
    local found = is_found(stage)
    local is_true = filters.new({ { slot = found, operator = "=", type = "boolean", value = true } }, true)
    return choose(stage, stage.flow:add(is_true), found, if_absent(stage))
  end
  local inputs = select.arms[1].scope.translation.inputs --[[@as lm.PlanInputs]]
  local if_true = inputs:add { sql = "", type = "boolean", reads = reads, compute = is_found }
  return { sql = "", type = "boolean", reads = reads, compute = compute, if_true = if_true }
end

--- Whether a SELECT that reads nothing from outside has a row.
---@param select lm.Select
---@return lm.PlanCompute
local function has_any(select)
  local found
  return function(stage)
    if found == nil then
      local own = stage.plan:rows(select, { unordered = true })
      found = own:first(typed.constant(1)) ~= nil
    end
    return truth(stage, found)
  end
end

--- EXISTS by the least and the greatest of a value, if its only mixed condition compares that.
---@param inner lm.PlanInner
---@return lm.PlanCompute?
local function by_extremes(inner)
  local matching, extremes, alternatives = inner.matching, {}, {}
  local found = #matching.mixed == 1 and matching:comparison(matching.mixed[1])
  if not (found and EXTREMES[found.operator]) then
    return nil
  end
  for i, name in ipairs(EXTREMES[found.operator]) do
    extremes[i] = inner:aggregate(name, found.own)
    alternatives[i] = compare.binary(found.operator, extremes[i], found.other)
  end
  local add_totals = inner:with({ mixed = {}, unsettled = {} }):totals(extremes)
  return function(stage)
    add_totals(stage)
    local met = tests.mark(stage, assert(tests.joined(alternatives, "OR")))
    return choose(stage, met, truth(stage, true), truth(stage, false))
  end
end

--- `EXISTS (SELECT ...)`.
---@param select lm.Select
---@param inputs lm.PlanInputs
---@return lm.PlanInput
function subqueries.exists(select, inputs)
  local arm, inner = select.arms[1], Inner.of(select)
  Stage.need(not (select.arms[2] or select.limit or select.order))
  -- The results are not computed, so one that is an aggregate would go unnoticed.
  for _, column in ipairs(arm.groups and {} or arm.columns) do
    Stage.need(
      column.literal
        or column.type == "null" and column.sql:upper() == "NULL"
        or (inputs.named[column.sql] or {}).source
    )
  end
  if not inner then
    return { sql = "", type = "boolean", reads = {}, compute = has_any(select), is_constant = true }
  end
  local compute = by_extremes(inner) or membership(function(plan)
    return inner:index(plan, {})
  end)
  return { sql = "", type = "boolean", reads = inner:reads {}, compute = compute }
end

return subqueries
