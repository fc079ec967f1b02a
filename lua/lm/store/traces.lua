--- Removed rows linger in a file's free pages, its log and its search indexes. When they must not,
--- the transaction notes so, and every write from then on scrubs until one succeeds.
local errors = require "lm.errors"
local settings = require "lm.settings"

local traces = {}

---@param session lm.Session
---@param where? "pages"|"log" Default: pages, which is all.
function traces.note(session, where)
  session.database:run("INSERT OR IGNORE INTO traces VALUES (?)", where or "pages")
end

---@param store lm.Store
---@param from string
---@param to? "log"
local function advance(store, from, to)
  store:write(function(session)
    session.database:run("DELETE FROM traces WHERE remain = ?", from)
    if to then
      traces.note(session, to)
    end
  end)
end

---@param store lm.Store
---@param rewrite boolean
local function scrub(store, rewrite)
  store.idle[1] = store.idle[1] or require("lm.core.sqlite").open(store.path, store.name, "write")
  local database = store.idle[#store.idle]
  local _indexes <close> = setmetatable({}, {
    __close = function()
      require("lm.store.search_folder").remove(store)
    end,
  })
  if rewrite then
    require("lm.store.turn").await(store.name, store:file(), function()
      database:execute "VACUUM"
    end)
    advance(store, "pages", "log")
  end
  database:execute(("PRAGMA busy_timeout = %d"):format(rewrite and math.floor(settings.writer_wait * 1000) or 0))
  if database:run("PRAGMA wal_checkpoint(TRUNCATE)")[1].busy ~= 0 then
    errors.raise(409, "another process is still using it")
  end
  advance(store, "log")
end

--- Where traces remain.
---@param session lm.Session
---@return "pages"|"log"|nil
function traces.remaining(session)
  return session.database:run("SELECT max(remain) AS remain FROM traces")[1].remain
end

--- Call after the transaction that found traces.
---@param store lm.Store
---@param remaining "pages"|"log"
---@return string? warning If they still remain.
function traces.scrub(store, remaining)
  if store.memory then
    return nil
  end
  local done, failure = pcall(scrub, store, remaining == "pages")
  local _, message = errors.parts(failure)
  if not done and (message or "interrupted") == "interrupted" then
    error(failure, 0)
  end
  local warning = "Traces of removed rows remain in %s until a later run can scrub it: %s"
  return message and warning:format(store.name, message)
end

return traces
