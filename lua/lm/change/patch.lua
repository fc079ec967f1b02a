--- Writes small changes into a table. Each chunk that they touch gets a patch, which readers apply;
--- a patch that has grown is folded into its chunk. Chunks are split and merged to keep their size.
local batches = require "lm.core.batch"
local change = require "lm.core.change"
local segments = require "lm.store.segments"
local settings = require "lm.settings"
local steps = require "lm.core.step"
local tables = require "lm.store.tables"

local patch = {}

--- A patch may have this share of a chunk's rows.
local SHARE = 16

--- The difference between two states of a table.
---@class lm.Delta
---@field old lm.StoredTable The rows that changed or went, as they were.
---@field new lm.StoredTable The rows that changed or came, as they are.
---@field patch lm.Batch Turns the old state into the new.
---@field undo lm.Batch The reverse. It has the same ids, row for row.
---@field ids table<string, true>
---@field size integer How many ids.

---@param old lm.StoredTable Some rows, in memory.
---@param new lm.StoredTable What takes their place.
---@return lm.Delta
function patch.between(old, new)
  local from, to = old.batch or batches.new(0), new.batch or batches.new(0)
  local delta = { patch = change.difference(from, to), undo = change.difference(to, from), ids = {} }
  delta.old = tables.like(old, change.patch(batches.new(0), delta.undo))
  delta.new = tables.like(old, change.patch(batches.new(0), delta.patch))
  delta.size = delta.patch:size()
  for _, id in ipairs(delta.size > 0 and delta.patch:values(1) or {}) do
    delta.ids[id] = true
  end
  return delta
end

--- Stores rows as chunks of even size, none much over the usual in rows or in bytes.
---@param session lm.Session
---@param segment integer
---@param rows lm.Batch
---@param parts? integer How many to make at least.
local function insert(session, segment, rows, parts)
  local count = rows:size()
  parts = parts or math.max(1, (count + settings.chunk_rows // 2) // settings.chunk_rows)
  local size = math.max(1, (count + parts - 1) // parts)
  for first = 1, count, size do
    local part <close> = rows:copy()
    part:slice(first, size)
    local encoded <close> = part:copy():run(steps.encode(true))
    local fills = #encoded:bytes() // settings.chunk_bytes
    if fills > 1 and part:size() > 1 then
      insert(session, segment, part, fills)
    else
      segments.insert(session, segment, encoded)
    end
  end
end

--- Removes a chunk from its table, and gives its rows.
---@param session lm.Session
---@param stored lm.StoredTable
---@param chunk lm.Chunk
---@return lm.Batch
local function take(session, stored, chunk)
  local database, columns = session.database, {}
  for column = 1, 1 + #stored.columns + #stored.hidden do
    columns[column] = column
  end
  local rows = database:chunk(chunk.body, columns, chunk.patched > 0):run(steps.decode(columns))
  database:run("DELETE FROM patches WHERE body = ?", chunk.body)
  database:run("DELETE FROM bodies WHERE id = ?", chunk.body)
  database:run("DELETE FROM chunks WHERE segment = ? AND first = CAST(? AS BLOB)", stored.segment, chunk.first)
  return rows
end

---@param session lm.Session
---@param stored lm.StoredTable
---@param chunk lm.Chunk
---@param changes lm.Batch
---@return string? thin The chunk's first id, if it is left with few rows.
local function fold(session, stored, chunk, changes)
  local rows <close> = change.patch(take(session, stored, chunk), changes)
  insert(session, stored.segment, rows)
  return rows:size() > 0 and rows:size() < settings.chunk_rows // 2 and rows:get(1, 1) or nil
end

--- Merges a chunk of few rows with the next, unless those rows are long.
---@param session lm.Session
---@param stored lm.StoredTable
---@param id string One that it holds.
local function merge(session, stored, id)
  local chunk = segments.chunk_at(session, stored.segment, id) --[[@as lm.Chunk]]
  local following = segments.chunks(session, stored.segment, chunk.first)()
  local bytes = session.database:run("SELECT length(data) AS bytes FROM bodies WHERE id = ?", chunk.body)[1].bytes
  if following and chunk.rows < settings.chunk_rows // 2 and bytes < settings.chunk_bytes // 2 then
    local own <close> = take(session, stored, chunk)
    local others <close> = take(session, stored, following)
    local both <close> = change.collect { own, others }
    insert(session, stored.segment, both)
  end
end

---@param session lm.Session
---@param stored lm.StoredTable
---@param chunk lm.Chunk
---@param changes lm.Batch
---@param rows integer How many the chunk has after them.
local function extend(session, stored, chunk, changes, rows)
  local database = session.database
  local earlier <close> = chunk.patched > 0 and segments.patch_of(session, chunk)
  local whole = earlier and change.patch(earlier, changes) or changes
  database:run("INSERT OR REPLACE INTO patches VALUES (?1, ?1, ?2)", chunk.body, whole:run(steps.encode()))
  database:run(
    "UPDATE chunks SET rows = ?, patched = ? WHERE segment = ? AND first = CAST(? AS BLOB)",
    rows,
    whole:size(),
    stored.segment,
    chunk.first
  )
end

--- The changed rows, chunk by chunk. Rows below every chunk go to the first.
---@param session lm.Session
---@param stored lm.StoredTable
---@param delta lm.Delta
---@return { chunk: lm.Chunk?, first: integer, count: integer, growth: integer, lowest: boolean }[]
local function parts_of(session, stored, delta)
  local gone_slot = select(2, delta.patch:size())
  local gone, was_absent, parts = delta.patch:values(gone_slot), delta.undo:values(gone_slot), {}
  for row, id in ipairs(delta.patch:values(1)) do
    local holder = segments.chunk_at(session, stored.segment, id)
    local chunk, part = holder or segments.chunks(session, stored.segment)(), parts[#parts]
    if not part or chunk and chunk.body ~= part.chunk.body then
      part = { chunk = chunk, first = row, count = 0, growth = 0, lowest = not holder }
      parts[#parts + 1] = part
    end
    part.count, part.growth = part.count + 1, part.growth + (was_absent[row] and 1 or 0) - (gone[row] and 1 or 0)
  end
  return parts
end

---@param session lm.Session
---@param stored lm.StoredTable Its count of rows is kept true.
---@param delta lm.Delta
function patch.write(session, stored, delta)
  if delta.size == 0 then
    return
  end
  segments.touch(session, stored.segment)
  local thin = {}
  for _, part in ipairs(parts_of(session, stored, delta)) do
    local chunk = part.chunk
    local changes <close> = delta.patch:copy()
    changes:slice(part.first, part.count)
    if not chunk then
      insert(session, stored.segment, change.patch(batches.new(0), changes))
    elseif part.lowest or chunk.patched + part.count > math.max(1, (chunk.rows + part.growth) // SHARE) then
      thin[#thin + 1] = fold(session, stored, chunk, changes)
    else
      extend(session, stored, chunk, changes, chunk.rows + part.growth)
    end
    stored.rows = stored.rows + part.growth
  end
  for _, id in ipairs(thin) do
    merge(session, stored, id)
  end
end

return patch
