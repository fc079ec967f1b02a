--- A plan's window functions: row_number, rank and lag, running sums, and aggregates over whole partitions.
local Stage = require "lm.sql.plan.stage"
local derive = require "lm.core.derive"
local keys = require "lm.core.key"
local typed = require "lm.sql.typed"

local RELATIONS = { row_number = "rank", rank = "rank", lag = "previous" }
local ROWS_SO_FAR = { ["ROWS UNBOUNDED PRECEDING"] = true, ["ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"] = true }

--- What rows must share to tie in a window.
---@param window lm.SqlWindow
---@return lm.Typed[]
local function tie_of(window)
  local values = { table.unpack(window.partition) }
  for _, term in ipairs(window.order) do
    values[#values + 1] = term.value
  end
  return values
end

--- Sorts the rows as a window has them, and gives each a value from those up to it.
---@param stage lm.PlanStage
---@param window lm.SqlWindow
---@param relation "rank"|"previous"|"running"
---@param from fun(): integer Adds the slot that it is computed from.
---@param kept lm.Typed[]
---@return integer slot
local function add_relative(stage, window, relation, from, kept)
  local order = table.move(window.order, 1, #window.order, #window.partition + 1, {})
  for i, value in ipairs(window.partition) do
    order[i] = { value = value, direction = "LAST" }
  end
  if order[1] then
    stage:sort(order, kept)
  end
  local step = stage.flow:own(derive.relative(relation, stage:fold(window.partition, "rising"), from(), "sql"))
  return stage.flow:each(function(batch)
    batch:run(step)
  end, 1)
end

--- Gives each row the aggregate of those that tie with it, and with an order of all before, by grouping `totals`.
---@param stage lm.PlanStage
---@param call lm.SqlCall
---@param window lm.SqlWindow
---@param totals lm.PlanStage The same rows.
---@return integer slot
local function add_total(stage, call, window, totals)
  local tie, total = tie_of(window), stage.plan.inputs:add { sql = "", reads = {}, aggregate = call }
  require "lm.sql.plan.grouped"(totals, tie, { total })
  local held = totals.held[total.sql]
  if window.order[1] then
    held.slot = add_relative(totals, window, "running", function()
      return held.slot
    end, { total, table.unpack(tie) })
  end
  local index = stage.flow:own((require("lm.match").index(totals.flow, totals:fold(tie, "rising"), { held })))
  local matches = require "lm.join.find"(stage.flow, index, { key = stage:fold(tie, "rising"), values = {} }, "one")
  return stage.flow:add(stage.flow:own(require("lm.core.join").gather(index, matches)))
end

---@param stage lm.PlanStage
---@param call lm.SqlCall
---@param kept lm.Typed[]
---@param again fun(): lm.PlanStage
---@return integer slot
local function add(stage, call, kept, again)
  local name, window = call.name, call.window --[[@as lm.SqlWindow]]
  local runs = name == "sum" and not call.filter and ROWS_SO_FAR[window.frame:upper()]
  Stage.need((runs or window.frame == "") and not call.arguments[2])
  if not runs and stage.plan.inputs.is_aggregate(call) then
    Stage.need(name == "sum" or not window.order[1])
    return add_total(stage, call, window, again())
  end
  return add_relative(stage, window, runs and "running" or Stage.need(RELATIONS[name]), function()
    return runs and stage:operand(typed.as(call.arguments[1], "numeric")).slot
      or name == "lag" and stage:operand(call.arguments[1]).slot
      or name == "rank" and stage:fold(tie_of(window), "rising")
      or stage.flow:add(keys.number_rows(0))
  end, kept)
end

--- Has the stage hold some window functions.
---@param stage lm.PlanStage
---@param inputs lm.PlanInput[]
---@param kept lm.Typed[] All that will be computed from it.
---@param again fun(): lm.PlanStage Gives its rows once more.
return function(stage, inputs, kept, again)
  for _, input in ipairs(inputs) do
    local slot = add(stage, input.window, kept, again)
    stage.held[input.sql] = { slot = slot, type = Stage.need(input.type) }
  end
end
