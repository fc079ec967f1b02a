--- A plan's aggregates over whole partitions. They need no order: the rows are read once more and grouped, and
--- each row then looks up its group.

---@param stage lm.PlanStage Comes to hold them.
---@param inputs lm.PlanInput[] Windows that have the same partitions.
---@param again fun(): lm.PlanStage Gives its rows once more.
return function(stage, inputs, again)
  local groups, partition, totals, held = again(), inputs[1].window.window.partition, {}, {}
  for i, input in ipairs(inputs) do
    totals[i] = stage.plan.inputs:add { sql = "", reads = {}, aggregate = input.window }
  end
  require "lm.sql.plan.grouped"(groups, partition, totals)
  for i, total in ipairs(totals) do
    held[i] = groups.held[total.sql]
  end
  local flow = stage.flow
  local index = flow:own((require("lm.match").index(groups.flow, groups:fold(partition, "rising"), held)))
  local matches = require "lm.join.find"(flow, index, { key = stage:fold(partition, "rising"), values = {} }, "one")
  local first = flow:step(flow:own(require("lm.core.join").gather(index, matches)), #held)
  for i, input in ipairs(inputs) do
    stage.held[input.sql] = { slot = first + i - 1, type = held[i].type }
  end
end
