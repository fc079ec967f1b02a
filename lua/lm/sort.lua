--- Puts rows in the order of their keys. Rows with one key keep their order, and share a batch.
local Flow = require "lm.flow"
local Sorting = require "lm.spill.sorting"
local budget = require "lm.spill.budget"
local errors = require "lm.errors"
local heaps = require "lm.core.heap"
local names = require "lm.names"
local settings = require "lm.settings"
local steps = require "lm.core.step"

local sort = {}

---@class lm.SortSource
---@field flow lm.Flow
---@field key integer The slot of its keys.
---@field slots integer[] What it brings...
---@field columns integer[] ...and the column that each of those fills.

--- An empty heap for the sources' rows.
---@param types lm.Type[]
---@param sources lm.SortSource[]
---@param echo? integer
---@return lm.Heap
local function heap_for(types, sources, echo)
  local filled = {}
  for i, source in ipairs(sources) do
    filled[i] = source.columns
  end
  return heaps.new(types, filled, echo)
end

--- Reads the sources, and gives `take` each batch with its rows packed.
---@param model lm.Heap
---@param sources lm.SortSource[]
---@param take fun(batch: lm.Batch)
local function read_packed(model, sources, take)
  for i, source in ipairs(sources) do
    source.flow:step(source.flow:own(model:pack(i, source.key, source.slots)))
    for batch in source.flow:batches() do
      take(batch)
    end
  end
end

--- Reads the sources into a heap, now.
---@param types lm.Type[]
---@param sources lm.SortSource[]
---@return lm.Heap
function sort.load(types, sources)
  local heap = heap_for(types, sources)
  read_packed(heap, sources, function(batch)
    heap:adopt(batch)
    if sources[1].flow.bounded then
      budget.check(heap)
    end
  end)
  return heap
end

--- Reads the sources now, and returns a flow of all their rows: the hidden slots `key` and `source`
--- come first, then one slot for each type. It has no columns until the caller names them.
--- Past the memory budget, rows wait in a temporary file.
---@param name string
---@param types lm.Type[]
---@param sources lm.SortSource[]
---@param echo? integer A column of text from which all sources made the end of their keys. It then takes no room.
---@return lm.Flow
function sort.merge(name, types, sources, echo)
  local model <close> = heap_for(types, sources, echo)
  local sorting = Sorting.new(model, settings.chunk_rows * math.min(#sources, 2))
  local flow = Flow.new(name, {}, function()
    return sorting:next()
  end, { "key", "source" })
  flow:own(sorting)
  local read, failure = xpcall(read_packed, errors.traced, model, sources, function(batch)
    sorting:add(batch)
  end)
  if not read then
    flow:close()
    error(failure, 0)
  end
  flow:step(heaps.sorted_rows(), #types)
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

--- Reads `flow` now, and has it go on with its rows in the order of the keys in slot `key`.
---@param flow lm.Flow
---@param key integer
---@param width integer So many of the first slots stay, each in its place.
function sort.in_place(flow, key, width)
  local types, slots = table.move(flow:types(), 1, width, 1, {}), Flow.slots_after(0, width)
  local source = { flow = Flow.new(flow.name, {}, flow:pull()), key = key, slots = slots, columns = slots }
  local sorted = flow:own(sort.merge(flow.name, types, { source }))
  sorted:step(steps.select(Flow.slots_after(2, width)))
  flow:continue(sorted:pull())
  flow.width = width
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

return sort
