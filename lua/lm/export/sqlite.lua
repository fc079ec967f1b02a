--- Writing to a SQLite file.
local core = require "lm.core.export"
local errors = require "lm.errors"
local lfs = require "lfs"
local names = require "lm.names"
local paths = require "lm.paths"
local quote = require("lm.names").quote
local system = require "lm.core.system"

local MARK, MARKED = "/* Made by lm export, with %d columns. */", "/%* Made by lm export, with (%d+) columns%. %*/"
local SETTINGS = "PRAGMA busy_timeout = 10000; PRAGMA cell_size_check = ON; PRAGMA foreign_keys = ON"

local CASCADES = [[SELECT child.name FROM sqlite_schema AS child, pragma_foreign_key_list(child.name) AS link
  WHERE child.type = 'table' AND link."table" = ?1 COLLATE NOCASE AND child.name <> ?1
  AND link.on_delete NOT IN ('NO ACTION', 'RESTRICT')]]

---@class lm.SqliteWriter: lm.Writer
---@field package database lm.Database
---@field private path string
---@field private made? string A file that is removed unless it is committed: `path`, or one to replace it.
---@field private rowid? integer Of the last row inserted.
local Writer = {}
Writer.__index = Writer

--- SQLite has no decimals, and would make floats of them in a column whose type lacks the word TEXT.
Writer.types =
  { numeric = "DECIMAL_TEXT", bigint = "BIGINT", date = "DATE", timestamp = "TIMESTAMP", boolean = "BOOLEAN" }

---@param source lm.Declaration
---@return string
function Writer.identity(source)
  return system.real_path(source.path) or source.path
end

--- Whether a file holds something other than a database.
---@param path string
---@return boolean
local function is_foreign(path)
  local probe <close> = require("lm.core.sqlite").open(path, path, "write")
  local read, failure = pcall(probe.execute, probe, "PRAGMA schema_version")
  return not read and errors.is(failure) and (failure --[[@as lm.Error]]).status == 400
end

--- Raises unless the file, which is open, may be written.
---@param request lm.ExportRequest
---@param shown string
---@package
function Writer:expect_writable(request, shown)
  local options = request.options
  if self:run("PRAGMA application_id")[1].application_id == require("lm.core.sqlite").APPLICATION_ID then
    errors.raise(400, "cannot export to %s: it is a store of lm; choose another path", shown)
  end
  local meant = request.job or options.force or options.mode or options.into or type(options.to) == "table"
  if not meant and self:run("SELECT 1 FROM sqlite_schema LIMIT 1")[1] then
    errors.raise(409, "%s exists; pass --force to write the table %s in it", shown, request.title)
  end
end

---@param request lm.ExportRequest
---@return lm.SqliteWriter
function Writer.begin(request)
  local path, options = Writer.identity(request.database --[[@as lm.Declaration]]), request.options
  local self, shown = setmetatable({ path = path, name = request:name() }, Writer), paths.show(request.database.path)
  local kind = lfs.attributes(path, "mode")
  if lfs.attributes(paths.folder(path), "mode") ~= "directory" then
    errors.raise(400, "cannot write %s: its folder does not exist; make it first", shown)
  elseif kind and kind ~= "file" then
    errors.raise(400, "cannot write %s: it is not a regular file; name a file", shown)
  elseif not kind then
    self.made = path
  elseif not (options.mode or options.into or request.job) and is_foreign(path) then
    if not options.force then
      errors.raise(409, "%s exists; pass --force to replace it", shown)
    end
    self.made = ("%s/.lm-%016x"):format(paths.folder(path), math.random(0))
  end
  self.database = require("lm.core.sqlite").open(self.made or path, shown, "create")
  local begun, failure = pcall(function()
    self.database:execute(SETTINGS)
    self:expect_writable(request, shown)
    self.database:execute "BEGIN IMMEDIATE; PRAGMA defer_foreign_keys = ON"
  end)
  if not begun then
    self:close()
    error(failure, 0)
  end
  return self
end

function Writer:run(sql)
  return (self.database:run(sql))
end

function Writer:find(source)
  local database = self.database
  local entry = database:run(
    "SELECT name, sql FROM sqlite_schema WHERE name = ? COLLATE NOCASE AND type IN ('table', 'view')",
    source.table
  )[1]
  if not entry then
    return nil
  end
  local made = tonumber(entry.sql:match(MARKED) or "")
  local found = { relation = "main." .. quote(entry.name), name = entry.name, ours = made ~= nil }
  found.columns = database:run("SELECT name, type, pk FROM pragma_table_info(?, 'main')", entry.name)
  for _, column in ipairs(found.columns) do
    column.key = column.pk > 0
  end
  found.remakable = made == #found.columns
    and #database:run("SELECT 1 FROM sqlite_schema WHERE tbl_name = ? COLLATE NOCASE", entry.name) == 1
  found.cascades = (database:run(CASCADES, entry.name)[1] or {}).name
  return found
end

function Writer:create(source, parts, ours)
  local mark = ours and MARK:format(#parts) or ""
  self:run(("CREATE TABLE main.%s (%s\n  %s)"):format(quote(source.table), mark, table.concat(parts, ",\n  ")))
end

--- The plan of a statement names every table that it reads, through views too.
function Writer:feeds(found, from)
  local ours, theirs = lfs.attributes(self.path), lfs.attributes(from.path) or {}
  if ours.ino ~= theirs.ino or ours.dev ~= theirs.dev then
    return false
  end
  local planned, plan = pcall(self.run, self, "EXPLAIN " .. (from.query or ("SELECT * FROM " .. quote(from.table))))
  for _, instruction in ipairs(planned and plan or {}) do
    if instruction.opcode == "OpenRead" or instruction.opcode == "ReopenIdx" then
      local read = self.database:run("SELECT tbl_name FROM sqlite_schema WHERE rootpage = ?", instruction.p2)[1]
      if read and found.relation == "main." .. quote(read.tbl_name) then
        return true
      end
    end
  end
  return from.table ~= nil and names.caseless(found.relation) == names.caseless("main." .. quote(from.table))
end

--- What a column of a declared type does to values, by SQLite's rules.
---@param declared string
---@return "t"|"n"|"r" letter For lm.core.export.insert.
---@return string type One that does the same.
local function affinity(declared)
  declared = declared:upper()
  if declared:find "INT" then
    return "n", "NUMERIC"
  elseif declared:find "CHAR" or declared:find "CLOB" or declared:find "TEXT" then
    return "t", "TEXT"
  elseif declared:find "BLOB" or declared == "" then
    return "t", "BLOB"
  elseif declared:find "REAL" or declared:find "FLOA" or declared:find "DOUB" then
    return "r", "REAL"
  end
  return "n", "NUMERIC"
end

function Writer:insert(flow, relation)
  local columns, listed, affinities, rows = table.move(flow.columns, 1, #flow.columns, 1, {}), {}, "", 0
  for i, column in ipairs(columns) do
    listed[i], affinities = quote(column.name), affinities .. affinity(column.declared)
  end
  local sql = ("INSERT INTO %s (%s) VALUES (%s)"):format(relation, table.concat(listed, ", "), ("?"):rep(#listed, ", "))
  flow:narrow()
  for batch in flow:batches() do
    core.insert(self.database, sql, affinities, batch)
    for _, fault in ipairs(batch:take_faults(true) or {}) do
      local column, value = columns[fault.slot], errors.show(fault.cells[fault.slot])
      local message = "%s: the column %s is %s, which would change %s; make it TEXT, or change the value first"
      errors.raise(400, message, self.name, column.name, column.declared, value)
    end
    rows = rows + batch:size()
  end
  self.rowid = rows > 0 and select(2, self.database:run "SELECT 1") or nil
  return rows
end

function Writer:stage(flow)
  local parts = {}
  for i, column in ipairs(flow.columns) do
    parts[i] = quote(column.name) .. " " .. select(2, affinity(column.declared))
  end
  self:run(("CREATE TEMP TABLE lm_stage (%s)"):format(table.concat(parts, ", ")))
  return self:insert(flow, "temp.lm_stage")
end

function Writer:settle()
  if core.has_orphans(self.database) then
    errors.raise(400, "%s: FOREIGN KEY constraint failed", self.name)
  end
end

--- A hash of one row, or where rows have no ids, their number.
---@param found lm.TargetTable
---@param rowid? integer
---@return string
---@private
function Writer:probe(found, rowid)
  local has_ids, rows =
    pcall(self.database.run, self.database, ("SELECT * FROM %s WHERE _rowid_ = ?"):format(found.relation), rowid)
  local row, parts = has_ids and (rows[1] or {}) or self:run("SELECT count(*) FROM " .. found.relation)[1], {}
  for i, name in ipairs(names.sorted(row)) do
    parts[i] = ("%q"):format(row[name])
  end
  return system.hash(table.concat(parts, ","))
end

function Writer:receipt(found)
  return { rowid = self.rowid and tostring(self.rowid), hash = self:probe(found, self.rowid) }
end

function Writer:landed(found, receipt)
  return self:probe(found, receipt.rowid and math.tointeger(receipt.rowid)) == receipt.hash
end

function Writer:commit()
  self.database:execute "COMMIT"
  if self.made and self.made ~= self.path then
    local moved, reason = os.rename(self.made, self.path)
    if not moved then
      errors.raise(500, "cannot write %s: %s", self.name, reason)
    end
  end
  self.made = nil
end

--- Another process may have written to a new file meanwhile; then it stays.
function Writer:close()
  self.database:close()
  if self.made and (self.made ~= self.path or lfs.attributes(self.path, "size") == 0) then
    os.remove(self.made)
  end
end

return Writer
