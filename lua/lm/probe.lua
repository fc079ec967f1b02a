--- Reads a few columns of a table first, to learn which chunks are worth reading for the others.
--- A probe is a flow of the table's rows, read as `probe.selection` says, and then filtered.
local segments = require "lm.store.segments"
local settings = require "lm.settings"

local probe = {}

--- For a filter, a probe pays if it spares this many columns.
probe.WORTH = 3

--- For an order, it pays if there are this many chunks for each row that is wanted...
local CHUNKS_A_ROW = 8
--- ...unless this many in a row are led by the same value.
local MOST_TIES = 32

---@param columns? lm.StoredColumn[]
---@return lm.Selection
function probe.selection(columns)
  return { columns = columns, bundled = true, named = true }
end

--- Leaves one row for each chunk: its name, and then the aggregates.
---@param flow lm.Flow
---@param aggregates lm.Aggregate[]
local function by_chunk(flow, aggregates)
  flow:step(require("lm.core.derive").group({ { slot = flow.hidden.chunk, type = "bytes" } }, aggregates))
end

---@param session lm.Session
---@param stored lm.StoredTable
---@param next_names fun(): string[]?
---@return fun(): lm.Chunk?
local function chunks_named(session, stored, next_names)
  local names, at, last = {}, 1, nil ---@type string[]?, integer, string?
  return function()
    while names and (names[at] or last) == last do
      if names[at] then -- A chunk's rows were cut into several batches.
        at = at + 1
      else
        names, at = next_names(), 1
      end
    end
    last = names and names[at]
    return last and segments.chunk_at(session, stored.segment, last)
  end
end

---@param session lm.Session
---@param stored lm.StoredTable
---@param names string[] In any order.
---@return fun(): lm.Chunk?
local function chunks_listed(session, stored, names)
  table.sort(names, require("lm.core.heap").precedes)
  local lists = { names }
  return chunks_named(session, stored, function()
    return table.remove(lists)
  end)
end

--- Gives the chunks of which a probe leaves any row. The caller closes the probe.
---@param session lm.Session
---@param stored lm.StoredTable
---@param flow lm.Flow
---@return fun(): lm.Chunk?
function probe.meeting(session, stored, flow)
  by_chunk(flow, {})
  local next_batch = flow:batches()
  return chunks_named(session, stored, function()
    local batch = next_batch()
    return batch and batch:values(1)
  end)
end

--- The same from the chunk of the probe's row `offset` + 1, and how many rows that meet it are to be skipped still.
---@param session lm.Session
---@param stored lm.StoredTable
---@param flow lm.Flow
---@param offset integer
---@return fun(): lm.Chunk?
---@return integer offset
function probe.meeting_from(session, stored, flow, offset)
  local ones = flow:add((require("lm.core.step").constant("bigint", 1)))
  by_chunk(flow, { { aggregation = "count", slot = ones, label = flow.name } })
  local next_batch, names, chunk, rest = flow:batches(), {}, nil, offset
  for batch in next_batch do
    for row = 1, batch:size() do
      if rest >= 0 and batch:get(1, row) ~= chunk then
        chunk, offset = batch:get(1, row), rest
      end
      rest = rest - batch:get(2, row)
      names[#names + 1] = rest < 0 and batch:get(1, row) or nil
    end
    if rest < 0 then
      break
    end
  end
  local lists = { names }
  local function next_names()
    local batch = rest < 0 and not lists[1] and next_batch() or nil
    return table.remove(lists) or batch and batch:values(1)
  end
  return chunks_named(session, stored, next_names), offset
end

--- Whether `probe.leading` is worth trying for so many rows.
---@param stored lm.StoredTable
---@param wanted? integer
---@return boolean
function probe.can_lead(stored, wanted)
  local most = stored.segment and math.min(stored.rows // settings.chunk_rows // CHUNKS_A_ROW, 1024) or -1
  return wanted ~= nil and math.max(wanted, 1) <= most
end

--- Has a probe start where the first rows are likeliest to be, and pass over chunks that lie behind its leaders.
---@param bundles lm.Bundles
---@param screen lm.Step
---@param first lm.OrderPart
local function follow(bundles, screen, first)
  local known, falling = nil, first.folding == "falling"
  if falling then
    bundles:reverse()
  end
  function bundles.ahead()
    local key, value, type = require("lm.core.filter").last(screen)
    if key == known then
      return nil
    end
    known = key
    local ahead = { slot = first.slot, operator = falling and ">=" or "<=", type = type, value = value }
    local null = first.nulls_first and { slot = first.slot, operator = "=", type = type } or nil
    ahead.or_next = first.nulls_first
    return value == nil and { null } or { ahead, null }
  end
end

--- Reads a probe now, and gives the chunks that may hold its first rows in an order; or nil if too many tie.
---@param session lm.Session
---@param stored lm.StoredTable
---@param flow lm.Flow
---@param first lm.OrderPart The order's first part.
---@param wanted integer
---@return (fun(): lm.Chunk?)?
function probe.leading(session, stored, flow, first, wanted)
  local key, screen = require "lm.leaders"(flow, { first }, wanted)
  by_chunk(flow, { { aggregation = "min", slot = key, label = flow.name } })
  if flow.bundles then
    follow(flow.bundles, screen --[[@as lm.Step]], first)
  end
  local _flow <close>, met, bests, ties = flow, {}, {}, 0
  for batch in (flow:batches()) do
    for row = 1, batch:size() do
      met[#met + 1], bests[#bests + 1] = batch:get(1, row), batch:get(2, row)
      ties = bests[#bests] == bests[#bests - 1] and ties + 1 or 0
      if ties == MOST_TIES then
        return nil
      end
    end
  end
  local last, names = require("lm.core.filter").last(screen --[[@as lm.Step]]), {}
  local precedes = require("lm.core.heap").precedes
  for i, name in ipairs(met) do
    names[#names + 1] = not (last and precedes(last, bests[i])) and name or nil
  end
  return chunks_listed(session, stored, names)
end

--- Gives the chunks that hold the least or the greatest values of some columns of numbers; or nil for many or none.
---@param session lm.Session
---@param stored lm.StoredTable
---@param wanted { column: lm.StoredColumn, extreme: "min"|"max" }[]
---@return (fun(): lm.Chunk?)?
function probe.extremes(session, stored, wanted)
  local names, positions = {}, require("lm.store.tables").positions(stored)
  for _, one in ipairs(wanted) do
    local found = require("lm.store.outlines").extremes(session, stored.segment, positions[one.column], one.extreme)
    if not (found[1] and probe.can_lead(stored, #found)) then
      return nil
    end
    for _, chunk in ipairs(found) do
      names[#names + 1] = chunk.first
    end
  end
  return chunks_listed(session, stored, names)
end

return probe
