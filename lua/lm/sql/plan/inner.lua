--- A subquery whose WHERE reads the query around it. It is run once without those conditions, into an index in
--- which each outer row finds what it would have got.
local Index = require "lm.sql.plan.index"
local Matching = require "lm.sql.plan.matching"
local Stage = require "lm.sql.plan.stage"
local all_of = require "lm.sql.plan.all_of"
local sources = require "lm.sql.plan.sources"
local tests = require "lm.sql.plan.tests"

---@class lm.PlanInner
---@field select lm.Select
---@field arm lm.Arm
---@field inputs lm.PlanInputs
---@field matching lm.PlanMatching
---@field aggregates lm.PlanInput[] Those of its results, unless it has a GROUP BY.
local Inner = {}
Inner.__index = Inner

--- A subquery as one of these, if its WHERE reads anything from outside.
---@param select lm.Select
---@return lm.PlanInner?
function Inner.of(select)
  local arm, is_own = select.arms[1], {}
  local inputs = arm.scope.translation.inputs --[[@as lm.PlanInputs]]
  for _, source in ipairs(arm.scope.sources) do
    is_own[source] = true
  end
  local matching = Matching.new(inputs, tests.split(arm.where, "AND", {}), function(column)
    return is_own[column.source] == true
  end)
  if not (matching.keys[1] or matching.others[1] or matching.mixed[1]) then
    return nil
  end
  local values = inputs.values_of(select)
  Stage.need(not (select.arms[2] or select.offset or inputs:all("window", values)[1]))
  Stage.need(not (arm.groups and matching.mixed[1]) and (arm.groups or not arm.having))
  local aggregates = arm.groups and {} or inputs:all("aggregate", values)
  return setmetatable(
    { select = select, arm = arm, inputs = inputs, matching = matching, aggregates = aggregates },
    Inner
  )
end

--- The same subquery with other conditions: changes to the lists of its matching.
---@param changes table<string, table>
---@return lm.PlanInner
function Inner:with(changes)
  return setmetatable({ matching = self.matching:with(changes) }, { __index = self })
end

--- All that its conditions read from outside, and then `more`.
---@param more lm.Typed[]
---@return lm.Typed[]
function Inner:reads(more)
  local matching = self.matching
  return all_of(matching.sought, matching.others, matching:inputs_of("other", matching.mixed), more)
end

--- An aggregate of its rows.
---@param name "count"|"min"|"max"
---@param value? lm.Typed
---@return lm.PlanInput
function Inner:aggregate(name, value)
  local call = { name = name, arguments = { value }, before = "", after = "" }
  local type, zone = value and name ~= "count" and value.type or "bigint", value and value.zone
  return self.inputs:add { sql = "", type = type, zone = zone, reads = { value }, aggregate = call }
end

---@class lm.PlanInnerShape
---@field values? lm.Typed[] What the index holds. As in `Index.new`, nil is for when only a match matters.
---@field totals? boolean The values are aggregates of all that an outer row matches.
---@field order? lm.OrderTerm[]
---@field is_ordered? boolean The order of its rows matters, even without `order`.
---@field keys? lm.Typed[] More that must be equal...
---@field sought? lm.Typed[] ...to these.

--- Runs it.
---@param plan lm.Plan
---@param shape lm.PlanInnerShape
---@return lm.PlanIndex
function Inner:index(plan, shape)
  local arm, matching, source = self.arm, self.matching, Stage.need(self.arm.scope.sources[1])
  local part = { source = source, stored = plan.tables[source.place], own = {} }
  Stage.need(not sources.is_sought(plan, part, matching.keys))
  -- GROUP BY and ORDER BY may name the results by their places.
  local named = (arm.groups or self.select.order) and arm.results or {}
  local keys = all_of(matching.keys, shape.keys or {})
  local own = {
    results = all_of(named, shape.values or {}, keys, matching:inputs_of("own", matching.mixed)),
    where = tests.joined(matching.own, "AND") or { sql = "1", operation = { "AND" } },
    groups = (arm.groups or shape.totals) and all_of(arm.groups or {}, matching.keys),
    distinct = false,
  }
  local select = { sql = "", columns = {}, arms = { setmetatable(own, { __index = arm }) }, order = shape.order }
  local stage = plan:rows(select, { unordered = not shape.is_ordered })
  local sought = all_of(matching.sought, shape.sought or {})
  local index = Index.new(stage, matching:with { own = {}, keys = keys, sought = sought }, shape.values)
  Stage.need(not matching.mixed[1] or index:is_apt())
  return index
end

--- A function that has a stage hold some aggregates of the rows that each of its own matches, or nulls for none.
--- There must be no mixed conditions.
---@param aggregates lm.PlanInput[]
---@return fun(stage: lm.PlanStage): integer Gives the slot of the matches.
function Inner:totals(aggregates)
  local index
  return function(stage)
    Stage.need(not (self.matching.mixed[1] or self.arm.groups))
    index = index or self:index(stage.plan, { values = aggregates, totals = true })
    local matches = index:find(stage)
    index:gather(stage, matches, aggregates)
    return matches
  end
end

return Inner
