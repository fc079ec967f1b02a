--- Puts rows in the order of their partitions and then of `order`, and adds values relative to it.
local Plan = require "lm.derive.plan"
local core = require "lm.core.derive"
local keys = require "lm.core.key"
local sort = require "lm.sort"
local sources = require "lm.derive.sources"
local steps = require "lm.core.step"

local ordered = {}

---@param flow lm.Flow
---@param relation string
---@param slot integer
---@param label string
---@return integer slot
local function add_relative(flow, relation, slot, label)
  local step = flow:own(core.relative(relation, flow.hidden.partition, slot, label))
  return flow:each(function(batch)
    batch:run(step)
  end, 1)
end

--- Reads `flow` now. The result has the hidden `partition` and `tie`, keys which start each row's `id`.
---@param plan lm.DerivePlan
---@param flow lm.Flow
---@return lm.Flow
function ordered.sort(plan, flow)
  local hidden, order = flow.hidden, plan:order(flow)
  -- With a null as its last part, no key is the start of another.
  order[#order + 1] = { slot = flow:add(steps.constant("text", nil)), folding = "rising" }
  local partition, columns = sources.key(plan, flow)
  hidden.partition, hidden.tie = partition, flow:add(keys.step { parts = order })
  local id = flow:add(steps.concat({ hidden.partition, hidden.tie, hidden.id }, "bytes", ""))

  local sorted = sort.by_key(flow, id, { partition = "bytes", tie = "bytes" })
  sorted.hidden.id = sorted.hidden.key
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
  local relation = one.operation --[[@as string]]
  local from = relation == "rank" and { type = "bigint", slot = flow.hidden.tie }
    or relation == "running" and { type = "numeric", slot = plan:decimals(flow, one) }
    or plan:operand(flow, one)
  local slot = add_relative(flow, relation, from.slot, plan:label(one.path))
  Plan.put(flow, one.name, { name = one.name, type = from.type, slot = slot, blank = from.blank })
end

return ordered
