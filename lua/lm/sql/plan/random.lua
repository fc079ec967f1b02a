--- A plan's random(). A plan may read a row several times, so the number follows from the row's id and one seed.
local Stage = require "lm.sql.plan.stage"
local core = require "lm.core.sql"
local steps = require "lm.core.step"

--- It is only for the rows of one table, and not in a subquery that SQLite may run again for each row.
---@param inputs lm.PlanInputs
---@param scope lm.Scope
---@return lm.Typed
return function(inputs, scope)
  local source, seed = scope.sources[1], nil
  Stage.need(#scope.sources == 1 and source.place and not (scope.parent and scope.parent:sees_row()))
  source.id = source.id or inputs:add { sql = "", type = "bytes", source = source }
  local function compute(stage)
    seed = seed or stage:constant { sql = "random()", type = "bigint" }
    local slots = { stage:operand(source.id).slot, stage.flow:add((steps.constant("bigint", seed))) }
    return stage.flow:add(core.scalar("scramble", slots))
  end
  return {
    sql = inputs:add({ sql = "", type = "bigint", reads = { source.id }, compute = compute }).sql,
    type = "bigint",
  }
end
