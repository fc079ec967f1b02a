--- Keeps what a table was before its last update, at no cost to that update: the table that it
--- replaced, or a log of the rows that it changed. A transaction counts as one update.
local Flow = require "lm.flow"
local segments = require "lm.store.segments"
local tables = require "lm.store.tables"

local history = {}

---@class lm.History
---@field transaction string The one that made it.
---@field whole? lm.StoredTable The table as it was when it was replaced.
---@field log? lm.StoredTable Rows as they were before that, with hidden `row` (the id) and `absent`.
---@field batches integer How many numbers the log's ids have used.

--- The node's history, started anew unless it is this transaction's.
---@param session lm.Session
---@param state lm.State
---@param transaction string
---@return lm.History
function history.begin(session, state, transaction)
  local old = state.history
  if not (old and old.transaction == transaction) then
    segments.drop(session, old and old.whole and old.whole.segment)
    segments.drop(session, old and old.log and old.log.segment)
    state.history = { transaction = transaction, batches = 0 }
  end
  return state.history
end

--- Notes that the node's table is about to be replaced. Its rows stay readable meanwhile.
---@param kept lm.History
---@param replaced lm.StoredTable
---@return boolean keeps Whether the history now owns its segment.
function history.replace(kept, replaced)
  kept.whole = kept.whole or replaced
  return kept.whole == replaced
end

--- Notes a patch to the node's table.
---@param session lm.Session
---@param kept lm.History
---@param stored lm.StoredTable
---@param delta lm.Delta
function history.patch(session, kept, stored, delta)
  if kept.whole or delta.size == 0 then
    return
  end
  if not kept.log then
    kept.log = tables.like(stored)
    kept.log.hidden = table.move({ "absent", "row" }, 1, 2, #stored.hidden + 1, { table.unpack(stored.hidden) })
  end
  local width, number_rows = select(2, delta.undo:size()), require("lm.core.key").number_rows(kept.batches)
  local flow, slots = Flow.new(stored.name, {}, tables.slices(delta.undo)), {}
  flow:step(number_rows)
  for slot = 1, width + 1 do
    slots[slot] = slot
  end
  slots[1], slots[width + 1] = width + 1, 1
  kept.log.segment = kept.log.segment or segments.new(session, stored.name)
  kept.log.rows = kept.log.rows + segments.append(session, kept.log.segment, flow, slots)
  kept.batches = kept.batches + number_rows:counts()
end

return history
