--- What runs set aside or emptied. Rejects travel as batches, and are stored as chunks.
local Flow = require "lm.flow"
local checksums = require "lm.store.checksums"
local errors = require "lm.errors"
local settings = require "lm.settings"
local steps = require "lm.core.step"

local rejects = {}

---@class lm.Reject
---@field file? string
---@field line? integer
---@field action "rejected"|"emptied"
---@field column? string
---@field value? string
---@field reason string
---@field raw? string

local COLUMNS = {}
for slot, name in ipairs { "file", "line", "action", "column", "value", "reason", "raw" } do
  COLUMNS[slot] = { name = name, type = name == "line" and "bigint" or "bytes", slot = slot }
end
local FILE, LINE, ACTION = table.unpack(COLUMNS)

---@param list lm.Reject[]
---@return lm.Batch
function rejects.batch(list)
  local batch = Flow.batch_of(COLUMNS, list)
  if batch:take_faults(true) then
    errors.raise(400, "a bad row is longer than 64 MiB, and so too long to be kept as a reject; mend it in its source")
  end
  return batch
end

--- A batch's rejects, with what is not UTF-8 in them spelled out.
---@param batch lm.Batch
---@param columns? lm.Column[] Where it has them, if not in its first slots.
---@return lm.Reject[]
function rejects.list(batch, columns)
  local list = batch:records(columns or COLUMNS)
  for _, reject in ipairs(list) do
    for name, value in pairs(reject) do
      reject[name] = type(value) == "string" and errors.escaped(value) or value
    end
  end
  return list
end

--- How many of a batch's rejects are emptied cells.
---@param batch lm.Batch
---@return integer
function rejects.emptied(batch)
  local count = 0
  for _, action in ipairs(batch:values(ACTION.slot)) do
    count = count + (action == "emptied" and 1 or 0)
  end
  return count
end

---@param session lm.Session
---@param place string
---@param batch lm.Batch
function rejects.add(session, place, batch)
  local first = 1
  while first <= batch:size() do
    -- Each bad cell repeats its row, so rejects can be many times as large as the rows that they came from.
    local count = require("lm.core.reject").fitting(batch, first, settings.chunk_bytes // 4)
    local chunk <close> = batch:copy()
    chunk:slice(first, count)
    session.database:run("INSERT INTO rejects VALUES (NULL, ?, ?)", place, chunk:run(steps.encode()))
    first = first + count
  end
end

---@param session lm.Session
---@param place string
function rejects.clear(session, place)
  session.database:run("DELETE FROM rejects WHERE place = ?", place)
end

--- A table's rejects, by file and line.
---@param session lm.Session
---@param place string
---@return lm.Flow
function rejects.read(session, place)
  local database, done = session.database, 0
  checksums.verify(database, "rejects", place)
  local chunks = database:run("SELECT id FROM rejects WHERE place = ? ORDER BY id", place)
  local flow = Flow.new("rejects", COLUMNS, function()
    done = done + 1
    local chunk = chunks[done] and checksums.row(database, "rejects", "data", chunks[done].id)
    return chunk and require("lm.core.batch").of_bytes(chunk.data)
  end)
  flow:step(steps.decode())
  local order = {}
  for i, column in ipairs { FILE, LINE } do
    order[i] = { slot = column.slot, folding = "rising", nulls_first = true }
  end
  return require "lm.top"(flow, order)
end

return rejects
