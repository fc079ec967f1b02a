--- A derived table with one row for each group, in key order.
local Flow = require "lm.flow"
local core = require "lm.core.derive"
local group = require "lm.group"
local keys = require "lm.core.key"
local sort = require "lm.sort"
local sources = require "lm.derive.sources"
local steps = require "lm.core.step"

--- What the core is to aggregate.
---@class lm.Aggregates
---@field [integer] lm.TypedAggregate
---@field in_order? boolean One depends on the order of the rows.

--- Makes a column of the result, from a flow of keys and aggregates.
---@alias lm.Finisher fun(groups: lm.Flow): lm.Column

--- Returns the slot that the aggregate will have.
---@param aggregates lm.Aggregates
---@param aggregation lm.Aggregation
---@param column { slot: integer, type: lm.Type }
---@param label string
---@return integer
local function want(aggregates, aggregation, column, label)
  aggregates[#aggregates + 1] = { slot = column.slot, type = column.type, aggregation = aggregation, label = label }
  aggregates.in_order = aggregates.in_order or aggregation == "list"
  return 1 + #aggregates
end

--- A key's value is its shortest spelling, which must be its only one unless `fold` says otherwise.
---@param plan lm.DerivePlan
---@param aggregates lm.Aggregates
---@param column lm.Column
---@return lm.Finisher
local function want_key(plan, aggregates, column)
  local label = plan:label("one " .. column.name)
  local least = want(aggregates, column.type == "text" and "min" or "any", column, label)
  local most = column.type == "text" and not plan.declaration.fold and want(aggregates, "max", column, label)
  return function(groups)
    if most then
      groups:step(core.one_spelling(least, most, label))
    end
    return { name = column.name, type = column.type, slot = least, blank = column.blank }
  end
end

--- A slot that is 1 in the rows that count.
---@param plan lm.DerivePlan
---@param flow lm.Flow
---@param one lm.Derivation
---@return integer
local function counted(plan, flow, one)
  local operand = one.operand
  if operand == true then
    return flow:add(steps.constant("bigint", 1))
  elseif type(operand) == "function" then
    return flow:add(core.ones(require("lm.call").truth(flow, plan:call(flow, operand, one.path)), true))
  end
  return flow:add(core.ones(plan:operand(flow, one).slot))
end

---@param plan lm.DerivePlan
---@param flow lm.Flow
---@param aggregates lm.Aggregates
---@param one lm.Derivation
---@return lm.Finisher
local function want_column(plan, flow, aggregates, one)
  local operation, label = one.operation, plan:label(one.path)
  local column, count
  if operation == "count" then
    column = { type = "bigint", slot = counted(plan, flow, one) }
  elseif operation == "sum" or operation == "avg" then
    column = { type = "numeric", slot = plan:decimals(flow, one) }
  else
    column = plan:operand(flow, one)
  end
  if column.type:find "%]$" then
    plan:report(one.path, "%s is a list, which `%s` cannot take; `join` it into text first", column.name, operation)
  elseif operation == "avg" then
    count = want(aggregates, "count", { type = "bigint", slot = flow:add(core.ones(column.slot)) }, label)
  end
  local aggregation = count and "sum" or operation == "join" and "list" or operation
  local result = {
    name = one.name,
    slot = want(aggregates, aggregation --[[@as lm.Aggregation]], column, label),
  }
  result.type = aggregation == "list" and column.type .. "[]" or column.type
  result.blank = aggregation ~= "list" and column.blank
  return function(groups)
    result.slot = count and groups:add(core.average(result.slot, count, label)) or result.slot
    return operation == "join" and plan:joined(groups, one, result) or result
  end
end

--- A table with no key has its one row even if nothing is read: a row of nulls is added to those read.
---@param flow lm.Flow Its columns are those of the aggregates.
---@return lm.Flow
local function with_empty_row(flow)
  local empty = Flow.of_rows(flow.name, flow.columns, { {} })
  empty.hidden.key = empty:add(keys.step { parts = { { slot = 1, folding = "number" } }, nulls = true })
  flow:narrow { "key" }
  return flow:follow(empty)
end

--- Thins the rows out by the key as it is spelled, and returns its columns after that.
---@param plan lm.DerivePlan
---@param flow lm.Flow
---@param key_columns lm.Column[]
---@param aggregates lm.Aggregates
---@param of_keys integer So many of the first are of those columns. They have nothing to do yet.
---@return lm.TypedSlot[]
local function thin_out(plan, flow, key_columns, aggregates, of_keys)
  local by, by_slot = {}, {}
  for i, column in ipairs(key_columns) do
    by[i] = { slot = column.slot, type = column.type }
    by_slot[column.slot] = by[i]
  end
  group.thin_out(flow, by, { table.unpack(aggregates, of_keys + 1) }, plan.inputs[1].rows // 4)
  for i = 1, of_keys do
    aggregates[i].slot = by_slot[aggregates[i].slot].slot
  end
  return by
end

--- The flow has the hidden `id`, which is the key.
---@param plan lm.DerivePlan
---@param flow lm.Flow The rows, which it reads now.
---@return lm.Flow
return function(plan, flow)
  local declared, aggregates, finishers = plan.declaration.columns or {}, {}, {}
  local key_columns = sources.key_columns(plan, flow)
  for i, column in ipairs(key_columns) do
    finishers[i] = want_key(plan, aggregates, column)
  end
  local of_keys = #aggregates
  for _, one in ipairs(declared) do
    finishers[#finishers + 1] = one.operation ~= "fn" and want_column(plan, flow, aggregates, one) or nil
  end
  if #aggregates == 0 then
    want(aggregates, "count", { type = "bigint", slot = flow:add(steps.constant("bigint", 1)) }, "")
  end
  local order = plan:order(flow)
  local by = aggregates.in_order and key_columns or thin_out(plan, flow, key_columns, aggregates, of_keys)
  local key = sources.key(plan, flow, by)
  group.show(flow, aggregates)
  flow.hidden = { key = key }
  if order[1] then
    order[#order + 1] = { slot = flow:add(keys.number_rows(0)), folding = "rising" }
    flow.hidden = { group = key }
    flow = sort.by_key(flow, flow:add(keys.step { parts = order }), { group = "bytes" })
    flow.hidden.key = flow.hidden.group
  end
  flow = key_columns[1] and flow or with_empty_row(flow)

  local groups = group.combine(flow, aggregates)
  groups.columns, groups.hidden = {}, { id = 1 }
  for i, finish in ipairs(finishers) do
    groups.columns[i] = finish(groups)
  end
  local listed = { table.unpack(groups.columns, 1, #key_columns) }
  for _, one in ipairs(declared) do
    if one.operation == "fn" then
      plan:add(groups, one)
    end
    listed[#listed + 1] = groups:column(one.name)
  end
  groups.columns = listed
  return groups
end
