--- A store's file: its connections and transactions. A reader has a connection to itself, so it
--- sees one state throughout and never waits for a run.
local errors = require "lm.errors"
local format = require "lm.store.format"
local lfs = require "lfs"
local paths = require "lm.paths"
local sqlite = require "lm.core.sqlite"

local WRITER_WAIT_MS, READER_WAIT_MS = 10000, 5000

--- One transaction.
---@class lm.Session
---@field database lm.Database
---@field store lm.Store
---@field readers table<fun(), integer> What reads each segment through this connection; see segments.touch.
---@field close fun(self: lm.Session)

---@class lm.Store
---@field path string Absolute, or ":memory:".
---@field name string As shown.
---@field private idle lm.Database[]
---@field private reserved? boolean Whether the last write made the file.
---@field private writer? lm.Session While a write is under way.
---@field private memory? lm.Session The only connection of a store in memory.
local Store = {}
Store.__index = Store

local Session = {
  __close = function(session)
    session:close()
  end,
}

---@param store lm.Store
---@param database lm.Database
---@param close? fun()
---@param readers? table<fun(), integer>
---@return lm.Session
local function session_on(store, database, close, readers)
  local session = { store = store, database = database, readers = readers or {} }
  function session.close()
    if close then
      close()
    end
    close = nil
  end
  return setmetatable(session, Session)
end

---@return lm.Database
local function empty_store()
  local database = sqlite.open(":memory:", "the store", "create")
  format.create(database)
  return database
end

--- Touches no file.
---@param path string
---@return lm.Store
function Store.open(path)
  local store = setmetatable({ path = path, name = path, idle = {} }, Store)
  if path == ":memory:" then
    store.memory = session_on(store, empty_store())
  else
    store.path = paths.absolute(path:find "^/" and path or "./" .. path)
    store.name = paths.show(store.path)
  end
  return store
end

---@return boolean
function Store:exists()
  return self.memory ~= nil or (lfs.attributes(self.path, "size") or 0) > 0
end

--- Starts reading, unless the store has nothing in it yet.
---@param database lm.Database
---@return boolean
---@private
function Store:begin_reading(database)
  -- Only a store's first run uses a journal; it has no earlier state to wait for.
  local first_run = lfs.attributes(self.path .. "-journal", "mode") ~= nil
  database:execute(("PRAGMA busy_timeout = %d; BEGIN"):format(first_run and 0 or READER_WAIT_MS))
  local known, result = pcall(format.is_store, database, self.name)
  if not known and not (first_run and errors.is(result) and result.status == 409) then
    database:close()
    error(result)
  end
  return known and result
end

--- The store as it is now. Close the session when done. Inside a write, it sees that write.
---@return lm.Session
function Store:read()
  local shared = self.writer or self.memory
  if shared then
    return session_on(self, shared.database, nil, shared.readers)
  end
  local database = self:exists() and (table.remove(self.idle) or sqlite.open(self.path, self.name, "write"))
  if database and self:begin_reading(database) then
    return session_on(self, database, function()
      database:execute "ROLLBACK"
      table.insert(self.idle, database)
    end)
  elseif database then
    database:close()
  end
  database = empty_store()
  return session_on(self, database, function()
    database:close()
  end)
end

--- A connection in a write transaction. A new store is written through a journal, which has
--- nothing to record and so spares writing every page twice; it then moves to a write-ahead log.
---@return lm.Database
---@return boolean new
---@private
function Store:begin_writing()
  self.reserved = sqlite.reserve(self.path)
  local database = table.remove(self.idle) or sqlite.open(self.path, self.name, "create")
  local begun, new = pcall(function()
    database:execute(([[
      PRAGMA busy_timeout = %d; PRAGMA page_size = 16384; PRAGMA synchronous = EXTRA;
      PRAGMA secure_delete = OFF; PRAGMA journal_size_limit = 8000000]]):format(WRITER_WAIT_MS))
    if format.is_store(database, self.name) then
      database:execute "PRAGMA journal_mode = WAL"
    end
    database:execute "BEGIN IMMEDIATE"
    if format.is_store(database, self.name) then
      return false
    end
    database:execute "PRAGMA locking_mode = EXCLUSIVE"
    format.create(database)
    return true
  end)
  if not begun then
    database:close()
    error(new)
  end
  return database, new
end

--- Runs `work` in one durable transaction, which an error undoes. Inside another, it is part of that.
---@generic T
---@param work fun(session: lm.Session): T
---@return T
function Store:write(work)
  local outer, new = self.writer, false
  local session = outer or self.memory
  if not session then
    local database
    database, new = self:begin_writing()
    session = session_on(self, database)
  end
  local database, nested, done = session.database, outer or self.memory, false
  if nested then
    database:execute "SAVEPOINT nested"
  end
  self.writer = session
  local _end <close> = setmetatable({}, {
    __close = function()
      self.writer = outer
      if not done and database:in_transaction() then
        database:execute(nested and "ROLLBACK TO nested; RELEASE nested" or "ROLLBACK")
      end
      if new then
        if not done and self.reserved then
          os.remove(self.path)
        end
        database:close()
      elseif not nested then
        table.insert(self.idle, database)
      end
    end,
  })
  local result = work(session)
  database:execute(nested and "RELEASE nested" or "COMMIT")
  done = true
  if new then
    database:execute "PRAGMA journal_mode = WAL"
    require("lm.search.folder").remove(self)
  end
  return result
end

--- Rewrites the file without the pages that deleted rows once filled, and removes the search indexes.
function Store:scrub()
  local database = not self.writer and self.idle[#self.idle]
  local _indexes <close> = setmetatable({}, {
    __close = function()
      require("lm.search.folder").remove(self)
    end,
  })
  if database then
    database:execute "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"
  end
end

function Store:close()
  for _, database in ipairs(self.idle) do
    database:close()
  end
  self.idle = {}
  if self.memory then
    self.memory.database:close()
  end
end

return Store
