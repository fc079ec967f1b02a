--- Puts rows in the order of their keys. Rows with one key keep their order, and share a batch.
local Flow = require "lm.flow"
local batches = require "lm.core.batch"
local heaps = require "lm.core.heap"
local keys = require "lm.core.key"
local names = require "lm.names"
local settings = require "lm.settings"
local steps = require "lm.core.step"

local sort = {}

---@class lm.SortSource
---@field flow lm.Flow
---@field key integer The slot of its keys.
---@field slots integer[] What it brings...
---@field columns integer[] ...and the column that each of those fills.

--- Reads the sources into a heap, now.
---@param types lm.Type[]
---@param sources lm.SortSource[]
---@return lm.Heap
function sort.load(types, sources)
  local filled = {}
  for i, source in ipairs(sources) do
    filled[i] = source.columns
  end
  local heap = heaps.new(types, filled)
  for i, source in ipairs(sources) do
    source.flow:step(source.flow:own(heap:pack(i, source.key, source.slots)))
    for batch in source.flow:batches() do
      heap:add(batch)
    end
  end
  return heap
end

--- Reads the sources now, and returns a flow of all their rows: the hidden slots `key` and `source`
--- come first, then one slot for each type. It has no columns until the caller names them.
---@param name string
---@param types lm.Type[]
---@param sources lm.SortSource[]
---@return lm.Flow
function sort.merge(name, types, sources)
  local heap <close> = sort.load(types, sources)
  local step, left = heap:sort(settings.chunk_rows * math.min(#sources, 2), settings.chunk_bytes)
  local flow = Flow.new(name, {}, function()
    left = left - 1
    return left >= 0 and batches.new(0) or nil
  end, { "key", "source" })
  flow:step(flow:own(step), #types)
  return flow
end

--- The rows of `flow` in the order of the keys in slot `key`, with its columns and hidden slots,
--- and the hidden slot `key`. It reads `flow` now.
---@param flow lm.Flow
---@param key integer
---@param hidden? table<string, lm.Type> The hidden slots to keep.
---@return lm.Flow
function sort.by_key(flow, key, hidden)
  local source, types = { flow = flow, key = key, slots = {}, columns = {} }, {}
  local function carry(slot, type)
    types[#types + 1] = type
    source.slots[#types], source.columns[#types] = slot, #types
    return 2 + #types
  end
  local columns, roles = {}, {}
  for i, column in ipairs(flow.columns) do
    columns[i] = { name = column.name, type = column.type, slot = carry(column.slot, column.type) }
  end
  for _, role in ipairs(names.sorted(hidden or {})) do
    roles[role] = carry(flow.hidden[role], hidden and hidden[role])
  end
  local sorted = sort.merge(flow.name, types, { source })
  roles.key = sorted.hidden.key
  sorted.columns, sorted.hidden, sorted.zone = columns, roles, flow.zone
  return sorted
end

--- The key parts for an order such as `{ "city", "-amount" }`.
---@param flow lm.Flow
---@param order string[]
---@param where string
---@return lm.KeyPart[]
function sort.parts(flow, order, where)
  local parts = {}
  for i, name in ipairs(order) do
    local falling = name:find "^%-" and not names.find(flow.columns, name)
    local column = flow:column(falling and name:sub(2) or name, where)
    local slot = column.type:find "%]$" and flow:add(steps.cast(column.slot, "text")) or column.slot
    parts[i] = { slot = slot, folding = falling and "falling" or "rising" }
  end
  return parts
end

--- The rows of `flow` ordered by columns, each by its type, with nulls last and ties as they were.
---@param flow lm.Flow
---@param order string[]
---@param where string
---@return lm.Flow
function sort.by_columns(flow, order, where)
  local parts = sort.parts(flow, order, where)
  -- Unique keys keep the batches small when many rows tie.
  parts[#parts + 1] = { slot = flow:add(keys.number_rows(0)), folding = "rising" }
  return sort.by_key(flow, flow:add(keys.step { parts = parts }))
end

return sort
