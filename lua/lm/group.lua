--- One row for each key, in key order. Rows are thinned out as they are read, then sorted, and then each
--- group's partial results are combined by the same aggregates.
local Flow = require "lm.flow"
local core = require "lm.core.derive"
local settings = require "lm.settings"
local sort = require "lm.sort"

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
  local fewest, paying = FEWEST_CHUNKS * settings.chunk_rows, math.min(rows // 16, MOST_CHUNKS * settings.chunk_rows)
  if paying <= fewest then
    return fewest
  end
  local room = require("lm.spill.budget").for_rows() // 4 // require("lm.core.step").threads()
  return math.max(fewest, math.min(paying, room // (HELD_BYTES * width)))
end

--- Reads `flow` now. Its result has the key in the first slot, and then the aggregates, which it points there.
---@param flow lm.Flow
---@param key integer
---@param aggregates lm.TypedAggregate[] None is a list.
---@param rows integer About how many there may be.
---@param always? string The key of all rows, which has its group even with none.
---@return lm.Flow
return function(flow, key, aggregates, rows, always)
  local step = flow:own(core.group(key, aggregates, always and 0 or held(rows, 1 + #aggregates)))
  flow:step(step)
  local pull, columns = flow:pull(), { { name = "key", type = "bytes", slot = 1 } }
  for i, aggregate in ipairs(aggregates) do
    columns[1 + i] = { name = tostring(i), type = aggregate.type, slot = 1 + i }
  end
  local extra = { always and Flow.batch_of(columns, { { key = always } }) }
  flow:continue(function()
    for batch in pull do
      if batch:size() > 0 then
        return batch
      end
      batch:close()
    end
    return core.rest(step) or table.remove(extra)
  end)
  flow.columns, flow.width = { table.unpack(columns, 2) }, #columns
  local groups = sort.by_key(flow, 1)
  for i, aggregate in ipairs(aggregates) do
    aggregate.slot = groups.columns[i].slot
  end
  groups:step(core.group(groups.hidden.key, aggregates, 0))
  groups.columns, groups.hidden, groups.width = flow.columns, { key = 1 }, #columns
  for i, aggregate in ipairs(aggregates) do
    aggregate.slot = 1 + i
  end
  return groups
end
