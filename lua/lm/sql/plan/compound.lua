--- A plan's VALUES, UNION, EXCEPT and INTERSECT. The last two look rows up in an index, and grouping drops repeats.
local Flow = require "lm.flow"
local Index = require "lm.sql.plan.index"
local Matching = require "lm.sql.plan.matching"
local Stage = require "lm.sql.plan.stage"
local budget = require "lm.spill.budget"
local empty = require "lm.sql.plan.empty"
local errors = require "lm.errors"
local filters = require "lm.core.filter"
local steps = require "lm.core.step"
local values = require "lm.core.value"

local compound = {}

--- The operators that drop repeats.
local DISTINCT = { ["UNION "] = true, ["EXCEPT "] = true, ["INTERSECT "] = true }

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

--- An arm's results, with a dot where the whole has one.
---@param arm lm.Arm
---@param results lm.Typed[]
---@return lm.Typed[]
local function kept(arm, results)
  local own = {}
  for place, value in ipairs(arm.results) do
    own[place] = results[place].is_dotted and empty.dotted(value) or value
  end
  return own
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
    for place, value in ipairs(kept(arm, results)) do
      if value.literal == "" then
        errors.raise(400, "sql: a constant is empty text")
      end
      local cell = value.literal and values.convert(value.literal, columns[place].type)
      Stage.need(value.type == "null" or cell ~= nil and values.printed(cell) == value.literal)
      rows[i][columns[place].name] = cell
    end
  end
  local stage = Stage.new(plan, Flow.of_rows("sql", columns, rows))
  stage.held, stage.rows = held, #rows
  return stage
end

--- The rows of one stage that another has too, or those that it lacks. Past the memory budget, SQLite must do it.
---@param stage lm.PlanStage
---@param other lm.PlanStage
---@param results lm.Typed[]
---@param is_shared boolean
---@return lm.PlanStage
local function sifted(stage, other, results, is_shared)
  if is_shared and other.rows > stage.rows then
    stage, other = other, stage
  end
  local keys = {}
  for place, result in ipairs(results) do
    keys[place] = Matching.meeting_null(result)
  end
  other.flow.bounded = true
  local matching = Matching.none(stage.plan.inputs):with { keys = keys, sought = keys }
  local matches = Stage.need(budget.within(Index.new, other, matching)):find(stage, { is_needed = is_shared })
  stage.flow:step(filters.new { { slot = matches, operator = is_shared and "!=" or "=", type = "text" } })
  arrange(stage, results, results)
  return stage
end

--- Whether SQLite gives a compound's rows in the order of all their values, as it does to find the repeats.
---@param select lm.Select
---@return boolean
function compound.is_sorted(select)
  return DISTINCT[select.arms[#select.arms].operator] == true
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
    local operator = Stage.need(arm.operator)
    local alone = { sql = "", tokens = {}, scope = select.scope, columns = {}, arms = { arm } }
    local own = plan:rows(alone, { unordered = unordered })
    arrange(own, results, kept(arm, results))
    if stage and operator:find "^UNION" then
      stage.flow:follow(own.flow)
      stage.rows = stage.rows + own.rows
    else
      stage = stage and sifted(stage, own, results, operator == "INTERSECT ") or own
    end
    -- Repeats are left to the next operator, if that drops them too.
    if DISTINCT[operator] and not DISTINCT[(arms[i + 1] or {}).operator] then
      Stage.need(unordered or not select.limit)
      require "lm.sql.plan.grouped"(stage, results, {})
      arrange(stage, results, results)
    end
  end
  return stage
end

return compound
