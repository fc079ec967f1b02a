--- Takes a SELECT through its clauses, each of which adds to a stage.
local Flow = require "lm.flow"
local Stage = require "lm.sql.plan.stage"
local Tokens = require "lm.sql.tokens"
local all_of = require "lm.sql.plan.all_of"
local empty = require "lm.sql.plan.empty"
local joins = require "lm.sql.plan.joins"
local query = require "lm.query"
local tests = require "lm.sql.plan.tests"

---@alias lm.KeptColumn { declared_in: string?, is_dotted: boolean }

---@class lm.PlanGiven
---@field session lm.Session
---@field tables table<string, lm.StoredTable> By place.
---@field timed_by? lm.Engine Has the time limit, if there is one.
---@field limit? integer No more rows are wanted, whatever the query says.
---@field run fun(text: string): lm.Flow Has SQLite run another statement.
---@field kept? lm.KeptColumn[] The rows are for SQLite to read. This gets what it must know of each column.
---@field is_sought? boolean Is set if the plan gives up because SQLite can find the rows by key.

---@class lm.Plan: lm.PlanGiven
---@field inputs lm.PlanInputs
---@field recalled table<lm.Select, { index: lm.PlanIndex, values: lm.Typed[] }|false> The subqueries that it holds.
---@field computed table<lm.Select, integer> How often it has computed each subquery of a FROM.
---@field resources { close: function }[] All that it has made.
---@field most_rows integer Of the tables that it has read so far.
---@field may_fail? boolean A step may fail on a row that SQLite would have passed over.
local Plan = {}
Plan.__index = Plan

---@class lm.PlanWish
---@field most? integer No more rows are wanted.
---@field unordered? boolean Their order does not matter.

--- These do not depend on the order of their rows.
local ORDERLESS = Tokens.set "count sum avg min max"

--- Grouping is guessed to leave one in so many rows.
local GROUP_ROWS = 8

--- A limit and an offset below this have a sum.
local MOST_ROWS = 1 << 62

--- Where the rows of a SELECT DISTINCT were first met.
---@type lm.Typed
local NUMBER = { sql = "number", type = "bytes" }

--- A term of GROUP BY or ORDER BY that names no result. SQLite would take any whole number for a place.
---@param term lm.Typed
---@return lm.Typed
local function computed(term)
  Stage.need(not term.sql:find "^[%s(+-]*%d+[%s)]*$")
  return term
end

--- The result that a term names by its place, or else the term.
---@param term lm.Typed
---@param arm lm.Arm
---@return lm.Typed
local function named_by(term, arm)
  return term.spelled and term.type == "bigint" and Stage.need(arm.results[tonumber(term.literal)]) or computed(term)
end

---@param plan lm.Plan
---@param value? lm.Typed
---@return integer?
local function count_of(plan, value)
  local spelled = value and value.type == "bigint" and Stage.new(plan, Flow.of_rows("sql", {}, {})):constant(value)
  local count = math.tointeger(tonumber(spelled or ""))
  Stage.need(not value or count and count >= 0 and count < MOST_ROWS)
  return count
end

---@param plan lm.Plan
---@param arm lm.Arm
---@return lm.StoredTable?
local function only_table(plan, arm)
  return #arm.scope.sources == 1 and plan.tables[arm.scope.sources[1].place] or nil
end

--- The one row of a SELECT that only counts a table's rows, which the catalog knows.
---@param plan lm.Plan
---@param arm lm.Arm
---@param aggregates lm.PlanInput[]
---@param values lm.Typed[] All that it computes.
---@return lm.PlanStage?
local function counted(plan, arm, aggregates, values)
  local stored, call = only_table(plan, arm), #aggregates == 1 and aggregates[1].aggregate
  local is_plain = call and not (call.arguments[1] or call.filter or arm.where or arm.groups)
  if not (stored and is_plain) or next(plan.inputs:columns(values)) then
    return nil
  end
  local stage = Stage.new(plan, Flow.of_rows("sql", { { name = "rows", type = "bigint" } }, { { rows = stored.rows } }))
  stage.held[aggregates[1].sql] = { slot = 1, type = "bigint" }
  return stage
end

--- Leaves the first of each set of equal results. They stay in their order, unless `order` has one.
---@param stage lm.PlanStage
---@param results lm.Typed[]
---@param order lm.OrderTerm[]
---@param unordered? boolean
local function drop_repeats(stage, results, order, unordered)
  local firsts, slots = {}, {}
  for i, result in ipairs(results) do
    slots[i] = stage:operand(empty.kept(stage.plan.inputs, stage:with_null_for_empty(result))).slot
  end
  stage.flow:step(require("lm.core.filter").thin(slots))
  if not (order[1] or unordered) then
    stage.held[NUMBER.sql] = { slot = stage.flow:add(require("lm.core.key").number_rows(0)), type = "bytes" }
    local least = { name = "min", arguments = { NUMBER }, before = "", after = "" }
    firsts[1] = stage.plan.inputs:add { sql = "", type = "bytes", aggregate = least }
    order[1] = { value = firsts[1], direction = "LAST" }
  end
  require "lm.sql.plan.grouped"(stage, results, firsts, results)
  stage.rows = stage.rows // GROUP_ROWS
end

---@param aggregates lm.PlanInput[]
---@return boolean
local function are_orderless(aggregates)
  for _, input in ipairs(aggregates) do
    if not ORDERLESS[input.aggregate.name] then
      return false
    end
  end
  return true
end

--- Whether a term asks for the order in which an arm's only table is read.
---@param arm lm.Arm
---@param term lm.OrderTerm
---@return boolean
local function is_table_order(arm, term)
  local rowid = arm.scope.sources[1].rowid
  return rowid ~= nil and Stage.key(term.value) == rowid.sql and not term.direction:find "DESC"
end

--- The rows of one arm, grouped if it asks for that, with its windows.
---@param plan lm.Plan
---@param arm lm.Arm
---@param order lm.OrderTerm[] If it is empty, it may get the order in which SQLite gives such rows.
---@param offset integer So many of the first are not wanted...
---@param wanted? integer ...and none after so many.
---@param unordered? boolean
---@return lm.PlanStage
---@return integer skipped How many of the first it lacks.
local function arm_rows(plan, arm, order, offset, wanted, unordered)
  local deciding, groups = {}, {}
  for i, term in ipairs(arm.groups or {}) do
    groups[i] = named_by(term, arm)
  end
  for i, term in ipairs(order) do
    deciding[i] = term.value
  end
  local values = all_of(arm.results, deciding, groups, { arm.having })
  local aggregates, windows = plan.inputs:all("aggregate", values), plan.inputs:all("window", values)
  local is_grouped = groups[1] or aggregates[1]
  local reads_all = is_grouped or windows[1] or arm.distinct
  Stage.need((is_grouped or not arm.having) and not arm.scope.lacks_plan)
  local bounds = windows[1] and require("lm.sql.plan.windows").check(windows)
  local stored = only_table(plan, arm)
  local selection, skipped = {}, 0
  if stored and order[1] and not (reads_all or order[2]) and is_table_order(arm, order[1]) then
    order[1], unordered = nil, false
  end
  if stored and wanted and order[1] and not reads_all then
    selection = require("lm.sql.plan.first").rows(plan, arm, stored, order, deciding, wanted)
  elseif stored and aggregates[1] and not (groups[1] or arm.where or windows[1]) then
    selection = require("lm.sql.plan.first").extremes(plan, stored, aggregates)
  elseif stored and stored.segment and offset > 0 and not (reads_all or order[1] or arm.where) then
    selection.chunks, skipped = query.chunks_from(plan.session, stored, offset)
    skipped = offset - skipped
  end
  Stage.need(are_orderless(aggregates) or require("lm.sql.plan.order").follows_subqueries(plan, arm))
  unordered = unordered and not windows[1]
  selection.unordered = is_grouped and are_orderless(aggregates) or not is_grouped and unordered
  selection.is_cut = wanted ~= nil and not (reads_all or order[1])
  local function read()
    local stage = counted(plan, arm, aggregates, values)
    if not stage then
      stage = joins(plan, arm, values, selection)
      if is_grouped then
        require "lm.sql.plan.grouped"(stage, groups, aggregates, values)
        stage.rows = groups[1] and stage.rows // GROUP_ROWS or 1
      end
    end
    tests.apply(stage, tests.split(arm.having, "AND", {}))
    return stage
  end
  local stage = read()
  local last = #windows == 1 and arm.bounds and arm.bounds[windows[1]]
  if last then
    require("lm.sql.plan.ranked").thin_out(stage, windows[1].window --[[@as lm.SqlCall]], last)
  end
  if bounds then
    require("lm.sql.plan.windows").add(stage, windows, bounds, values, read, not is_grouped and stored or nil)
  end
  if arm.distinct then
    drop_repeats(stage, arm.results, order, unordered)
  end
  for i, group in ipairs((order[1] or unordered) and {} or groups) do
    order[i] = { value = group, direction = "" }
  end
  return stage, skipped
end

--- Completes the order of a compound as SQLite does. That may order decimals and times by their spellings, so a
--- limit must not depend on those.
---@param select lm.Select
---@param results lm.Typed[]
---@param order lm.OrderTerm[]
---@param is_cut boolean
local function order_by_all(select, results, order, is_cut)
  local has = {}
  for _, term in ipairs(order) do
    has[term.value] = true
  end
  for place, result in ipairs(results) do
    local is_spelled = (result.type == "numeric" or result.type == "timestamp")
      and not select.arms[1].results[place].stored
    Stage.need(has[result] or not (is_cut and is_spelled))
    order[#order + 1] = not has[result] and { value = result, direction = "" } or nil
  end
end

--- The rows of a SELECT, with all that its results need.
---@param select lm.Select
---@param wish lm.PlanWish
---@return lm.PlanStage
---@return lm.Typed[] results
function Plan:rows(select, wish)
  local arm, order, most = select.arms[1], {}, wish.most
  local results, slots = select.arms[2] and {} or arm.results, {}
  for place, column in ipairs(select.arms[2] and select.columns or {}) do
    slots[place] = self.inputs:add { sql = "", type = column.type, zone = column.zone }
    slots[place].is_dotted = empty.is_in(self.inputs, select, place)
    results[place] = slots[place].is_dotted and empty.undotted(slots[place]) or slots[place]
  end
  for i, term in ipairs(select.order or {}) do
    order[i] = { value = results[term.value.place] or computed(term.value), direction = term.direction }
  end
  local limit, offset = count_of(self, select.limit), count_of(self, select.offset) or 0
  limit = most and math.min(most, limit or MOST_ROWS) or limit
  local wanted, unordered = limit and limit + offset, wish.unordered and not limit
  local compound = select.arms[2] and require "lm.sql.plan.compound"
  if compound and compound.is_sorted(select) and not unordered then
    order_by_all(select, results, order, limit ~= nil)
  end
  local stage, skipped = compound and compound.rows(self, select, slots, unordered), 0
  if not stage then
    stage, skipped = arm_rows(self, arm, order, limit and offset or 0, wanted, unordered)
  end
  if order[1] then
    stage:sort(order, results, wanted)
  end
  if limit then
    query.cut(stage.flow, offset - skipped, limit, order[1] ~= nil)
    stage.rows = math.min(stage.rows, limit)
  end
  return stage, results
end

--- Has a flow end at the time limit, if there is one.
---@param flow lm.Flow
function Plan:watch(flow)
  if self.timed_by then
    flow:each(function()
      self.timed_by:check_time()
    end)
  end
end

return Plan
