--- Puts rows in the order of their partitions and then of `order`, and adds values relative to it.
local Plan = require "lm.derive.plan"
local core = require "lm.core.derive"
local keys = require "lm.core.key"
local relative = require "lm.derive.relative"
local sort = require "lm.sort"
local sources = require "lm.derive.sources"
local steps = require "lm.core.step"

local ordered = {}

--- Adds the cell of the row before, or the sum of those so far.
---@param flow lm.Flow
---@param relation "previous"|"running"
---@param slot integer
---@param label string
---@return integer slot
local function add_relative(flow, relation, slot, label)
  local frame = { summary = "last", starts = flow.hidden.starts, slot = slot, label = label, to = -1 }
  if relation == "running" then
    frame.summary, frame.to = "sum", 0
  end
  return relative.summary(flow, frame)
end

--- Reads `flow` now. The result has the hidden `partition` and `tie`, keys which start each row's `id`,
--- and `starts`.
---@param plan lm.DerivePlan
---@param flow lm.Flow
---@return lm.Flow
function ordered.sort(plan, flow)
  local hidden, order = flow.hidden, plan:order(flow)
  -- With a null as its last part, no key is the start of another.
  order[#order + 1] = { slot = flow:add(steps.constant("text", nil)), folding = "rising" }
  local columns = sources.key_columns(plan, flow)
  local partition = sources.key(plan, flow, columns)
  hidden.partition, hidden.tie = partition, flow:add(keys.step { parts = order })
  local id = flow:add(steps.concat({ hidden.partition, hidden.tie, hidden.id }, "bytes", ""))

  local sorted = sort.by_key(flow, id, { partition = "bytes", tie = "bytes" })
  sorted.hidden.id = sorted.hidden.key
  sorted.hidden.starts = relative.starts(sorted, { sorted.hidden.partition }, { sorted.hidden.tie })
  for i, column in ipairs(flow.columns) do
    sorted.columns[i].blank = column.blank
  end
  for _, column in ipairs(plan.declaration.fold and {} or columns) do
    if column.type == "text" and not column.blank then
      local slot, label = sorted:column(column.name).slot, plan:label("one " .. column.name)
      sorted:step(core.one_spelling(add_relative(sorted, "previous", slot, label), slot, label))
    end
  end
  return sorted
end

--- Adds a `rank`, `previous` or `running` column to sorted rows.
---@param plan lm.DerivePlan
---@param flow lm.Flow
---@param one lm.Derivation
function ordered.add(plan, flow, one)
  if one.operation == "rank" then
    local slot = relative.rank(flow, flow.hidden.starts, "rank")
    return Plan.put(flow, one.name, { name = one.name, type = "bigint", slot = slot })
  end
  local relation = one.operation --[[@as "previous"|"running"]]
  local from = relation == "running" and { type = "numeric", slot = plan:decimals(flow, one) }
    or plan:operand(flow, one)
  local slot = add_relative(flow, relation, from.slot, plan:label(one.path))
  Plan.put(flow, one.name, { name = one.name, type = from.type, slot = slot, blank = from.blank })
end

return ordered
