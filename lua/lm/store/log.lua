--- The run log, and what runs set aside.
local checksums = require "lm.store.checksums"

local log = {}

---@class lm.RunEntry
---@field connector string
---@field status "Completed"|"Failed"
---@field started string
---@field milliseconds? integer
---@field read? integer
---@field landed? integer
---@field filtered? integer
---@field rejected? integer
---@field message? string

---@param session lm.Session
---@param run lm.RunEntry
function log.add_run(session, run)
  session.database:run(
    "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    run.connector,
    run.status,
    run.started,
    run.milliseconds,
    run.read,
    run.landed,
    run.filtered,
    run.rejected,
    run.message
  )
end

--- Newest first.
---@param session lm.Session
---@return lm.RunEntry[]
function log.runs(session)
  checksums.verify(session.database, "runs")
  return (session.database:run "SELECT * FROM runs ORDER BY id DESC")
end

---@param session lm.Session
---@param place string
---@param reject lm.Reject
function log.add_reject(session, place, reject)
  session.database:run(
    "INSERT INTO rejects VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
    place,
    reject.file,
    reject.line,
    reject.action,
    reject.column,
    reject.value,
    reject.reason,
    reject.raw
  )
end

---@param session lm.Session
---@param place string
function log.clear_rejects(session, place)
  session.database:run("DELETE FROM rejects WHERE place = ?", place)
end

--- Gives a table's rejects by file and line, a page at a time.
---@param session lm.Session
---@param place string
---@param page_size integer
---@return fun(): lm.Reject[]?
function log.rejects(session, place, page_size)
  checksums.verify(session.database, "rejects", place)
  local list =
    "SELECT json_group_array(id) AS ids FROM (SELECT id FROM rejects WHERE place = ? ORDER BY file, line, id)"
  local next_id = session.database:run(list, place)[1].ids:gmatch "%d+"
  return function()
    local page = {}
    for id in next_id do
      page[#page + 1] = checksums.row(session.database, "rejects", "*", math.tointeger(id))
      if #page == page_size then
        break
      end
    end
    return page[1] and page
  end
end

--- Blanks the messages of a connector's failed runs, which may quote cells.
---@param session lm.Session
---@param connector string
function log.clear_messages(session, connector)
  session.database:run("UPDATE runs SET message = NULL WHERE connector = ?", connector)
end

--- Removes every trace of a node that is being deleted.
---@param session lm.Session
---@param node lm.Node
function log.forget(session, node)
  log.clear_rejects(session, node.place)
  session.database:run("DELETE FROM assertions WHERE place = ?", node.place)
  session.database:run("DELETE FROM decisions WHERE place = ?", node.place)
  if node.kind == "connector" then
    log.clear_messages(session, node.name)
  end
end

return log
