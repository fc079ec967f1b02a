--- How each of SQL's aggregates is made from those of the core.
local Inputs = require "lm.sql.plan.inputs"
local Stage = require "lm.sql.plan.stage"
local core = require "lm.core.sql"
local derive = require "lm.core.derive"
local functions = require "lm.sql.functions"
local steps = require "lm.core.step"
local typed = require "lm.sql.typed"

local aggregates = {}

--- Aggregates of the core, which are also listed by what they are, so that each is wanted once.
---@alias lm.PlanAggregates lm.TypedAggregate[]|table<string, lm.TypedAggregate>

--- Adds an aggregate's slot to the flow of the groups.
---@alias lm.PlanFinish fun(flow: lm.Flow): lm.PlanSlot

--- The types whose values SQLite spells as the core does.
local SPELLED = { text = true, numeric = true, bigint = true, date = true }

---@param aggregation lm.Aggregation
---@param slot integer
---@param type lm.Type
---@return lm.TypedAggregate
function aggregates.of(aggregation, slot, type)
  return { aggregation = aggregation, slot = slot, type = type, label = "sql" }
end

--- Every item starts with the separator, so that partial results join as items do.
---@param stage lm.PlanStage
---@param call lm.SqlCall
---@param list lm.PlanAggregates
---@return lm.PlanFinish
local function concatenate(stage, call, list)
  local flow, value, given = stage.flow, Inputs.argument(call), call.arguments[2] or typed.constant ","
  local separator = Stage.need(given.type == "text" and given.literal or nil)
  local slot = stage:operand(SPELLED[value.type] and value or { sql = ("CAST(%s AS TEXT)"):format(value.sql) }).slot
  slot = (value.type == "bigint" or value.type == "date") and flow:add(steps.cast(slot, "text")) or slot
  slot = separator ~= "" and flow:add(core.scalar("||", { stage:operand(given).slot, slot })) or slot
  local joined = aggregates.of("join", slot, "text")
  list[#list + 1], stage.plan.may_fail = joined, true
  return function(groups)
    local skipped = groups:add((steps.constant("bigint", #separator)))
    return { slot = groups:add(core.scalar("joined", { joined.slot, skipped })), type = "text" }
  end
end

--- Adds what a call needs to a list, as if it had no DISTINCT.
---@param stage lm.PlanStage
---@param call lm.SqlCall
---@param list lm.PlanAggregates
---@return lm.PlanFinish
function aggregates.want(stage, call, list)
  if functions.concatenates(call) then
    return concatenate(stage, call, list)
  end
  local argument, adds = Inputs.argument(call), call.name == "sum" or call.name == "avg"
  local held = stage:operand(argument)
  local function want(aggregation)
    local name, counts = aggregation .. held.slot, aggregation == "count"
    if not list[name] then
      local slot = counts and call.arguments[1] and stage.flow:add(derive.ones(held.slot)) or held.slot
      list[name] = aggregates.of(aggregation, slot, counts and "bigint" or held.type)
      list[#list + 1] = list[name]
    end
    return list[name]
  end
  local result, divisor = want(adds and "sum" or call.name), call.name == "avg" and want "count"
  return function(groups)
    local slot = divisor and groups:add(derive.average(result.slot, divisor.slot, "sql")) or result.slot
    return { slot = slot, type = result.type }
  end
end

return aggregates
