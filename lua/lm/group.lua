--- One row for each key, in key order. Rows are thinned out as they are read, then sorted, and then each
--- group's partial results are combined by the same aggregates.
local Flow = require "lm.flow"
local core = require "lm.core.derive"
local settings = require "lm.settings"
local sort = require "lm.sort"

local group = {}

--- How many chunks' worth of groups a thread holds back, at least and at most.
local FEWEST_CHUNKS, MOST_CHUNKS = 32, 512

--- About what a thread holds for each key and each aggregate.
local HELD_BYTES = 64

---@class lm.TypedAggregate: lm.Aggregate
---@field type lm.Type

--- Holding groups back pays while each meets many rows, and costs memory.
---@param rows integer
---@param width integer
---@return integer
local function held(rows, width)
  local fewest, paying = FEWEST_CHUNKS * settings.chunk_rows, math.min(rows // 4, MOST_CHUNKS * settings.chunk_rows)
  if paying <= fewest then
    return fewest
  end
  local room = require("lm.spill.budget").for_rows() // 4 // require("lm.core.step").threads()
  return math.max(fewest, math.min(paying, room // (HELD_BYTES * width)))
end

--- Points the aggregates at the slots from `first` on.
---@param aggregates lm.TypedAggregate[]
---@param first integer
local function move(aggregates, first)
  for i, aggregate in ipairs(aggregates) do
    aggregate.slot = first + i - 1
  end
end

--- Makes the aggregates the columns of `flow`.
---@param flow lm.Flow
---@param aggregates lm.TypedAggregate[]
function group.show(flow, aggregates)
  flow.columns = {}
  for i, aggregate in ipairs(aggregates) do
    flow.columns[i] = { name = tostring(i), type = aggregate.type, slot = aggregate.slot }
  end
end

--- Whether some aggregate depends on the order of its rows, which groups that are held back would lose.
---@param aggregates lm.TypedAggregate[]
---@return boolean
function group.is_ordered(aggregates)
  for _, aggregate in ipairs(aggregates) do
    if aggregate.aggregation == "join" then
      return true
    end
  end
  return false
end

--- Replaces the rows by partial groups: the hidden `key` in the first slot, and then the aggregates.
---@param flow lm.Flow
---@param key integer
---@param aggregates lm.TypedAggregate[] None is a list.
---@param rows integer About how many there may be.
---@param always? string The key of all rows, which has its group even with none.
function group.thin_out(flow, key, aggregates, rows, always)
  local limit = (always or group.is_ordered(aggregates)) and 0 or held(rows, 1 + #aggregates)
  local step = flow:own(core.group(key, aggregates, limit))
  flow:step(step)
  local pull = flow:pull()
  move(aggregates, 2)
  group.show(flow, aggregates)
  flow.hidden, flow.width = { key = 1 }, 1 + #aggregates
  local slots = { { name = "key", type = "bytes" }, table.unpack(flow.columns) }
  local extra = { always and Flow.batch_of(slots, { { key = always } }) }
  flow:continue(function()
    for batch in pull do
      if batch:size() > 0 then
        return batch
      end
      batch:close()
    end
    return core.rest(step) or table.remove(extra)
  end)
end

--- Reads `flow` now, and gives whole groups, with the slots that `thin_out` gives.
---@param flow lm.Flow Its columns are the aggregates, and it has the hidden `key`.
---@param aggregates lm.TypedAggregate[]
---@return lm.Flow
function group.combine(flow, aggregates)
  local groups = sort.by_key(flow, flow.hidden.key)
  move(aggregates, groups.columns[1] and groups.columns[1].slot)
  groups:step(core.group(groups.hidden.key, aggregates, 0))
  move(aggregates, 2)
  group.show(groups, aggregates)
  groups.hidden, groups.width = { key = 1 }, 1 + #aggregates
  return groups
end

--- Both, one after the other.
---@param flow lm.Flow
---@param key integer
---@param aggregates lm.TypedAggregate[]
---@param rows integer
---@param always? string
---@return lm.Flow
function group.by_key(flow, key, aggregates, rows, always)
  group.thin_out(flow, key, aggregates, rows, always)
  return group.combine(flow, aggregates)
end

return group
