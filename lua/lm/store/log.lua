--- The run log.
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
  require("lm.store.rejects").clear(session, node.place)
  session.database:run("DELETE FROM assertions WHERE place = ?", node.place)
  session.database:run("DELETE FROM decisions WHERE place = ?", node.place)
  if node.kind == "connector" then
    log.clear_messages(session, node.name)
  end
end

return log
