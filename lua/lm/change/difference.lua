--- Finds what little differs between a table that was computed whole and the one that it replaced, so
--- that what reads it can still be updated row by row.
local change = require "lm.core.change"
local fingerprint = require "lm.manifest.fingerprint"
local patch = require "lm.change.patch"
local sort = require "lm.sort"
local subset = require "lm.change.subset"
local tables = require "lm.store.tables"

--- Tells apart tables that differ in more than their rows.
---@param stored lm.StoredTable
---@return string
local function shape_of(stored)
  return (fingerprint(tables.like(stored)))
end

--- The ids of the rows that only one table has, or that differ. Nil if they are many.
---@param session lm.Session
---@param old lm.StoredTable
---@param new lm.StoredTable
---@return string[]?
local function differing_ids(session, old, new)
  local sample <close> = tables.read_whole(session, old.rows > 0 and old or new)
  local types, slots, sources, ids = sample:types(), {}, {}, {}
  for slot in ipairs(types) do
    slots[slot] = slot
  end
  for i, stored in ipairs { old, new } do
    sources[i] = { flow = tables.read_whole(session, stored), key = 1, slots = slots, columns = slots }
  end
  local flow = sort.merge(new.name, types, sources)
  flow:step(change.cancel(#types))
  for batch in flow:batches() do
    table.move(batch:values(flow.hidden.key), 1, batch:size(), #ids + 1, ids)
    if #ids > 2 * tables.few(new) then
      return nil
    end
  end
  return ids
end

---@param session lm.Session
---@param old lm.StoredTable
---@param new lm.StoredTable
---@return lm.Delta|false delta False if the table has changed wholly.
return function(session, old, new)
  local ids = shape_of(old) == shape_of(new) and differing_ids(session, old, new)
  if not ids then
    return false
  end
  return patch.between(tables.like(new, subset.fetch(session, old, ids).batch), subset.fetch(session, new, ids))
end
