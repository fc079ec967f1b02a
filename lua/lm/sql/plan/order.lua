--- What is known of the order in which a plan reads the rows of a SELECT.
local filters = require "lm.core.filter"
local keys = require "lm.core.key"
local relative = require "lm.derive.relative"
local sources = require "lm.sql.plan.sources"
local tables = require "lm.store.tables"

local order = {}

--- Whether SQLite meets a table's rows in their order. It may look up the values of an IN or an OR one by one.
---@param inputs lm.PlanInputs
---@param where? lm.Typed
---@return boolean
function order.is_kept_by(inputs, where)
  for _, input in ipairs(where and inputs:of(where) or {}) do
    if input.if_true then
      return false
    end
  end
  local words = where and where.sql:gsub("'[^']*'", "") or ""
  return not (words:find " OR " or words:gsub("NOT IN", ""):find " IN ")
end

--- Whether a plan reads the rows of an arm in the order that its subqueries give them. A join of tables has none.
---@param plan lm.Plan
---@param arm lm.Arm
---@return boolean
function order.follows_subqueries(plan, arm)
  local from, select = arm.scope.sources, nil
  for _, source in ipairs(from) do
    select = select or source.select
    if from[2] and not source.place then
      return false
    end
  end
  if not select then
    return true
  end
  local inner, values = select.arms[1], plan.inputs.values_of(select)
  local is_plain = not (select.arms[2] or inner.groups or inner.distinct and select.order)
  return is_plain and not plan.inputs:all("window", values)[1] and order.follows_subqueries(plan, inner)
end

--- Whether a table has no nulls in some terms, and is in their order. It is read up to the first row that is not.
---@param plan lm.Plan
---@param stored lm.StoredTable
---@param terms lm.OrderTerm[]
---@return boolean
function order.is_stored(plan, stored, terms)
  local columns, parts, faults = {}, {}, {}
  for i, term in ipairs(terms) do
    columns[i] = sources.stored_column(plan, stored, term.value)
    if not columns[i] then
      return false
    end
  end
  local flow <close> = tables.read(plan.session, stored, { columns = columns, bundled = true })
  for i, column in ipairs(flow.columns) do
    parts[i] = { slot = column.slot, folding = terms[i].direction:find "DESC" and "falling" or "rising" }
    faults[i] = { slot = column.slot, operator = "=", type = "text", or_next = true }
  end
  local key, starts = flow:add(keys.step { parts = parts }), relative.starts(flow, {}, {})
  local before = relative.summary(flow, { summary = "last", starts = starts, slot = key, to = -1, label = "sql" })
  faults[#faults + 1] =
    { slot = flow:add(filters.comparison(before, ">", key)), operator = "=", type = "boolean", value = true }
  flow:step(filters.new(faults))
  return flow:is_empty()
end

return order
