--- The decisions that people have taken on entities' cells.
local checksums = require "lm.store.checksums"

local decisions = {}

---@class lm.Decision
---@field id? integer
---@field row string The id of the entity's row; empty if the key no longer fits the entity.
---@field key string As lm.entity.row_key spells it. It outlasts a change in how keys are folded.
---@field column string
---@field value? string As it prints.
---@field source? string The table whose value was taken.
---@field reason string
---@field author? string
---@field time string
---@field seen string What the sources said, for people...
---@field basis string ...and as a digest. The decision holds while the cell has this one.
---@field status? "holds"|"reopened"|"lapsed" Not stored...
---@field has_row? boolean ...nor is this.

---@param session lm.Session
---@param place string
---@param row string
---@param column string
---@return boolean removed
function decisions.remove(session, place, row, column)
  local statement = 'DELETE FROM decisions WHERE (place, row, "column") = (?, CAST(? AS BLOB), ?) RETURNING id'
  return #session.database:run(statement, place, row, column) > 0
end

--- The same for one whose key no longer fits the entity.
---@param session lm.Session
---@param place string
---@param key string
---@param column string
---@return boolean removed
function decisions.remove_stray(session, place, key, column)
  local statement = [[DELETE FROM decisions WHERE (place, row, key, "column") = (?, x'', ?, ?) RETURNING id]]
  return #session.database:run(statement, place, key, column) > 0
end

--- For a cell that has none.
---@param session lm.Session
---@param place string
---@param one lm.Decision
function decisions.add(session, place, one)
  local statement = "INSERT INTO decisions VALUES (NULL, ?, CAST(? AS BLOB), ?, ?, ?, ?, ?, ?, ?, ?, ?)"
  local what =
    { one.row, one.key, one.column, one.value, one.source, one.reason, one.author, one.time, one.seen, one.basis }
  session.database:run(statement, place, table.unpack(what, 1, 10))
end

--- It replaces any other on its cell.
---@param session lm.Session
---@param place string
---@param one lm.Decision
function decisions.put(session, place, one)
  if one.row == "" then
    decisions.remove_stray(session, place, one.key, one.column)
  else
    decisions.remove(session, place, one.row, one.column)
  end
  decisions.add(session, place, one)
end

--- In the order of their rows and columns.
---@param session lm.Session
---@param place string
---@return lm.Decision[]
function decisions.all(session, place)
  checksums.verify(session.database, "decisions", place)
  local query = 'SELECT * FROM decisions WHERE place = ? ORDER BY row, "column", id'
  return (session.database:run(query, place))
end

---@param session lm.Session
---@param place string
---@param row string
---@return lm.Decision[]
function decisions.of_row(session, place, row)
  checksums.verify(session.database, "decisions", place)
  local query = 'SELECT * FROM decisions WHERE (place, row) = (?, CAST(? AS BLOB)) ORDER BY "column", id'
  return (session.database:run(query, place, row))
end

--- What core/fuse/decisions.h describes, for all rows or for one. Nil if there is none.
---@param session lm.Session
---@param place string
---@param row? string
---@return lm.Batch?
function decisions.batch(session, place, row)
  checksums.verify(session.database, "decisions", place)
  local query =
    'SELECT row, "column", basis, value, source FROM decisions WHERE place = ? %s ORDER BY row, "column", id'
  local batch = session.database:batch(query:format(row and "AND row = CAST(? AS BLOB)" or ""), place, row)
  return batch:size() > 0 and batch or batch:close()
end

--- Leaves of a decision only that it was taken. It never holds again.
---@param session lm.Session
---@param id integer
function decisions.redact(session, id)
  session.database:run("UPDATE decisions SET value = NULL, seen = 'masked', basis = 'masked' WHERE id = ?", id)
end

--- Redacts an entity's decisions that quote a table.
---@param session lm.Session
---@param place string
---@param source string
function decisions.redact_source(session, place, source)
  local query = "SELECT id FROM decisions WHERE place = ?2 AND (source = ?1 OR instr(', ' || seen, ', ' || ?1 || ' '))"
  for _, one in ipairs(session.database:run(query, source, place)) do
    decisions.redact(session, one.id)
  end
end

--- Gives a decision to another row, or with "" to none.
---@param session lm.Session
---@param id integer
---@param row string
---@param key string
function decisions.move(session, id, row, key)
  session.database:run("UPDATE decisions SET row = CAST(? AS BLOB), key = ? WHERE id = ?", row, key, id)
end

---@param session lm.Session
---@param place string
---@return integer
function decisions.count(session, place)
  checksums.verify(session.database, "decisions", place)
  return session.database:run("SELECT count(*) AS count FROM decisions WHERE place = ?", place)[1].count
end

return decisions
