--- A subquery that ranks its rows, in a query that wants only the first ranks: most others need not be sorted.
local budget = require "lm.spill.budget"
local filters = require "lm.core.filter"
local steps = require "lm.core.step"
local tests = require "lm.sql.plan.tests"

local ranked = {}

--- What a thread may hold of the partitions: at most, and for each row.
local MOST_BYTES, BYTES_A_ROW = 32 << 20, 4

--- How far below a bound the last rank that meets it is.
local LAST_BELOW = { ["="] = 0, ["<="] = 0, ["<"] = 1 }

--- The last value that some conditions allow each of a subquery's results, for those that they bound.
---@param plan lm.Plan
---@param source lm.Named
---@param conditions lm.Typed[]
---@return table<lm.PlanInput, integer>
function ranked.bounds(plan, source, conditions)
  local select, named, bounds = assert(source.select), plan.inputs.named, {}
  for _, test in ipairs((select.arms[2] or select.limit or select.offset) and {} or conditions) do
    for _, mirrored in ipairs { false, true } do
      local value, operator, bound = tests.comparison(test, mirrored)
      local column = value and value.type == "bigint" and LAST_BELOW[operator] and named[value.sql]
      local last = column and column.source == source and math.tointeger(tonumber(bound.literal or ""))
      local result = column and last and named[select.arms[1].results[column.place].sql]
      if result and last > 0 then
        bounds[result] = last - LAST_BELOW[operator]
      end
    end
  end
  return bounds
end

--- Drops most of the rows to which a window function would give more than `last`, if it is a rank.
---@param stage lm.PlanStage
---@param call lm.SqlCall No other window reads these rows.
---@param last integer
function ranked.thin_out(stage, call, last)
  local window = call.window --[[@as lm.SqlWindow]]
  if (call.name == "rank" or call.name == "row_number") and window.order[1] and last <= filters.MOST_PLACES then
    local partition = {}
    for i, value in ipairs(window.partition) do
      partition[i] = stage:with_null_for_empty(value)
    end
    local only = #partition == 1 and stage:operand(partition[1])
    local key = only and only.type == "text" and only.slot or stage:fold(partition, "rising")
    local bytes = math.min(MOST_BYTES, budget.for_rows() // 8 // steps.threads(), (1024 + stage.rows) * BYTES_A_ROW)
    stage.flow:step(stage.flow:own(filters.podium(stage:order_part(window.order[1]), math.max(1, last), key, bytes)))
  end
end

return ranked
