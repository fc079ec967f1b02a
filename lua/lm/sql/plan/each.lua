--- Joins a plan's rows to a `json_each` of their values.
local core = require "lm.core.sql"
local filters = require "lm.core.filter"
local typed = require "lm.sql.typed"

---@param stage lm.PlanStage
---@param source lm.Named
---@param wanted table<lm.PlanInput, true>
return function(stage, source, wanted)
  local flow, call, columns, results = stage.flow, { sql = source.each }, {}, { "lm_batch.rowid" }
  for _, column in ipairs(source.columns) do
    if wanted[stage.plan.inputs.named[column.sql]] then
      columns[#columns + 1], results[#results + 1] = column, "j." .. typed.name(column.name)
    end
  end
  local held = stage.held[call.sql:match '^[^(]*%(("lm %d+")[,)]']
  if held and held.type == "conflicts" then
    flow:step(filters.new { { slot = held.slot, operator = "!=", type = "text" } })
  end
  local query = ("SELECT %s FROM lm_batch CROSS JOIN %s AS j"):format(table.concat(results, ", "), call.sql)
  local first = flow:step(flow:own(core.expansion(query, stage:formula_inputs(call))), #columns)
  for i, column in ipairs(columns) do
    stage.held[column.sql] = { slot = first + i - 1, type = "text" }
  end
  stage.plan.may_fail = true
end
