--- A derived table's rows, from its inputs or from parts of them.
local map = require "lm.manifest.map"
local names = require "lm.names"
local sources = require "lm.derive.sources"

---@class lm.DerivedColumn: lm.Column
---@field was string Its name before `map`.

--- Adds the columns in turn. Those before the first relative one are there for `order` to name.
---@param plan lm.DerivePlan
---@param flow lm.Flow
---@return lm.Flow
local function add_columns(plan, flow)
  local ordered = plan.kind == "ordered" and require "lm.derive.ordered"
  local sorted
  for _, one in ipairs(plan.declaration.columns or {}) do
    if one.operation == "fn" or one.operation == "join" then
      plan:add(sorted or flow, one)
    elseif ordered then
      sorted = sorted or ordered.sort(plan, flow)
      ordered.add(plan, sorted, one)
    end
  end
  return sorted or ordered and ordered.sort(plan, flow) or flow
end

---@param plan lm.DerivePlan
---@param flow lm.Flow
local function keep_mapped(plan, flow)
  local kept, result = {}, { name = "the result", columns = flow.columns }
  local all = map.resolve(plan.declaration.map, result --[[@as lm.StoredTable]], function(message)
    plan:report("map", "%s", message)
  end)
  for i, mapped in ipairs(all) do
    local column = mapped.column --[[@as lm.Column]]
    if plan.declaration.map and names.find(kept, mapped.name) then
      plan:report("map", "two columns are named %s; keep one", mapped.name)
    end
    kept[i] = { name = mapped.name, type = column.type, slot = column.slot, blank = column.blank, was = column.name }
  end
  flow.columns = kept
end

--- The flow has the hidden `id`, and its columns are lm.DerivedColumn.
---@param plan lm.DerivePlan
---@param parts lm.StoredTable[] Each input, or some of its rows.
---@return lm.Flow
return function(plan, parts)
  local flow = sources.append(plan, parts)
  flow = plan.kind == "grouped" and require "lm.derive.grouped"(plan, flow) or add_columns(plan, flow)
  keep_mapped(plan, flow)
  return flow
end
