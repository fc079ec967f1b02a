--- A new store or a backup is written beside its path, and renamed when it is whole. Until then
--- nobody reads it, so it needs no journal on disk and each page is written once.
local files = require "lm.core.unfinished"
local sqlite = require "lm.core.sqlite"

---@class lm.Unfinished
---@field path string
---@field private target string
---@field private name string
---@field private file lm.UnfinishedFile
---@field private database? lm.Database
local Unfinished = {}
Unfinished.__index = Unfinished

--- Raises a 409 while another is writing the same one.
---@param target string Absolute, and not a link.
---@param name string
---@return lm.Unfinished
function Unfinished.open(target, name)
  local path = target .. "-unfinished"
  return setmetatable({ path = path, target = target, name = name, file = files.open(path, name) }, Unfinished)
end

--- Its one connection.
---@return lm.Database
function Unfinished:connect()
  self.database = sqlite.open(self.path, self.name, "write")
  self.database:execute "PRAGMA page_size = 16384; PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY"
  -- Pages only pass through SQLite's cache, and a small one stays in the processor's.
  self.database:execute "PRAGMA cache_size = -400"
  return self.database
end

--- The same, for a file that is still empty.
---@return lm.Database
function Unfinished:fill()
  self.file:fill(self:connect())
  -- SQLite then keeps a map of pages, by which it reaches a column without reading the pages before it.
  self.database:execute "PRAGMA auto_vacuum = INCREMENTAL"
  return self.database
end

--- Says that what is read from now on will not be read again soon, until the result is closed.
---@return table
function Unfinished:read_once()
  self.file:forget(true)
  return setmetatable({}, {
    __close = function()
      self.file:forget(false)
    end,
  })
end

--- Makes it the store at its path.
function Unfinished:place()
  self.database:execute "PRAGMA journal_mode = WAL"
  self.database:close()
  -- SQLite would apply what an earlier file of this name left behind.
  for _, suffix in ipairs { "-wal", "-shm", "-journal" } do
    os.remove(self.target .. suffix)
  end
  self.file:place(self.target)
end

--- Discards it, unless it was placed.
function Unfinished:close()
  local _file <close> = self.file
  local _database <close> = self.database
end
Unfinished.__close = Unfinished.close

return Unfinished
