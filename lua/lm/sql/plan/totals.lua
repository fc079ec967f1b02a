--- A plan's aggregates over whole partitions. They need no order: the rows are read once more and grouped, and
--- each row then looks up its group.
local Index = require "lm.sql.plan.index"
local Matching = require "lm.sql.plan.matching"
local grouped = require "lm.sql.plan.grouped"
local paging = require "lm.sql.plan.paging"

---@param stage lm.PlanStage Comes to hold them.
---@param inputs lm.PlanInput[] Windows that have the same partitions.
---@param again fun(): lm.PlanStage Gives its rows once more.
return function(stage, inputs, again)
  local groups, partition, totals, keys = again(), inputs[1].window.window.partition, {}, {}
  for i, input in ipairs(inputs) do
    totals[i] = stage.plan.inputs:add { sql = "", type = input.type, reads = {}, aggregate = input.window }
  end
  for i, value in ipairs(partition) do
    keys[i] = Matching.meeting_null(value)
  end
  grouped(groups, partition, totals)
  local index = Index.new(groups, Matching.none(stage.plan.inputs):with { keys = keys, sought = keys }, totals)
  local first = index:gather(stage, index:find(stage), {})
  paging.restore(stage)
  for i, input in ipairs(inputs) do
    stage.held[input.sql] = index:slot_of(totals[i], first)
  end
end
