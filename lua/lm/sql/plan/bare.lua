--- The columns that a grouped SELECT reads though it neither groups by them nor aggregates them. They all come from one
--- row of each group: its first, or with a `min` or a `max`, the first that has that extreme.
local Inputs = require "lm.sql.plan.inputs"
local Stage = require "lm.sql.plan.stage"
local aggregates = require "lm.sql.plan.aggregates"
local core = require "lm.core.sql"
local keys = require "lm.core.key"

local bare = {}

local FOLDINGS = { min = "rising", max = "falling" }

--- Lists the bare columns of some values.
---@param stage lm.PlanStage
---@param values table Of values, and of lists of them.
---@param found table<string|integer, lm.Typed> What has a key here is not bare.
local function find(stage, values, found)
  local inputs = stage.plan.inputs
  for _, value in ipairs(values) do
    local key = value.sql and Stage.key(stage:with_null_for_empty(value))
    local input = inputs.named[key]
    if not key then
      find(stage, type(value) == "table" and value or {}, found)
    elseif input and input.source and stage.held[key] and not found[key] then
      found[key], found[#found + 1] = input, input
    elseif not (found[key] or input and input.aggregate) then
      find(stage, input and (input.reads or {}) or value.operation or inputs:of(value), found)
    end
  end
end

--- Adds a slot of keys, of which each group's least is that of its row.
---@param stage lm.PlanStage
---@param inputs lm.PlanInput[] The aggregates.
---@return integer slot
local function rank(stage, inputs)
  local number, part = stage.flow:add(keys.number_rows(0)), nil
  for _, input in ipairs(inputs) do
    local call = input.aggregate --[[@as lm.SqlCall]]
    part = FOLDINGS[call.name] and { slot = stage:operand(Inputs.argument(call)).slot, folding = FOLDINGS[call.name] }
      or part
  end
  return part and stage.flow:add(keys.step { parts = { part, { slot = number, folding = "rising" } } }) or number
end

--- Adds to a list the aggregate that carries the bare columns, if there are any.
---@param stage lm.PlanStage
---@param groups lm.Typed[]
---@param inputs lm.PlanInput[] The aggregates.
---@param values lm.Typed[] All that will be computed from the groups.
---@param list lm.TypedAggregate[]
---@return fun()? finish Has the stage of the groups hold the columns.
function bare.want(stage, groups, inputs, values, list)
  local found, slots, types, before = {}, {}, {}, stage.held
  for _, group in ipairs(groups) do
    found[Stage.key(group)] = group
  end
  find(stage, values, found)
  if not found[1] then
    return nil
  end
  for i, column in ipairs(found) do
    -- The one group of no rows has no id, from which a random() could follow.
    Stage.need(groups[1] or column.type ~= "bytes")
    slots[i], types[i] = before[column.sql].slot, before[column.sql].type
  end
  local parcel = aggregates.of("min", stage.flow:add(core.wrap(rank(stage, inputs), slots)), "bytes")
  list[#list + 1], stage.plan.may_fail = parcel, true
  return function()
    local first = stage.flow:step(core.unwrap(parcel.slot, types), #types)
    for i, column in ipairs(found) do
      stage.held[column.sql] = { slot = first + i - 1, type = types[i], declared_in = before[column.sql].declared_in }
    end
  end
end

return bare
