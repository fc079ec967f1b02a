--- Subqueries in expressions, as inputs of a plan. Each is run once: for its one value, or into an index.
local Stage = require "lm.sql.plan.stage"
local core = require "lm.core.sql"
local steps = require "lm.core.step"
local tests = require "lm.sql.plan.tests"

local subqueries = {}

--- Indexes the rows of a SELECT by all its results.
---@param plan lm.Plan
---@param select lm.Select
---@return { index: lm.HashIndex, rows: integer, has_null: boolean }
local function index_of(plan, select)
  local stage, values = plan.rows(plan, select)
  local key, all = stage:fold(values, "exact"), steps.count()
  local known = require("lm.core.filter").new { { slot = key, operator = "!=", type = "text" } }
  stage.flow:step(all)
  stage.flow:step(known)
  local index = require("lm.match").index(stage.flow, key, {})
  table.insert(plan.resources, index)
  return { index = index, rows = all:counts(), has_null = known:counts() > 0 }
end

--- Whether some values are the results of a row of a SELECT.
---@param values lm.Typed[]
---@param select lm.Select
---@param doubts? boolean As for IN, it is null where a null could have been such a value.
---@return lm.PlanInput
local function membership(values, select, doubts)
  local found
  local function compute(stage)
    found = found or index_of(stage.plan, select)
    local flow, key = stage.flow, stage:fold(values, "exact")
    local function truth(value)
      return flow:add((steps.constant("boolean", value)))
    end
    local matches, otherwise =
      require "lm.join.find"(flow, found.index, { key = key, values = {} }, "one"), truth(false)
    if doubts and found.rows > 0 then
      otherwise = found.has_null and truth(nil) or flow:add(core.choice(key, otherwise, truth(nil), "boolean"))
    end
    return flow:add(core.choice(matches, truth(true), otherwise, "boolean"))
  end
  return { sql = "", type = "boolean", reads = values, compute = compute }
end

--- `(SELECT ...)`, which reads nothing from outside.
---@param select lm.Select
---@return lm.PlanInput
function subqueries.scalar(select)
  local column, spelled = select.columns[1], nil
  Stage.need(not select.columns[2] and column.type and column.type ~= "null")
  local function compute(stage)
    if not spelled then
      local own, values = stage.plan.rows(stage.plan, select)
      spelled = { own:first(values[1]) }
    end
    return stage.flow:add((steps.constant(column.type, spelled[1])))
  end
  return { sql = "", type = column.type, zone = column.zone, reads = {}, compute = compute, is_constant = true }
end

--- `value IN (SELECT ...)`, which reads nothing from outside.
---@param value lm.Typed
---@param select lm.Select
---@return lm.PlanInput
function subqueries.among(value, select)
  Stage.need(value.type and value.type == select.columns[1].type)
  return membership({ value }, select, true)
end

--- Whether a value reads columns of a scope, and whether it reads others.
---@param inputs lm.PlanInputs
---@param scope lm.Scope
---@param value lm.Typed
---@return boolean own
---@return boolean other
local function reads_of(inputs, scope, value)
  local is_own, read = {}, {}
  for _, source in ipairs(scope.sources) do
    is_own[source] = true
  end
  for input in pairs(inputs:columns { value }) do
    read[is_own[input.source] == true] = true
  end
  return read[true] == true, read[false] == true
end

--- `EXISTS (SELECT ...)`, whose WHERE holds some of its values equal to some from outside.
---@param select lm.Select
---@param inputs lm.PlanInputs
---@return lm.PlanInput
function subqueries.exists(select, inputs)
  local arm, inner, outer, rest = select.arms[1], {}, {}, {}
  Stage.need(not (select.arms[2] or select.limit or select.order or arm.groups or arm.having))
  for _, column in ipairs(arm.columns) do
    Stage.need(column.literal or (inputs.named[column.sql] or {}).source)
  end
  for _, test in ipairs(tests.split(arm.where, "AND", {})) do
    local _, is_correlated = reads_of(inputs, arm.scope, test)
    if is_correlated then
      local own, other = table.unpack(Stage.need(test.sides))
      if reads_of(inputs, arm.scope, other) then
        own, other = other, own
      end
      Stage.need(own.type == other.type and not reads_of(inputs, arm.scope, other))
      inner[#inner + 1], outer[#outer + 1] = own, other
    else
      rest[#rest + 1] = test
    end
  end
  local keys = { scope = arm.scope, results = inner, where = { sql = "", operation = { "AND", table.unpack(rest) } } }
  return membership(Stage.need(outer[1]) and outer, { sql = "", columns = inner, arms = { keys } })
end

return subqueries
