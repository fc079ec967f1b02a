--- A store's file: its connections and transactions. A reader has a connection to itself, so it
--- sees one state throughout and never waits for a run.
local errors = require "lm.errors"
local format = require "lm.store.format"
local lfs = require "lfs"
local paths = require "lm.paths"
local signals = require "lm.core.signals"
local sqlite = require "lm.core.sqlite"
local system = require "lm.core.system"

--- After a crash, the first to open a store reads its log through while the others wait.
local RECOVERY_WAIT_MS = 60000
local BRIEF_LOG_BYTES, MOST_LINKS = 1 << 20, 40

--- One transaction.
---@class lm.Session
---@field database lm.Database
---@field store lm.Store
---@field readers table<fun(), integer> What reads each segment through this connection; see segments.touch.
---@field unfinished? lm.Unfinished If it is the first to write the store.
---@field close fun(self: lm.Session)

---@class lm.Store
---@field path string Absolute, or ":memory:".
---@field name string As shown.
---@field idle lm.Database[] Connections that are in no transaction.
---@field private writer? lm.Session While a write is under way.
---@field memory? lm.Session The only connection of a store in memory.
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
    local closing = close
    close = nil
    if closing then
      closing()
    end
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
  local file = not self.memory and lfs.attributes(self.path)
  if file and file.mode ~= "file" then
    errors.raise(400, "%s is not a file, so it cannot be a store; name another with --store", self.name)
  end
  return self.memory ~= nil or file and file.size > 0 or false
end

--- An idle connection, unless its file has been removed or replaced meanwhile.
---@return lm.Database?
function Store:take_idle()
  local database = table.remove(self.idle)
  while database and database:has_moved() do
    database:close()
    database = table.remove(self.idle)
  end
  return database
end

--- The store's file, wherever links lead. SQLite keeps its side files beside that.
---@return string
function Store:file()
  local path = self.path
  for _ = 1, MOST_LINKS do
    local target = (lfs.symlinkattributes(path) or {} --[[@as table]]).target
    if not target then
      break
    end
    path = paths.absolute(target:find "^/" and target or "./" .. target, paths.folder(path))
  end
  return path
end

--- Starts a transaction. Gives nil, and closes the connection, if the file has nothing in it yet.
---@param database lm.Database
---@return lm.Database?
---@private
function Store:begin_reading(database)
  local read, is_store = pcall(function()
    database:execute(("PRAGMA busy_timeout = %d; BEGIN"):format(RECOVERY_WAIT_MS))
    return format.is_store(database, self.name)
  end)
  if read and is_store then
    return database
  end
  database:close()
  return not read and error(is_store, 0) or nil
end

--- Reads the file by itself, for where SQLite's side files cannot be made. Its log must be empty.
--- Nothing keeps a writer away meanwhile, so closing the session tells if one came.
---@return lm.Session?
---@private
function Store:read_alone()
  local stamp = system.stamp(self.path)
  local address = self.path:gsub("[%%?#]", function(mark)
    return ("%%%02X"):format(mark:byte())
  end)
  local database = self:begin_reading(sqlite.open(("file:%s?immutable=1"):format(address), self.name, "uri"))
  return database
    and session_on(self, database, function()
      database:close()
      if system.stamp(self.path) ~= stamp then
        errors.raise(409, "%s changed while it was being read; read it again", self.name)
      end
    end)
end

---@return lm.Session?
---@private
function Store:read_file()
  local database = self:take_idle()
  local file = not database and self:file()
  if file and not (lfs.attributes(file .. "-wal") or system.writable(file) and system.writable(paths.folder(file))) then
    return self:read_alone()
  end
  local begun, result = pcall(self.begin_reading, self, database or sqlite.open(self.path, self.name, "write"))
  if begun then
    return result
      and session_on(self, result, function()
        if result:in_transaction() then
          result:execute "ROLLBACK"
        end
        table.insert(self.idle, result)
      end)
  elseif errors.parts(result) == 500 and (lfs.attributes(self:file() .. "-wal", "size") or 0) == 0 then
    return self:read_alone() -- A full disk has no room for the log's index.
  end
  error(result, 0)
end

--- The store as it is now. Close the session when done. Inside a write, it sees that write.
---@return lm.Session
function Store:read()
  local shared = self.writer or self.memory
  if shared then
    return session_on(self, shared.database, nil, shared.readers)
  end
  local session = self:exists() and self:read_file()
  if session then
    return session
  end
  local database = empty_store()
  return session_on(self, database, function()
    database:close()
  end)
end

--- Runs `work` in one durable transaction, which an error undoes. Inside another, it is part of that.
---@param work fun(session: lm.Session): any
---@return any
function Store:write(work)
  local outer, transaction = self.writer, require "lm.store.transaction"
  local shared = outer or self.memory
  local open <close> = shared and transaction.nested(shared.database, not outer) or transaction.begin(self)
  local _restore <close> = setmetatable({}, {
    __close = function()
      self.writer = outer
    end,
  })
  self.writer = shared or session_on(self, open.database)
  self.writer.unfinished = self.writer.unfinished or open.unfinished
  local result = work(self.writer)
  -- A user's function may have caught the error that Ctrl-C raised, and gone on.
  if signals.interrupted() then
    errors.raise(409, "interrupted")
  end
  open:commit()
  return result
end

function Store:close()
  for i = #self.idle, 1, -1 do
    local database <close> = table.remove(self.idle)
    -- The last connection to close would empty the log with the readers locked out. If this
    -- fails, the log stays valid.
    if i == 1 and (lfs.attributes(self:file() .. "-wal", "size") or 0) > BRIEF_LOG_BYTES then
      pcall(database.execute, database, "PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)")
    end
  end
  if self.memory then
    self.memory.database:close()
  end
end

return Store
