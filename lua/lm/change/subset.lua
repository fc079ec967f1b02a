--- A few rows of a table, held in memory as a table of their own. What computes a node from whole
--- tables computes part of it from these.
local change = require "lm.core.change"
local steps = require "lm.core.step"
local tables = require "lm.store.tables"

local subset = {}

--- The rows of `flow`, which has the columns and hidden slots of `stored`, in the order of their ids.
---@param stored lm.StoredTable
---@param flow lm.Flow
---@return lm.StoredTable
function subset.of(stored, flow)
  local parts = {}
  flow:step(steps.select(tables.slots(stored, flow)))
  for batch in flow:batches() do
    parts[#parts + 1] = batch:size() > 0 and change.collect { batch } or nil
  end
  local whole = change.order(change.collect(parts))
  for _, part in ipairs(parts) do
    part:close()
  end
  return tables.like(stored, whole)
end

--- The rows that have these ids, or with `prefixes` ids that start so.
---@param session lm.Session
---@param stored lm.StoredTable
---@param ids string[]
---@param prefixes? boolean
---@return lm.StoredTable
function subset.fetch(session, stored, ids, prefixes)
  return subset.of(stored, tables.read_whole(session, stored, { ids = ids, prefixes = prefixes }))
end

--- The same, taking from a change's new rows those that it has just written.
---@param session lm.Session
---@param stored lm.StoredTable
---@param ids string[]
---@param delta? lm.Delta All its new rows are included.
---@return lm.StoredTable
function subset.fetch_with(session, stored, ids, delta)
  if not delta then
    return subset.fetch(session, stored, ids)
  end
  local others = {}
  for _, id in ipairs(ids) do
    others[#others + 1] = not delta.ids[id] and id or nil
  end
  return tables.like(stored, change.patch(subset.fetch(session, stored, others).batch, delta.patch))
end

--- Adds the values in a slot of `flow` to a list, leaving out nulls.
---@param flow lm.Flow
---@param slot integer
---@param list? any[]
---@return any[] list
function subset.values(flow, slot, list)
  list = list or {}
  for batch in flow:batches() do
    local values = batch:values(slot)
    for row = 1, batch:size() do
      list[#list + 1] = values[row]
    end
  end
  return list
end

return subset
