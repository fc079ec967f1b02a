--- A segment is a sequence of chunks whose rows rise by id, the first column of each.
local errors = require "lm.errors"
local steps = require "lm.core.step"

local segments = {}

---@class lm.Chunk
---@field first string The id of its first row.
---@field rows integer
---@field body integer

---@param session lm.Session
---@param place string The table that it belongs to.
---@return integer
function segments.new(session, place)
  return (select(2, session.database:run("INSERT INTO segments VALUES (NULL, ?)", place)))
end

--- Reads `flow` into the end of a segment.
---@param session lm.Session
---@param segment integer
---@param flow lm.Flow
---@param slots integer[] What to store, the ids first.
---@param progress? fun(rows: integer)
---@return integer rows
function segments.append(session, segment, flow, slots, progress)
  local database, total = session.database, 0
  flow:step(steps.select(slots))
  flow:step(steps.encode())
  for batch in flow:batches() do
    local rows = batch:size()
    if rows > 0 then
      local _, body = database:run("INSERT INTO bodies VALUES (NULL, ?)", batch)
      database:run("INSERT INTO chunks VALUES (?, CAST(? AS BLOB), ?, ?)", segment, batch:get(1, 1), rows, body)
      total = total + rows
    end
    if progress then
      progress(total)
    end
  end
  return total
end

---@param session lm.Session
---@param segment integer
function segments.drop(session, segment)
  session.touched[segment] = (session.touched[segment] or 0) + 1
  session.database:run("DELETE FROM bodies WHERE id IN (SELECT body FROM chunks WHERE segment = ?)", segment)
  session.database:run("DELETE FROM chunks WHERE segment = ?", segment)
  session.database:run("DELETE FROM segments WHERE id = ?", segment)
end

--- Drops every segment of a table.
---@param session lm.Session
---@param place string
function segments.drop_all(session, place)
  for _, segment in ipairs(session.database:run("SELECT id FROM segments WHERE place = ?", place)) do
    segments.drop(session, segment.id)
  end
end

--- The chunk that holds `id`, if any does.
---@param session lm.Session
---@param segment integer
---@param id string
---@return lm.Chunk?
function segments.chunk_at(session, segment, id)
  return session.database:run(
    "SELECT first, rows, body FROM chunks WHERE segment = ? AND first <= CAST(? AS BLOB) ORDER BY first DESC LIMIT 1",
    segment,
    id
  )[1]
end

--- Gives a segment's chunks in order.
---@param session lm.Session
---@param segment integer
---@return fun(): lm.Chunk?
function segments.chunks(session, segment)
  local page, at, last, touched = {}, 0, "", session.touched[segment]
  return function()
    if session.touched[segment] ~= touched then
      errors.raise(409, "a table was changed while its rows were being read; read them first, with hub:get")
    end
    if at == #page then
      page, at =
        session.database:run(
          "SELECT first, rows, body FROM chunks WHERE segment = ? AND first > CAST(? AS BLOB) ORDER BY first LIMIT 256",
          segment,
          last
        ),
        0
    end
    at = math.min(at + 1, #page)
    last = page[at] and page[at].first or last
    return page[at]
  end
end

return segments
