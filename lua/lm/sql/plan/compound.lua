--- A plan's VALUES, UNION, EXCEPT and INTERSECT. The rows of both sides are grouped, noting which side has each.
local Flow = require "lm.flow"
local Stage = require "lm.sql.plan.stage"
local filters = require "lm.core.filter"
local steps = require "lm.core.step"
local values = require "lm.core.value"

local compound = {}

--- Which side a row is from.
---@type lm.Typed
local SIDE = { sql = "side", type = "bigint" }
local LEFT, RIGHT = 1, 2

--- The least and the greatest side that a group must have.
local SIDES = { ["UNION "] = {}, ["EXCEPT "] = { max = LEFT }, ["INTERSECT "] = { min = LEFT, max = RIGHT } }

--- Has a stage hold just some results, in its first slots.
---@param stage lm.PlanStage
---@param results lm.Typed[]
---@param from lm.Typed[] What each is.
local function arrange(stage, results, from)
  local columns, held = {}, {}
  for place, value in ipairs(from) do
    local name, type = results[place].sql, Stage.need(results[place].type)
    Stage.need(type ~= "null" and (value.type == "null" or value.type == type))
    local slot = value.type == "null" and stage.flow:add((steps.constant(type))) or stage:operand(value).slot
    columns[place], held[name] = { name = name, type = type, slot = slot }, { slot = place, type = type }
  end
  stage.flow.columns, stage.held = columns, held
  stage.flow:narrow()
end

--- The rows of a VALUES that has only constants.
---@param plan lm.Plan
---@param arms lm.Arm[]
---@param results lm.Typed[]
---@return lm.PlanStage
local function listed(plan, arms, results)
  local columns, rows, held = {}, {}, {}
  for place, result in ipairs(results) do
    Stage.need(result.type and result.type ~= "null")
    columns[place], held[result.sql] = { name = result.sql, type = result.type }, { slot = place, type = result.type }
  end
  for i, arm in ipairs(arms) do
    Stage.need(arm.head == (i == 1 and "VALUES (" or ", ("))
    rows[i] = {}
    for place, value in ipairs(arm.results) do
      local cell = value.literal and values.convert(value.literal, columns[place].type)
      Stage.need(value.type == "null" or cell ~= nil and values.printed(cell) == value.literal)
      rows[i][columns[place].name] = cell
    end
  end
  local stage = Stage.new(plan, Flow.of_rows("sql", columns, rows))
  stage.held, stage.rows = held, #rows
  return stage
end

--- Leaves one row for each set of equal ones, if it has the right sides.
---@param stage lm.PlanStage
---@param results lm.Typed[]
---@param sides { min: integer?, max: integer? }
local function keep_groups(stage, results, sides)
  local aggregates = {}
  for name in pairs(sides) do
    local call = { name = name, arguments = { SIDE }, before = "", after = "" }
    aggregates[#aggregates + 1] = stage.plan.inputs:add { sql = "", type = SIDE.type, aggregate = call }
  end
  require "lm.sql.plan.grouped"(stage, results, aggregates)
  for _, input in ipairs(aggregates) do
    local slot, side = stage.held[input.sql].slot, sides[input.aggregate.name]
    stage.flow:step(filters.new { { slot = slot, operator = "=", type = SIDE.type, value = side } })
  end
  arrange(stage, results, results)
end

--- Whether SQLite gives a compound's rows in the order of all their values, as it does to find the repeats.
---@param select lm.Select
---@return boolean
function compound.is_sorted(select)
  return SIDES[select.arms[#select.arms].operator] ~= nil
end

--- The rows of a SELECT that has several arms.
---@param plan lm.Plan
---@param select lm.Select
---@param results lm.Typed[] What to call their columns.
---@param unordered? boolean
---@return lm.PlanStage
function compound.rows(plan, select, results, unordered)
  local arms, stage = select.arms, nil
  if arms[1].unnamed then
    return listed(plan, arms, results)
  end
  unordered = unordered or compound.is_sorted(select)
  for i, arm in ipairs(arms) do
    local sides, following = SIDES[Stage.need(arm.operator)], arms[i + 1] and SIDES[arms[i + 1].operator]
    local own = plan:rows({ sql = "", columns = {}, arms = { arm } }, { unordered = unordered })
    arrange(own, results, arm.results)
    if stage and sides and sides.max then
      stage.held[SIDE.sql] = { slot = stage.flow:add((steps.constant(SIDE.type, LEFT))), type = SIDE.type }
      own.flow:add((steps.constant(SIDE.type, RIGHT)))
    end
    if stage then
      stage.flow:follow(own.flow)
      stage.rows = stage.rows + own.rows
    end
    stage = stage or own
    -- A UNION leaves its repeats to the operator after it, if that drops them too.
    if sides and (sides.max or not following) then
      keep_groups(stage, results, sides)
    end
    if sides and not (following or unordered) then
      Stage.need(not select.limit)
    end
  end
  return stage
end

return compound
