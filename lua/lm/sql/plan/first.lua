--- Finds where the first rows of a table are in some order, or its extremes, so that few others need be read.
local all_of = require "lm.sql.plan.all_of"
local joins = require "lm.sql.plan.joins"
local probe = require "lm.probe"
local query = require "lm.query"
local sources = require "lm.sql.plan.sources"

local first = {}

--- The types whose outlines are exact.
local EXACT = { numeric = true, bigint = true, date = true, timestamp = true }

--- How many columns an arm reads for some values.
---@param plan lm.Plan
---@param arm lm.Arm
---@param values lm.Typed[]
---@return integer
local function width_for(plan, arm, values)
  local width = 0
  for _ in pairs(plan.inputs:columns(all_of(values, { arm.where }))) do
    width = width + 1
  end
  return width
end

--- Their ids, or else their chunks, or else neither.
---@param plan lm.Plan
---@param arm lm.Arm It reads only `stored`, and neither groups its rows nor drops repeats.
---@param stored lm.StoredTable
---@param order lm.OrderTerm[] Not empty.
---@param deciding lm.Typed[] Its values.
---@param wanted integer
---@return lm.PlanSelection
function first.rows(plan, arm, stored, order, deciding, wanted)
  local width, chunks = width_for(plan, arm, all_of(arm.results, deciding)), nil
  if probe.can_lead(stored, wanted) then
    local stage = joins(plan, arm, { deciding[1] }, { named = true })
    local part = stage:order_part(order[1])
    chunks = probe.leading(plan.session, stored, stage.flow, part, wanted)
  end
  if arm.scope.sources[1].rowid or not query.is_fetched(stored, wanted, width - width_for(plan, arm, deciding)) then
    return { chunks = chunks }
  end
  local stage = joins(plan, arm, deciding, { hidden = { "id" }, chunks = chunks })
  stage:sort(order, { sources.ID }, wanted)
  return { ids = query.ids_in(stage.flow, stage.held[sources.ID.sql].slot, wanted) }
end

--- The chunks that decide some aggregates of all a table's rows, if each is the least or the greatest of a column.
---@param plan lm.Plan
---@param stored lm.StoredTable
---@param aggregates lm.PlanInput[]
---@return lm.PlanSelection
function first.extremes(plan, stored, aggregates)
  local wanted = {}
  for i, input in ipairs(aggregates) do
    local call = input.aggregate --[[@as lm.SqlCall]]
    local value = (call.name == "min" or call.name == "max") and not call.filter and call.arguments[1]
    local column = value and sources.stored_column(plan, stored, value)
    if not (column and EXACT[column.type]) then
      return {}
    end
    wanted[i] = { column = column, extreme = call.name }
  end
  return { chunks = probe.can_lead(stored, #wanted) and probe.extremes(plan.session, stored, wanted) or nil }
end

return first
