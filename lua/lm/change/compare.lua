--- Finds the rows in which a table differs from what it was before its last update.
local Flow = require "lm.flow"
local change = require "lm.core.change"
local filters = require "lm.core.filter"
local keys = require "lm.core.key"
local names = require "lm.names"
local sort = require "lm.sort"
local steps = require "lm.core.step"
local subset = require "lm.change.subset"
local tables = require "lm.store.tables"

local compare = {}

--- The rows that the history has, as they were. With only a log, those are the rows that changed.
---@param session lm.Session
---@param kept lm.History
---@return lm.Flow
local function old_rows(session, kept)
  if not kept.log then
    return tables.read(session, kept.whole, { hidden = { "id" } })
  end
  local both = tables.read(session, kept.log, { hidden = { "row", "absent" } })
  both:narrow { "row", "absent" }
  if kept.whole then
    local rest = tables.read(session, kept.whole, { hidden = { "id" } })
    rest.hidden.absent = rest:add(steps.constant("boolean", false))
    rest:narrow { "id", "absent" }
    both:follow(rest)
  end
  local flow = sort.by_key(both, both.hidden.row, { absent = "boolean" })
  flow:step(change.one_a_key())
  flow:step(filters.new { { slot = flow.hidden.absent, operator = "=", type = "boolean", value = false } })
  flow.hidden.id = flow.hidden.key
  return flow
end

--- Every column of either state. One whose type differs is compared as it prints.
---@param old lm.StoredTable
---@param new lm.StoredTable
---@return lm.StoredColumn[]
local function all_columns(old, new)
  local columns = {}
  for _, stored in ipairs { new, old } do
    for _, column in ipairs(stored.columns) do
      local known = names.find(columns, column.name)
      if known and known.name == column.name then
        known.type = known.type == column.type and known.type or "text"
      else
        columns[#columns + 1] = { name = column.name, type = column.type }
      end
    end
  end
  return columns
end

--- Adds what tells which old row a new one replaces: null for a row that nothing identifies.
--- The only row of a grouped table needs no key.
---@param flow lm.Flow
---@param stored lm.StoredTable
---@param by_id boolean Whether a row's id has outlasted the update.
---@return integer slot
local function add_identity(flow, stored, by_id)
  local parts, is_total = {}, stored.null_keys and stored.rows == 1
  for i, part in ipairs(tables.identity(stored)) do
    parts[i] = { slot = flow:column(part.column).slot, folding = part.folding, loose = part.loose }
  end
  return parts[1] and flow:add(keys.step { parts = parts, zone = stored.zone, nulls = stored.null_keys })
    or by_id and flow.hidden.id
    or flow:add(steps.constant("bytes", is_total and "1" or nil))
end

--- The rows that only one state has, in the order of their ids, with hidden `state` and `identity`.
---@param session lm.Session
---@param stored lm.StoredTable
---@param kept lm.History
---@param columns lm.StoredColumn[]
---@return lm.Flow
local function unpaired(session, stored, kept, columns)
  local ids
  if not kept.whole then
    local log = tables.read(session, kept.log, { columns = {}, hidden = { "row" } })
    ids = subset.values(log, log.hidden.row)
  end
  local types, filled, sources = { "bytes" }, { 1 }, {}
  for i, column in ipairs(columns) do
    types[1 + i], filled[1 + i] = column.type, 1 + i
  end
  types[#types + 1], filled[#types + 1] = "bytes", #types + 1
  for i, flow in ipairs { old_rows(session, kept), tables.read(session, stored, { hidden = { "id" }, ids = ids }) } do
    flow:conform(columns)
    local slots = Flow.slots(flow.columns)
    local hash = flow:add(change.hash(slots))
    table.insert(slots, 1, add_identity(flow, stored, ids ~= nil))
    table.insert(slots, flow.hidden.id)
    local key = flow:add(keys.step { parts = { { slot = hash, folding = "rising" } } })
    sources[i] = { flow = flow, key = key, slots = slots, columns = filled }
  end

  local hashed = sort.merge(stored.name, types, sources)
  hashed:step(change.cancel(#types - 1))
  for i, column in ipairs(columns) do
    hashed.columns[i] = { name = column.name, type = column.type, slot = 3 + i }
  end
  hashed.hidden.state, hashed.hidden.identity = hashed.hidden.source, 3
  return sort.by_key(hashed, 2 + #types, { state = "bigint", identity = "bytes" })
end

--- The same for a table that was empty.
---@param session lm.Session
---@param stored lm.StoredTable
---@param columns lm.StoredColumn[]
---@return lm.Flow
local function all_new(session, stored, columns)
  local flow = tables.read(session, stored, {})
  flow:conform(columns)
  flow.hidden = { state = flow:add(steps.constant("bigint", 2)), identity = add_identity(flow, stored, false) }
  return flow
end

--- The rows that only one state has, with hidden `state` (1 old, 2 new) and `key`. Those with one
--- key share a batch, in the table's order; rows that nothing identifies have a key each.
---@param session lm.Session
---@param stored lm.StoredTable
---@param kept lm.History
---@return lm.Flow
function compare.run(session, stored, kept)
  local columns = all_columns(assert(kept.whole or kept.log), stored)
  local was_empty = not kept.log and kept.whole.rows == 0
  local flow = was_empty and all_new(session, stored, columns) or unpaired(session, stored, kept, columns)
  local own, identity = flow:add(keys.number_rows(0)), { slot = flow.hidden.identity, folding = "number" }
  local key = flow:add(keys.step { parts = { identity }, id = own, source = 1 })
  return sort.by_key(flow, key, { state = "bigint" })
end

return compare
