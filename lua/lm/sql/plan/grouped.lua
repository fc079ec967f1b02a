--- A plan's GROUP BY and DISTINCT.
local Inputs = require "lm.sql.plan.inputs"
local Stage = require "lm.sql.plan.stage"
local core = require "lm.core.sql"
local derive = require "lm.core.derive"
local filters = require "lm.core.filter"
local group = require "lm.group"
local keys = require "lm.core.key"
local steps = require "lm.core.step"

--- The key of all rows where there is no other, and of a null. It is no text.
local NO_KEY = "\255"

---@param aggregation lm.Aggregation
---@param slot integer
---@param type lm.Type
---@return lm.TypedAggregate
local function aggregate_of(aggregation, slot, type)
  return { aggregation = aggregation, slot = slot, type = type, label = "sql" }
end

--- As `regroup`, for one slot of text or decimals, which can be its own key.
---@param stage lm.PlanStage
---@param by lm.TypedAggregate
---@param others lm.TypedAggregate[]
local function regroup_by_spelling(stage, by, others)
  local key = stage.flow:add(core.choice(by.slot, by.slot, stage.flow:add(steps.constant("bytes", NO_KEY)), "bytes"))
  stage:continue(group.by_key(stage.flow, key, others, stage.plan.most_rows))
  local flow = stage.flow
  local null =
    flow:add(filters.new({ { slot = flow.hidden.key, operator = "=", type = "bytes", value = NO_KEY } }, true))
  by.slot = flow:add(core.choice(null, flow:add(steps.constant(by.type)), flow.hidden.key, by.type))
end

--- Groups the flow by the slots of some aggregates, each of which keeps its one value.
---@param stage lm.PlanStage
---@param by lm.TypedAggregate[]
---@param others lm.TypedAggregate[]
local function regroup(stage, by, others)
  if #by == 1 and (by[1].type == "text" or by[1].type == "numeric") then
    return regroup_by_spelling(stage, by[1], others)
  end
  local parts, all = {}, {}
  for i, one in ipairs(by) do
    parts[i], all[i] = { slot = one.slot, folding = "rising" }, one
  end
  table.move(others, 1, #others, #all + 1, all)
  local key = stage.flow:add(by[1] and keys.step { parts = parts } or steps.constant("bytes", NO_KEY))
  stage:continue(group.by_key(stage.flow, key, all, stage.plan.most_rows, not by[1] and NO_KEY or nil))
end

--- The aggregates from which one of SQL's is made.
---@param stage lm.PlanStage
---@param call lm.SqlCall
---@param list lm.TypedAggregate[]|table<string, lm.TypedAggregate> Gets those that it lacks.
---@return lm.TypedAggregate
---@return lm.TypedAggregate? divisor
local function aggregates_for(stage, call, list)
  local argument, adds = Inputs.argument(call), call.name == "sum" or call.name == "avg"
  local held = adds and { slot = stage:summand(argument), type = "numeric" } or stage:operand(argument)
  local function want(aggregation)
    local name, counts = aggregation .. held.slot, aggregation == "count"
    if not list[name] then
      local slot = counts and call.arguments[1] and stage.flow:add(derive.ones(held.slot)) or held.slot
      list[name] = aggregate_of(aggregation, slot, counts and "bigint" or held.type)
      list[#list + 1] = list[name]
    end
    return list[name]
  end
  if call.name == "avg" then
    return want "sum", want "count"
  end
  return want(call.name)
end

--- Leaves one row for each group, in which the stage holds only `values` and `inputs`. Rows are first grouped
--- by the one argument of count(DISTINCT) too, if there is any.
---@param stage lm.PlanStage
---@param values lm.Typed[] What the rows are grouped by.
---@param inputs lm.PlanInput[] Aggregates.
return function(stage, values, inputs)
  local by, others, made, counted, distinct = {}, {}, {}, nil, nil
  for i, value in ipairs(values) do
    local held = stage:operand(value)
    by[i] = aggregate_of("min", held.slot, held.type)
  end
  for _, input in ipairs(inputs) do
    local call = input.aggregate --[[@as lm.SqlCall]]
    if call.before == "DISTINCT " then
      local held = stage:operand(Inputs.argument(call))
      distinct = distinct or aggregate_of("min", held.slot, held.type)
      Stage.need(call.name == "count" and distinct.slot == held.slot)
      counted = counted or aggregate_of("count", 0, "bigint")
      made[input] = { counted }
    else
      made[input] = { aggregates_for(stage, call, others) }
    end
  end
  if distinct and counted then
    regroup(stage, { distinct, table.unpack(by) }, others)
    counted.slot, others[#others + 1] = stage.flow:add(derive.ones(distinct.slot)), counted
  end
  regroup(stage, by, others)
  local held = {}
  for i, value in ipairs(values) do
    local key = Stage.key(value)
    held[key] = { slot = by[i].slot, type = by[i].type, declared_in = stage.held[key].declared_in }
  end
  for _, input in ipairs(inputs) do
    local result, divisor = table.unpack(made[input])
    local slot = divisor and stage.flow:add(derive.average(result.slot, divisor.slot, "sql")) or result.slot
    held[input.sql] = { slot = slot, type = result.type }
  end
  stage.held = held
end
