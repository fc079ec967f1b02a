--- What runs set aside or emptied. Rejects travel as batches, and each batch is stored as one chunk.
local Flow = require "lm.flow"
local checksums = require "lm.store.checksums"
local errors = require "lm.errors"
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
  for _, action in ipairs(batch:values(3)) do
    count = count + (action == "emptied" and 1 or 0)
  end
  return count
end

---@param session lm.Session
---@param place string
---@param batch lm.Batch
function rejects.add(session, place, batch)
  session.database:run("INSERT INTO rejects VALUES (NULL, ?, ?)", place, batch:run(steps.encode()))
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
  for slot = 1, 2 do
    order[slot] = { slot = slot, folding = "rising", nulls_first = true }
  end
  return require "lm.top"(flow, order)
end

return rejects
