--- Remembers what a database answered, misses too. When the newer half of the memory is full, the
--- older half is forgotten, but for the keys that have been met again since.
local Database = require "lm.join.database"
local current = require "lm.current"
local errors = require "lm.errors"
local lookup = require "lm.join.lookup"
local printing = require "lm.printing"

local DEFAULT_SIZE = 100000

---@class lm.CachedFinder: lm.Finder
---@field database lm.RemoteTable
---@field private key lm.StoredColumn[]
---@field private newer table<string, table[]>
---@field private older table<string, table[]>
---@field private used integer By the newer half: one for a miss, and one for each row.
---@field private half integer
local Cache = {}
Cache.__index = Cache

---@param options lm.IndexOptions
---@return lm.CachedFinder
function Cache.new(options)
  local database = Database.open(options.table --[[@as lm.Declaration]], options.zone)
  local key = lookup.find_all(database, options.key, "key", function(_, message)
    database:close()
    errors.raise(400, "%s", message)
  end)
  database:check_key(key)
  local cache = { database = database, key = key, newer = {}, older = {}, used = 0 }
  cache.half, cache.printing = (options.cache or DEFAULT_SIZE) // 2, printing(database.columns)
  return setmetatable(cache, Cache)
end

---@param identity string
---@param rows table[]
---@private
function Cache:remember(identity, rows)
  local size = math.max(1, #rows)
  if size > self.half then
    return
  elseif self.used + size > self.half then
    self.newer, self.older, self.used = {}, self.newer, 0
  end
  self.newer[identity], self.used = rows, self.used + size
end

--- The rows for each search. They are the cache's own, and not to be changed.
---@param probes any[][]
---@return table[][]
function Cache:find(probes)
  local identities, known, missing = {}, { [false] = {} }, {}
  for i, probe in ipairs(probes) do
    local identity, key = self.database:key(self.key, probe)
    identities[i] = identity or false
    if identity and known[identity] == nil then
      known[identity] = self.newer[identity] or self.older[identity] or false
      missing[#missing + 1] = not known[identity] and key or nil
    end
  end
  local asked = missing[1] and current.essential(self.database.rows_of, self.database, self.key, missing)
  local found = {}
  for i, identity in ipairs(identities) do
    found[i] = known[identity] or asked[identity]
    if identity and not self.newer[identity] then
      self:remember(identity, found[i])
    end
  end
  return found
end

function Cache:get_many(probes)
  local found = self:find(probes)
  for i, rows in ipairs(found) do
    found[i] = {}
    for at, row in ipairs(rows) do
      found[i][at] = {}
      for name, value in pairs(row) do
        found[i][at][name] = value
      end
    end
  end
  return found
end

function Cache:get(...)
  return self:get_many({ { ... } })[1]
end

function Cache:close()
  self.newer, self.older = {}, {}
  self.database:close()
end

return Cache
