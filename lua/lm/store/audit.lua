--- Looks for damage in a store's file and in its segments.
local audit_ids = require("lm.core.audit").ids
local checksums = require "lm.store.checksums"
local segments = require "lm.store.segments"
local tables = require "lm.store.tables"

local audit = {}

--- Rows that should not exist, by what to call them.
local STRAYS = {
  { "a chunk belongs to no segment", "chunks WHERE segment NOT IN (SELECT id FROM segments)" },
  { "a chunk's bytes belong to no segment", "bodies WHERE id NOT IN (SELECT body FROM chunks)" },
  { "a patch belongs to no chunk", "patches WHERE body NOT IN (SELECT body FROM chunks WHERE patched)" },
  { "two chunks share their bytes", "chunks GROUP BY body HAVING count(*) > 1" },
  { "a manifest is missing", "nodes WHERE manifest NOT NULL AND manifest NOT IN (SELECT id FROM manifests)" },
}

--- What is wrong with the file's pages and its ordinary tables.
---@param database lm.Database
---@return string[]
function audit.file(database)
  local verdict = database:run("PRAGMA integrity_check(1)")[1].integrity_check
  if verdict ~= "ok" then
    return { "SQLite finds: " .. verdict:match "[^\n]*$" }
  end
  local problems = {}
  for _, name in ipairs(checksums.failing(database)) do
    problems[#problems + 1] = ("its table %s fails its check"):format(name)
  end
  for _, stray in ipairs(STRAYS) do
    problems[#problems + 1] = database:run("SELECT 1 FROM " .. stray[2] .. " LIMIT 1")[1] and stray[1]
  end
  return problems
end

--- What is wrong with one chunk, which follows the id `last`.
---@param session lm.Session
---@param stored lm.StoredTable
---@param chunk lm.Chunk
---@param batch lm.Batch Its rows.
---@param last string
---@return string?
local function chunk_problem(session, stored, chunk, batch, last)
  local rows = batch:size()
  local patch <close> = chunk.patched > 0 and segments.patch_of(session, chunk)
  if rows ~= chunk.rows or patch and patch:size() ~= chunk.patched then
    return "a chunk does not have the rows that its segment counts"
  elseif chunk.first <= last or rows > 0 and (batch:get(1, 1) or "") < chunk.first then
    return "its chunks are out of order"
  end
  for i, column in ipairs(stored.columns) do
    local type, filled = batch:type(1 + i)
    if filled and type ~= column.type then
      return ("column %s holds %s, not %s"):format(column.name, type, column.type)
    end
  end
end

--- Reads all of a table. Raises if a chunk cannot be read.
---@param session lm.Session
---@param stored lm.StoredTable
---@return string? problem
function audit.table(session, stored)
  local flow, ids = tables.read_whole(session, stored), audit_ids(1)
  local next_chunk, rows, last = segments.chunks(session, stored.segment), 0, ""
  flow:step(ids)
  for batch in flow:batches() do
    local chunk = next_chunk() --[[@as lm.Chunk]]
    local problem = chunk_problem(session, stored, chunk, batch, last)
    if problem then
      return problem
    end
    rows, last = rows + chunk.rows, chunk.rows > 0 and batch:get(1, chunk.rows) or chunk.first
  end
  if ids:counts() > 0 then
    return "its rows are out of order"
  end
  return rows ~= stored.rows and ("it has %d rows, not %d"):format(rows, stored.rows) or nil
end

---@param flow lm.Flow
---@return integer
local function sum_of_ids(flow)
  local ids = audit_ids(flow.hidden.id)
  flow:step(ids)
  flow:finish()
  return (select(2, ids:counts()))
end

--- Whether an index has the entries that its table's rows call for, and no others.
---@param session lm.Session
---@param index lm.StoredIndex
---@return boolean
function audit.index(session, index)
  return sum_of_ids(index:entries_of(index.table)) == sum_of_ids(tables.read_whole(session, index.entries))
end

return audit
