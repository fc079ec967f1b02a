--- A table's full-text index. It knows each chunk by its checksum, so it cannot speak for other rows
--- than it was made from. Its file is written once and then only replaced, so nobody waits for it.
--- The few chunks that have changed since are indexed in passing.
local Flow = require "lm.flow"
local errors = require "lm.errors"
local folder = require "lm.store.search_folder"
local json = require "lm.store.json"
local lfs = require "lfs"
local search = require "lm.core.search"
local segments = require "lm.store.segments"
local sqlite = require "lm.core.sqlite"
local system = require "lm.core.system"
local tables = require "lm.store.tables"

local index = {}

--- The file is written anew once more than one chunk in this many has changed.
local SHARE = 32

local SCHEMA = [[
PRAGMA journal_mode = OFF; BEGIN;
CREATE TABLE chunks (number INTEGER PRIMARY KEY, signature TEXT NOT NULL);
CREATE VIRTUAL TABLE words USING fts5(text, content = '', columnsize = 0, tokenize = "ascii tokenchars '.'");
INSERT INTO words (words, rank) VALUES ('hashsize', 500000), ('automerge', 0), ('crisismerge', 1000);
]]

---@class lm.SearchedChunk: lm.Chunk
---@field signature string
---@field before integer How many rows the table has before it.
---@field found? string The rows that meet the query, packed as "I4".

---@class lm.Searching
---@field session lm.Session
---@field keeps boolean Whether an index may be kept on disk.
---@field progress? fun(name: string, rows: integer)

--- Reads the rows of some chunks, one batch each.
---@param session lm.Session
---@param stored lm.StoredTable
---@param chunks lm.Chunk[]
---@return lm.Flow
function index.read(session, stored, chunks)
  local at = 0
  return tables.read(session, stored, {
    chunks = function()
      at = at + 1
      return chunks[at]
    end,
  })
end

---@param session lm.Session
---@param stored lm.StoredTable
---@return lm.SearchedChunk[]
local function chunks_of(session, stored)
  local layout = system.hash(SCHEMA .. json.encode { stored.columns, stored.hidden, stored.zone })
  local chunks, before = {}, 0
  for chunk in segments.chunks(session, stored.segment) do
    ---@cast chunk lm.SearchedChunk
    chunk.signature = layout .. search.signature(session.database, chunk.body, chunk.patched > 0)
    chunks[#chunks + 1], chunk.before, before = chunk, before, before + chunk.rows
  end
  return chunks
end

--- Indexes chunks into an empty database, and notes their rows that meet the query.
---@param searching lm.Searching
---@param path string
---@param stored lm.StoredTable
---@param chunks lm.SearchedChunk[]
---@param query string
local function build(searching, path, stored, chunks, query)
  local database <close> = sqlite.open(path, "the search index", "create")
  database:execute(SCHEMA)
  local flow, number = index.read(searching.session, stored, chunks), 0
  local slot = flow:add(search.words(Flow.slots(flow.columns), stored.zone))
  for batch in flow:batches() do
    number = number + 1
    search.add(database, number, batch, slot)
    database:run("INSERT INTO chunks VALUES (?, ?)", number, chunks[number].signature)
    if searching.progress then
      searching.progress("indexing " .. stored.name, chunks[number].before)
    end
  end
  database:execute "COMMIT"
  local found = search.find(database, query)
  for i, chunk in ipairs(chunks) do
    chunk.found = found[i]
  end
end

--- Notes the rows that meet the query in those chunks that the file knows.
---@param path string
---@param chunks lm.SearchedChunk[]
---@param query string
---@return lm.SearchedChunk[]? unknown The other chunks; nil if the file is too far behind.
local function consult(path, chunks, query)
  local database <close> = sqlite.open(path, "the search index", "read")
  local known, numbers, unknown = database:run "SELECT number, signature FROM chunks", {}, {}
  for _, chunk in ipairs(known) do
    numbers[chunk.signature] = chunk.number
  end
  local found = search.find(database, query)
  for _, chunk in ipairs(chunks) do
    chunk.found = found[numbers[chunk.signature]]
    unknown[#unknown + 1] = not numbers[chunk.signature] and chunk or nil
  end
  local gone = #known - (#chunks - #unknown)
  return math.max(gone, #unknown) <= #chunks // SHARE and unknown or nil
end

--- Rises whenever the store is scrubbed.
---@param session lm.Session
---@return integer
local function scrubs(session)
  return session.database:run("PRAGMA schema_version")[1].schema_version
end

--- The same as `build`, into the table's file if there can be one. A scrub removes the files that it
--- finds, so one that was being written meanwhile removes itself.
---@param searching lm.Searching
---@param stored lm.StoredTable
---@param chunks lm.SearchedChunk[]
---@param query string
local function replace(searching, stored, chunks, query)
  local store = searching.session.store
  local path = folder.file(store, stored.name)
  local draft = ("%s.%s"):format(path, system.hash(system.clock() .. tostring(chunks)))
  lfs.mkdir(folder.path(store))
  if not sqlite.reserve(draft) then
    return build(searching, "", stored, chunks, query)
  end
  local _draft <close> = setmetatable({}, {
    __close = function()
      os.remove(draft)
    end,
  })
  build(searching, draft, stored, chunks, query)
  os.rename(draft, path)
  local now <close> = store:read()
  if scrubs(now) ~= scrubs(searching.session) then
    os.remove(path)
  end
end

--- The chunks of a table, with their rows that meet an FTS5 query.
---@param searching lm.Searching
---@param stored lm.StoredTable
---@param query string
---@return lm.SearchedChunk[]
function index.find(searching, stored, query)
  local chunks = chunks_of(searching.session, stored)
  ---@type boolean, any
  local readable, unknown = true, chunks
  if searching.keeps then
    readable, unknown = pcall(consult, folder.file(searching.session.store, stored.name), chunks, query)
  end
  if not readable and not (errors.is(unknown) and unknown.status ~= 409) then
    error(unknown, 0)
  elseif not (readable and unknown) then
    replace(searching, stored, chunks, query)
  elseif #unknown > 0 then
    build(searching, "", stored, unknown, query)
  end
  return chunks
end

return index
