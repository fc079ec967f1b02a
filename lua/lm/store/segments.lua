--- A segment is a sequence of chunks whose rows rise by id, the first column of each.
local checksums = require "lm.store.checksums"
local steps = require "lm.core.step"

local segments = {}

---@class lm.Chunk
---@field first string No id in it is lower, and every id in the chunk before is.
---@field rows integer With its patch applied.
---@field body integer
---@field patched integer How many rows its patch has; 0 for none.

local SELECT = "SELECT first, rows, body, patched FROM chunks WHERE segment = ? AND "

---@param session lm.Session
---@param place string The table that it belongs to.
---@return integer
function segments.new(session, place)
  local _, segment = session.database:run("INSERT INTO segments VALUES (NULL, ?)", place)
  checksums.verify(session.database, "chunks", segment)
  return segment
end

--- Stores a batch that is encoded with its outline as a chunk.
---@param session lm.Session
---@param segment integer
---@param batch lm.Batch
function segments.insert(session, segment, batch)
  local database = session.database
  local body, first, outline = database:add_chunk(batch)
  local insert = "INSERT INTO chunks VALUES (?, CAST(? AS BLOB), ?, ?, 0, CAST(? AS BLOB))"
  database:run(insert, segment, first, batch:size(), body, outline)
end

--- Reads `flow` into the end of a segment.
---@param session lm.Session
---@param segment integer
---@param flow lm.Flow
---@param slots integer[] What to store, the ids first.
---@param progress? fun(rows: integer)
---@return integer rows
function segments.append(session, segment, flow, slots, progress)
  local total = 0
  flow:step(steps.select(slots))
  flow:step(steps.encode(true))
  flow:step(steps.shed())
  for batch in flow:batches() do
    if batch:size() > 0 then
      segments.insert(session, segment, batch)
      total = total + batch:size()
    end
    if progress then
      progress(total)
    end
  end
  return total
end

--- Call before changing a segment. A reader on the writer's own connection has no snapshot, so it
--- first fetches all that it still needs.
---@param session lm.Session
---@param segment integer
function segments.touch(session, segment)
  local finishing = {}
  for finish, read in pairs(session.readers) do
    finishing[#finishing + 1] = read == segment and finish or nil
  end
  for _, finish in ipairs(finishing) do
    finish()
  end
end

--- Accepts nil.
---@param session lm.Session
---@param segment? integer
function segments.drop(session, segment)
  if segment then
    local database = session.database
    checksums.verify(database, "chunks", segment)
    segments.touch(session, segment)
    database:run("DELETE FROM patches WHERE body IN (SELECT body FROM chunks WHERE segment = ? AND patched)", segment)
    database:run("DELETE FROM bodies WHERE id IN (SELECT body FROM chunks WHERE segment = ?)", segment)
    database:run("DELETE FROM chunks WHERE segment = ?", segment)
    database:run("DELETE FROM segments WHERE id = ?", segment)
    database:run("DELETE FROM checksums WHERE (name, part) = ('chunks', ?)", segment)
  end
end

--- Drops every segment of a table.
---@param session lm.Session
---@param place string
function segments.drop_all(session, place)
  checksums.verify(session.database, "segments")
  for _, segment in ipairs(session.database:run("SELECT id FROM segments WHERE place = ?", place)) do
    segments.drop(session, segment.id)
  end
end

--- The rows of a chunk's patch.
---@param session lm.Session
---@param chunk lm.Chunk
---@return lm.Batch
function segments.patch_of(session, chunk)
  local found = session.database:run("SELECT data FROM patches WHERE body = ?1 AND twin = ?1", chunk.body)[1]
  if type(found and found.data) ~= "string" then
    session.database:damaged "a chunk is missing"
  end
  return require("lm.core.batch").of_bytes(found.data):run(steps.decode())
end

--- The chunk that holds `id`, if any does.
---@param session lm.Session
---@param segment integer
---@param id string
---@return lm.Chunk?
function segments.chunk_at(session, segment, id)
  checksums.verify(session.database, "chunks", segment)
  return session.database:run(SELECT .. "first <= CAST(? AS BLOB) ORDER BY first DESC LIMIT 1", segment, id)[1]
end

--- Gives a segment's chunks in order, or those that start after an id.
---@param session lm.Session
---@param segment integer
---@param after? string
---@return fun(): lm.Chunk?
function segments.chunks(session, segment, after)
  checksums.verify(session.database, "chunks", segment)
  local page, at, last, size = {}, 0, after or "", 1
  return function()
    if at == #page then
      page = session.database:run(SELECT .. "first > CAST(? AS BLOB) ORDER BY first LIMIT ?", segment, last, size)
      at, size = 0, math.min(size * 8, 512)
    end
    at = math.min(at + 1, #page)
    last = page[at] and page[at].first or last
    return page[at]
  end
end

--- Passes over chunks, many at a time, while they hold no more than `offset` rows.
---@param session lm.Session
---@param segment integer
---@param offset integer
---@return string? after For segments.chunks.
---@return integer offset What is left of it.
function segments.skip(session, segment, offset)
  local sum = "SELECT sum(rows) AS rows, max(first) AS last FROM (SELECT first, rows FROM chunks "
    .. "WHERE segment = ? AND first > CAST(? AS BLOB) ORDER BY first LIMIT 64)"
  local after
  while offset > 0 do
    local stride = session.database:run(sum, segment, after or "")[1]
    if not stride.rows or stride.rows > offset then
      break
    end
    after, offset = stride.last, offset - stride.rows
  end
  return after, offset
end

--- Gives the chunks that may hold these ids, or with `prefixes` ids that start so.
---@param session lm.Session
---@param segment integer
---@param ids string[] In order.
---@param prefixes? boolean
---@return fun(): lm.Chunk?
function segments.chunks_among(session, segment, ids, prefixes)
  local found, seen, at = {}, {}, 0
  local function add(chunk)
    if chunk and not seen[chunk.body] then
      found[#found + 1], seen[chunk.body] = chunk, true
    end
  end
  for _, id in ipairs(ids) do
    add(segments.chunk_at(session, segment, id))
    local next_chunk = prefixes and segments.chunks(session, segment, id)
    local chunk = next_chunk and next_chunk()
    while next_chunk and chunk and chunk.first:sub(1, #id) == id do
      add(chunk)
      chunk = next_chunk()
    end
  end
  return function()
    at = at + 1
    return found[at]
  end
end

return segments
