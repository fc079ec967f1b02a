--- `(SELECT ...)` in an expression, as an input of a plan.
local Inner = require "lm.sql.plan.inner"
local Inputs = require "lm.sql.plan.inputs"
local Stage = require "lm.sql.plan.stage"
local all_of = require "lm.sql.plan.all_of"
local core = require "lm.core.sql"
local derive = require "lm.core.derive"
local joins = require "lm.core.join"
local steps = require "lm.core.step"

--- The aggregates whose value for no rows is known: a count is 0, and the others are null.
local EMPTY = { count = 0, sum = false, avg = false, min = false, max = false }

---@alias lm.PlanCompute fun(stage: lm.PlanStage): integer Adds a slot.

---@param select lm.Select It reads nothing from outside.
---@return lm.PlanCompute
local function constant(select)
  local spelled
  return function(stage)
    if not spelled then
      local own, values = stage.plan:rows(select, { most = select.arms[2] and 1 })
      spelled = { own:first(values[1]) }
    end
    return stage.flow:add((steps.constant(select.columns[1].type, spelled[1])))
  end
end

--- Whether SQLite meets the rows in their table's order. It orders those of a subquery as it likes.
---@param inner lm.PlanInner
---@return boolean
local function is_in_order(inner)
  local arm, sources = inner.arm, inner.arm.scope.sources
  local is_table = sources[1] and sources[1].place and not (sources[2] or arm.groups)
  return is_table and require("lm.sql.plan.order").is_kept_by(inner.inputs, arm.where) or false
end

--- A value of the first row that matches. If it is open which that is, the plan fails on a row with several.
---@param inner lm.PlanInner
---@param value lm.Typed
---@param order? lm.OrderTerm[]
---@return lm.PlanCompute
local function first(inner, value, order)
  local index
  return function(stage)
    local flow, is_ordered = stage.flow, order ~= nil or is_in_order(inner)
    index = index or inner:index(stage.plan, { values = { value }, order = order, is_ordered = is_ordered })
    Stage.need(order or index:has_few_to_try())
    return index:consult(stage, function(matches)
      if not is_ordered and index.most > 1 then
        stage.plan.may_fail = true
        flow:add(joins.single(matches, flow:add((steps.constant("bigint", 0))), "has several rows"))
      end
      return index:slot_of(value, (index:gather(stage, matches, {}))).slot
    end)
  end
end

--- An aggregate of rows that each outer row must test. The least is the first in order, and so is the greatest.
---@param inner lm.PlanInner
---@param call lm.SqlCall
---@return lm.PlanCompute
local function sifted(inner, call)
  local name, value, index = call.name, Inputs.argument(call), nil
  Stage.need(call.before ~= "DISTINCT " and value.type)
  local known =
    { sql = ("(%s) IS NOT NULL"):format(value.sql), operation = { "IS NOT ", value, { type = "null", sql = "" } } }
  inner = inner:with { own = all_of(inner.matching.own, { not value.literal and known or nil }) }
  if name == "min" or name == "max" then
    return first(inner, value, { { value = value, direction = name == "max" and "DESC LAST" or "LAST" } })
  end
  return function(stage)
    index = index or inner:index(stage.plan, { values = { name ~= "count" and value or nil } })
    return index:consult(stage, function(matches)
      local flow = stage.flow
      if name == "count" then
        return flow:add(joins.count(matches))
      end
      local sum = index:sum(stage, matches)
      return name == "sum" and sum or flow:add(derive.average(sum, flow:add(joins.count(matches)), "sql"))
    end)
  end
end

--- A function that has a stage hold the subquery's aggregates.
---@param inner lm.PlanInner
---@return fun(stage: lm.PlanStage)
local function aggregated(inner)
  local aggregates = inner.aggregates
  for _, input in ipairs(aggregates) do
    Stage.need(EMPTY[input.aggregate.name] ~= nil and inner.matching:side_of(input) ~= "other")
  end
  if inner.matching.mixed[1] then
    local computes = {}
    for i, input in ipairs(aggregates) do
      computes[i] = sifted(inner, input.aggregate --[[@as lm.SqlCall]])
    end
    return function(stage)
      for i, input in ipairs(aggregates) do
        stage.held[input.sql] = { slot = computes[i](stage), type = input.type }
      end
    end
  end
  local add_totals = inner:totals(aggregates)
  return function(stage)
    local flow, matches = stage.flow, add_totals(stage)
    for _, input in ipairs(aggregates) do
      local held, empty = stage.held[input.sql], EMPTY[input.aggregate.name]
      if empty then
        held.slot = flow:add(core.choice(matches, held.slot, flow:add((steps.constant(held.type, empty))), held.type))
      end
    end
  end
end

---@param select lm.Select
---@return lm.PlanInput
return function(select)
  local column, inner, result = select.columns[1], Inner.of(select), select.arms[1].results[1]
  Stage.need(not select.columns[2] and column.type and column.type ~= "null")
  local input = { sql = "", type = column.type, zone = column.zone }
  if not inner then
    input.reads, input.compute, input.is_constant = {}, constant(select), true
    return input
  end
  Stage.need(not select.limit or select.limit.type == "bigint" and (select.limit.literal or ""):find "^[1-9]")
  if not inner.aggregates[1] then
    Stage.need(not (select.order and inner.arm.distinct))
    input.reads, input.compute = inner:reads {}, first(inner, result, select.order)
    return input
  end
  Stage.need(not select.order)
  local add_aggregates = aggregated(inner)
  input.reads = inner:reads(inner.matching:inputs_of("other", { result }))
  function input.compute(stage)
    add_aggregates(stage)
    return stage:operand(result).slot
  end
  return input
end
