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

--- A statement costs more than a row does, so rejects are inserted this many at a time.
local AT_ONCE = 32
local REJECT_VALUES = "(NULL, ?1, ?, ?, ?, ?, ?, ?, ?)"
local ADD_ONE = "INSERT INTO rejects VALUES " .. REJECT_VALUES
local ADD_MANY = ADD_ONE .. (", " .. REJECT_VALUES):rep(AT_ONCE - 1)

---@param session lm.Session
---@param place string
---@param rejects lm.Reject[]
function log.add_rejects(session, place, rejects)
  local values, at, in_full_groups = {}, 0, #rejects - #rejects % AT_ONCE
  for i, one in ipairs(rejects) do
    values[at + 1], values[at + 2], values[at + 3], values[at + 4] = one.file, one.line, one.action, one.column
    values[at + 5], values[at + 6], values[at + 7], at = one.value, one.reason, one.raw, at + 7
    if i > in_full_groups or i % AT_ONCE == 0 then
      session.database:run(i > in_full_groups and ADD_ONE or ADD_MANY, place, table.unpack(values, 1, at))
      at = 0
    end
  end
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
    local ids = {}
    for id in next_id do
      ids[#ids + 1] = id
      if #ids == page_size then
        break
      end
    end
    local page = checksums.rows(session.database, "rejects", ids)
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
