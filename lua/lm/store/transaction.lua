--- The three kinds of write transaction: on a store, on one that is being made, and inside another.
local errors = require "lm.errors"
local format = require "lm.store.format"
local paths = require "lm.paths"
local sqlite = require "lm.core.sqlite"
local system = require "lm.core.system"

local transaction = {}

--- Closing one that was not committed undoes it.
---@class lm.Transaction
---@field database lm.Database
---@field commit fun(self: lm.Transaction)
---@field close fun(self: lm.Transaction)
---@field done? boolean
---@field unfinished? lm.Unfinished Of a store that is being made.
local Transaction = {
  __close = function(self)
    self:close()
  end,
}

--- Recursive triggers make a replaced row count as deleted, for the checksums.
local BEGIN = "PRAGMA secure_delete = OFF; PRAGMA recursive_triggers = ON; BEGIN IMMEDIATE"

--- SQLite undoes a whole transaction when the disk or the memory fails it. If the error was caught,
--- what follows must not be kept by itself.
---@param database lm.Database
local function expect_alive(database)
  if not database:in_transaction() then
    errors.raise(500, "the transaction was undone by an earlier failure; start it again")
  end
end

---@param database lm.Database
---@param outermost? boolean
---@return lm.Transaction
function transaction.nested(database, outermost)
  if outermost then
    database:execute "PRAGMA recursive_triggers = ON"
  else
    expect_alive(database)
  end
  database:execute "SAVEPOINT nested"
  local self = setmetatable({ database = database }, Transaction)
  function self.commit()
    expect_alive(database)
    database:execute "RELEASE nested"
    self.done = true
  end
  function self.close()
    if not self.done and database:in_transaction() then
      database:execute "ROLLBACK TO nested; RELEASE nested"
    end
  end
  return self
end

---@param store lm.Store
---@return lm.Transaction
local function on_file(store)
  local idle = store:take_idle()
  if not (idle or system.writable(store.path) and system.writable(paths.folder(store:file()))) then
    errors.raise(409, "%s cannot be changed, because it or its folder is read-only", store.name)
  end
  local database = idle or sqlite.open(store.path, store.name, "write")
  local self = setmetatable({ database = database }, Transaction)
  function self.commit()
    expect_alive(database)
    database:execute "COMMIT"
    self.done = true
  end
  function self.close()
    if self.done then
      table.insert(store.idle, database)
    else
      database:close()
    end
  end
  return self
end

---@param store lm.Store
---@param self lm.Transaction
local function start_on_file(store, self)
  local database = self.database
  database:execute "PRAGMA busy_timeout = 0; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8000000"
  format.is_store(database, store.name)
  database:execute("PRAGMA journal_mode = WAL; " .. BEGIN)
  if not format.is_store(database, store.name) then
    format.create(database)
  end
end

---@param store lm.Store
---@return lm.Transaction
---@return lm.Unfinished
local function on_new_file(store)
  local unfinished = require("lm.store.unfinished").open(store:file(), store.name)
  local self = setmetatable({ unfinished = unfinished }, Transaction)
  function self.commit()
    expect_alive(self.database)
    self.database:execute "COMMIT"
    require("lm.store.search_folder").remove(store)
    unfinished:place()
  end
  function self.close()
    unfinished:close()
  end
  return self, unfinished
end

--- Raises a 409 if it is another's turn.
---@param store lm.Store
---@return lm.Transaction
local function attempt(store)
  local self, unfinished
  if not store:exists() then
    self, unfinished = on_new_file(store)
  end
  if store:exists() then -- Another may have made it meanwhile.
    unfinished = unfinished and unfinished:close()
    self = on_file(store)
  end
  local begun, failure = pcall(function()
    if not unfinished then
      return start_on_file(store, self)
    end
    self.database = unfinished:fill()
    self.database:execute(BEGIN)
    format.create(self.database)
  end)
  if not begun then
    self:close()
    error(failure, 0)
  end
  return self
end

--- Waits for its turn.
---@param store lm.Store
---@return lm.Transaction
function transaction.begin(store)
  return require("lm.store.turn").await(store.name, store:file(), function()
    return attempt(store)
  end)
end

return transaction
