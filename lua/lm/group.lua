--- One row for each key, in key order. Rows are thinned out by their values as they are read. Only then do
--- they get keys and are sorted, and each group's partial results are combined by the same aggregates.
local Flow = require "lm.flow"
local core = require "lm.core.derive"
local settings = require "lm.settings"
local sort = require "lm.sort"

local group = {}

--- How many chunks' worth of groups a thread holds back, at least and at most.
local FEWEST_CHUNKS, MOST_CHUNKS = 32, 2048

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

--- Points the items of a list at the slots from `first` on.
---@param list { slot: integer }[]
---@param first integer
local function move(list, first)
  for i, one in ipairs(list) do
    one.slot = first + i - 1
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

--- Replaces the rows by partial groups, to which it points `by` and the aggregates. With no `by` there is one
--- group, even of no rows.
---@param flow lm.Flow
---@param by lm.TypedSlot[]
---@param aggregates lm.TypedAggregate[] None is a list.
---@param rows integer About how many there may be.
function group.thin_out(flow, by, aggregates, rows)
  local limit = (not by[1] or group.is_ordered(aggregates)) and 0 or held(rows, 1 + #aggregates)
  local step = flow:own(core.group(by, aggregates, limit))
  flow:step(step)
  local pull = flow:pull()
  move(by, 1)
  move(aggregates, 1 + #by)
  group.show(flow, aggregates)
  flow.hidden, flow.width = {}, #by + #aggregates
  local extra = { not by[1] and Flow.batch_of(flow.columns, { {} }) or nil }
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

--- Reads `flow` now, and gives whole groups: the hidden `key` in the first slot, and then the aggregates.
---@param flow lm.Flow Its columns are the aggregates, and it has the hidden `key`.
---@param aggregates lm.TypedAggregate[]
---@return lm.Flow
function group.combine(flow, aggregates)
  local groups = sort.by_key(flow, flow.hidden.key)
  move(aggregates, groups.columns[1] and groups.columns[1].slot)
  groups:step(core.group({ { slot = groups.hidden.key, type = "bytes" } }, aggregates))
  move(aggregates, 2)
  group.show(groups, aggregates)
  groups.hidden, groups.width = { key = 1 }, 1 + #aggregates
  return groups
end

return group
