--- A plan's GROUP BY and DISTINCT.
local Stage = require "lm.sql.plan.stage"
local aggregates = require "lm.sql.plan.aggregates"
local all_of = require "lm.sql.plan.all_of"
local bare = require "lm.sql.plan.bare"
local core = require "lm.core.sql"
local empty = require "lm.sql.plan.empty"
local filters = require "lm.core.filter"
local functions = require "lm.sql.functions"
local group = require "lm.group"
local keys = require "lm.core.key"
local sort = require "lm.sort"
local steps = require "lm.core.step"
local typed = require "lm.sql.typed"

--- The key of all rows where there is no other, and of a null. It is no text.
local NO_KEY = "\255"

---@param stage lm.PlanStage
---@param key lm.Step Adds the keys.
---@param list lm.TypedAggregate[]
local function combine(stage, key, list)
  group.show(stage.flow, list)
  stage.flow.hidden.key = stage.flow:add(key)
  stage:continue(group.combine(stage.flow, list))
end

--- Combines groups by one slot of text or decimals, which can be its own key.
---@param stage lm.PlanStage
---@param by lm.TypedAggregate
---@param others lm.TypedAggregate[]
local function combine_by_spelling(stage, by, others)
  combine(stage, core.choice(by.slot, by.slot, stage.flow:add(steps.constant("bytes", NO_KEY)), "bytes"), others)
  local flow = stage.flow
  local null =
    flow:add(filters.new({ { slot = flow.hidden.key, operator = "=", type = "bytes", value = NO_KEY } }, true))
  by.slot = flow:add(core.choice(null, flow:add(steps.constant(by.type)), flow.hidden.key, by.type))
end

--- Groups the flow by the slots of some aggregates, each of which keeps its one value.
---@param stage lm.PlanStage
---@param by lm.TypedAggregate[]
---@param others lm.TypedAggregate[]
local function regroup(stage, by, others)
  group.thin_out(stage.flow, by, others, stage.plan.most_rows)
  if #by == 1 and (by[1].type == "text" or by[1].type == "numeric") then
    return combine_by_spelling(stage, by[1], others)
  end
  local parts = {}
  for i, one in ipairs(by) do
    parts[i] = { slot = one.slot, folding = "rising" }
  end
  combine(stage, by[1] and keys.step { parts = parts } or steps.constant("bytes", NO_KEY), all_of(by, others))
end

--- Gives each row once for each of some lists of aggregates, with nulls for those of the other lists.
---@param flow lm.Flow
---@param shared lm.TypedAggregate[] Every copy has these.
---@param lists lm.TypedAggregate[][]
local function spread(flow, shared, lists)
  local all, nulls, selects = all_of(shared, table.unpack(lists)), {}, {}
  for _, one in ipairs(all) do
    nulls[one.type] = nulls[one.type] or flow:add((steps.constant(one.type)))
  end
  for i, list in ipairs(lists) do
    local slots, is_kept = {}, {}
    for _, one in ipairs(all_of(shared, list)) do
      is_kept[one] = true
    end
    for place, one in ipairs(all) do
      slots[place] = is_kept[one] and one.slot or nulls[one.type]
    end
    selects[i] = flow:own(steps.select(slots))
  end
  local pull, copies = flow:pull(), {}
  flow:continue(function()
    local batch <close> = not copies[1] and pull() or nil
    for i, select in ipairs(batch and selects or {}) do
      copies[i] = assert(batch):copy():run(select)
    end
    return table.remove(copies)
  end)
  for place, one in ipairs(all) do
    one.slot = place
  end
  flow.width = #all
end

--- Leaves one row for each group and each value of some arguments of DISTINCT.
---@param stage lm.PlanStage
---@param by lm.TypedAggregate[]
---@param distinct lm.TypedAggregate[]
---@param others lm.TypedAggregate[]
---@param in_order boolean The rows come in the order in which their values were first met.
local function drop_repeats(stage, by, distinct, others, in_order)
  local first = { in_order and aggregates.of("min", stage.flow:add(keys.number_rows(0)), "bytes") or nil }
  local lists = {}
  for i, one in ipairs(distinct) do
    lists[i] = { one }
  end
  -- Text is joined in the order of all a group's rows, so it cannot be split by their values first.
  if group.is_ordered(others) then
    lists[#lists + 1] = others
  else
    lists[1] = all_of(lists[1], others)
  end
  if lists[2] then
    spread(stage.flow, all_of(by, first), lists)
  end
  regroup(stage, all_of(distinct, by), all_of(others, first))
  if in_order then
    local all = all_of(distinct, by, others)
    group.show(stage.flow, all)
    stage:continue(sort.by_key(stage.flow, first[1].slot))
    for i, one in ipairs(all) do
      one.slot = stage.flow.columns[i].slot
    end
  end
end

--- Appends the aggregates of calls with DISTINCT to `others`, once the rows have been thinned out for them.
---@param stage lm.PlanStage
---@param by lm.TypedAggregate[]
---@param inputs lm.PlanInput[]
---@param others lm.TypedAggregate[]
---@param finishes table<lm.PlanInput, lm.PlanFinish> Gets theirs.
local function want_distinct(stage, by, inputs, others, finishes)
  local distinct, by_slot, read, in_order = {}, {}, {}, false
  for i, input in ipairs(inputs) do
    local call = input.aggregate --[[@as lm.SqlCall]]
    local value = call.filter and typed.only_where(call.filter, call.arguments[1]) or call.arguments[1]
    local held = stage:operand(value)
    if not by_slot[held.slot] then
      by_slot[held.slot] = aggregates.of("any", held.slot, held.type)
      distinct[#distinct + 1] = by_slot[held.slot]
    end
    read[i], in_order = by_slot[held.slot], in_order or functions.concatenates(call)
  end
  drop_repeats(stage, by, distinct, others, in_order)
  local list = {}
  stage.held = {}
  for i, input in ipairs(inputs) do
    local value = stage.plan.inputs:add { sql = "", type = read[i].type, reads = {} }
    stage.held[value.sql] = { slot = read[i].slot, type = read[i].type }
    local call = { name = input.aggregate.name, arguments = { value }, before = "", after = "" }
    finishes[input] = aggregates.want(stage, call, list)
  end
  table.move(list, 1, #list, #others + 1, others)
end

--- Leaves one row for each group, in which the stage holds only `values`, `inputs` and bare columns.
---@param stage lm.PlanStage
---@param values lm.Typed[] What the rows are grouped by.
---@param inputs lm.PlanInput[] Aggregates.
---@param computed? lm.Typed[] All that will be computed from the groups, if that may have bare columns.
return function(stage, values, inputs, computed)
  local by, declared, others, distinct, finishes = {}, {}, {}, {}, {}
  values = all_of(values)
  for i, value in ipairs(values) do
    values[i] = empty.kept(stage.plan.inputs, stage:with_null_for_empty(value))
    local held = stage:operand(values[i])
    by[i], declared[i] = aggregates.of("any", held.slot, held.type), held.declared_in
  end
  for _, input in ipairs(inputs) do
    local call = input.aggregate --[[@as lm.SqlCall]]
    if call.before == "DISTINCT " and call.name ~= "min" and call.name ~= "max" then
      distinct[#distinct + 1] = input
    else
      finishes[input] = aggregates.want(stage, call, others)
    end
  end
  local hold_bare = bare.want(stage, values, inputs, computed or {}, others)
  if distinct[1] then
    want_distinct(stage, by, distinct, others, finishes)
  end
  regroup(stage, by, others)
  stage.held = {}
  for i, value in ipairs(values) do
    stage.held[Stage.key(value)] = { slot = by[i].slot, type = by[i].type, declared_in = declared[i] }
  end
  for _, input in ipairs(inputs) do
    stage.held[input.sql] = finishes[input](stage.flow)
  end
  if hold_bare then
    hold_bare()
  end
end
