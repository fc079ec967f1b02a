--- Writing to PostgreSQL. Rows are copied into a temporary table first, where they can be checked.
local Flow = require "lm.flow"
local errors = require "lm.errors"
local names = require "lm.names"
local postgres = require "lm.remote.postgres"
local quote = require("lm.names").quote
local settings = require "lm.settings"

local MARK = "Made by lm export."
local LONGEST_NAME = 63

local TABLE = [[SELECT oid::text, obj_description(oid, 'pg_class') AS comment,
  (SELECT min(conrelid::regclass::text) FROM pg_constraint
    WHERE confrelid = c.oid AND conrelid <> c.oid AND confdeltype NOT IN ('a', 'r')) AS cascades
  FROM pg_class AS c WHERE oid = to_regclass($1)]]

local COLUMNS = [[SELECT attname AS name, format_type(atttypid, atttypmod) AS type,
  (SELECT 1 FROM pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY (indkey)) AS key
  FROM pg_attribute WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum]]

--- The same for one database, by whatever name and user it is reached.
local DATABASE = "SELECT current_database() || extract(epoch FROM pg_postmaster_start_time()) AS id"

---@class lm.PostgresWriter: lm.Writer
---@field private db lm.Postgres
---@field private source lm.Declaration
local Writer = {}
Writer.__index = Writer

Writer.types = { numeric = "NUMERIC", bigint = "BIGINT", date = "DATE", timestamp = "TIMESTAMPTZ", boolean = "BOOLEAN" }

--- A statement's rows, as text.
---@param db lm.Postgres
---@param sql string
---@param parameters? string[]
---@return table<string, string>[]
local function ask(db, sql, parameters)
  local columns = db:start(sql, parameters)
  for _, column in ipairs(columns) do
    column.type = "text"
  end
  return Flow.new("the answer", columns, function()
    return db:read(settings.chunk_rows, settings.chunk_bytes)
  end):list()
end

---@param source lm.Declaration
---@param name string
---@return string
function Writer.identity(source, name)
  local given = postgres.parameters(source, name)
  return ("%s %s %s %s"):format(given.host, given.port or 5432, given.dbname, given.user)
end

---@param request lm.ExportRequest
---@return lm.PostgresWriter
function Writer.begin(request)
  local source = request.database --[[@as lm.Declaration]]
  local db = postgres.connect(source, require("lm.export.target").address(source))
  ask(db, "BEGIN")
  ask(db, "SET LOCAL TimeZone = 'UTC'")
  return setmetatable({ db = db, source = source, name = request:name() }, Writer)
end

--- Calls `work`, and adds to a refusal what more the server said: the row, the column and the value.
---@param work function
---@param ... any
---@return any
---@private
function Writer:explaining(work, ...)
  local done, result = pcall(work, self.db, ...)
  if not done and errors.is(result) and result.status == 400 then
    local detail, context = self.db:refusal()
    local copied = context and context:match "^COPY lm_stage, line (%d+, column [^\n]*)"
    for _, more in ipairs { detail or "", copied and "In row " .. copied or "" } do
      result.message = result.message .. (more ~= "" and "\n  " .. more:gsub("%c", " ") or "")
    end
  end
  return done and result or not done and error(result, 0)
end

function Writer:run(sql)
  return self:explaining(ask, sql)
end

function Writer:find(source)
  local relation = postgres.relation(source)
  for name in source.table:gmatch(source.schema and ".+" or "[^.]+") do
    self:expect_short(name)
  end
  local found = ask(self.db, TABLE, { relation })[1] --[[@as table]]
  if found then
    found.relation, found.ours = relation, found.comment == MARK
    found.columns = ask(self.db, COLUMNS, { found.oid })
  end
  return found
end

--- The server would cut a longer name short.
---@param name string
---@private
function Writer:expect_short(name)
  if #name > LONGEST_NAME then
    local message = "%s: the name %s is longer than the %d bytes that PostgreSQL keeps; use a shorter one"
    errors.raise(400, message, self.name, errors.show(name), LONGEST_NAME)
  end
end

function Writer:create(source, parts, ours)
  for _, part in ipairs(parts) do
    self:expect_short(((part:match '^"(.*)" %u+$' or ""):gsub('""', '"')))
  end
  self:run(("CREATE TABLE %s (%s)"):format(postgres.relation(source), table.concat(parts, ", ")))
  if ours then
    self:run(("COMMENT ON TABLE %s IS '%s'"):format(postgres.relation(source), MARK))
  end
end

--- A statement locks every table that it reads, through views too, even if it is asked for no row.
---@param db lm.Postgres
---@param from lm.Declaration
---@param oid string
---@return boolean
local function reads(db, from, oid)
  local statement = from.query and from.query:gsub("[%s;]+$", "") or "SELECT * FROM " .. postgres.relation(from)
  ask(db, "SAVEPOINT probe")
  local locked = pcall(ask, db, ("SELECT FROM (%s\n) AS asked LIMIT 0"):format(statement))
    and ask(
      db,
      "SELECT 1 FROM pg_locks WHERE pid = pg_backend_pid() AND relation = $1::oid AND mode = 'AccessShareLock'",
      { oid }
    )[1]
  ask(db, "ROLLBACK TO probe")
  return locked and true or false
end

--- A source that cannot be reached now is taken to be here if its address is the same.
function Writer:feeds(found, from)
  local oid, address = (found --[[@as table]]).oid, require("lm.export.target").address
  local reached, db = pcall(require("lm.connectors.postgres").connect, from)
  if not reached then
    return address(from) == address(self.source) and reads(self.db, from, oid)
  end
  local _db <close> = db
  return ask(db, DATABASE)[1].id == ask(self.db, DATABASE)[1].id and reads(db, from, oid)
end

function Writer:lock(found)
  self:run(("LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE"):format(found.relation))
end

--- The type that holds exactly what a column would round without a word; nil if it rounds nothing.
---@param column lm.TargetColumn
---@return string?
local function exact_type(column)
  local declared = column.declared
  if declared:find "^numeric%b()$" or declared == "real" or declared == "double precision" then
    return "numeric"
  elseif column.type == "timestamp" and (declared == "date" or declared:find "^timestamp%(") then
    return "timestamptz"
  end
end

function Writer:stage(flow)
  local parts, listed, slots, taken, checks = {}, {}, {}, {}, {}
  local function add(name, type, slot)
    table.insert(listed, quote(name))
    parts[#listed], slots[#listed] = quote(name) .. " " .. type, slot
  end
  for _, column in ipairs(flow.columns) do
    taken[names.caseless(column.name)] = true
    add(column.name, column.declared, column.slot)
  end
  for _, column in
    ipairs(flow.columns --[=[@as lm.TargetColumn[]]=])
  do
    local type = exact_type(column)
    if type then
      checks[#checks + 1] = { column = column, type = type, twin = names.unused("exact", taken) }
      add(checks[#checks].twin, type, column.slot)
    end
  end
  -- With one column, the text \. would end the data, and a null would be quoted.
  if #slots == 1 then
    add(names.unused("spare", taken), "text", slots[1])
  end
  self:run(("CREATE TEMP TABLE lm_stage (%s)"):format(table.concat(parts, ", ")))
  self:run "COPY lm_stage FROM STDIN (FORMAT csv)"
  flow:step(require("lm.core.write").csv(slots, true))
  local rows = 0
  for batch in flow:batches() do
    self.db:copy(batch)
    rows = rows + batch:size()
  end
  self:explaining(self.db.copy)
  for _, check in ipairs(checks) do
    self:expect_exact(check.column, check.twin, check.type)
  end
  return rows
end

--- Raises if a staged column differs from its twin, which holds the same values exactly.
---@param column lm.TargetColumn
---@param twin string
---@param type string
---@private
function Writer:expect_exact(column, twin, type)
  local sql = "SELECT %s AS given, %s AS kept FROM lm_stage WHERE %s::text::%s <> %s LIMIT 1"
  local changed = self:run(sql:format(twin, quote(column.name), quote(column.name), type, twin))[1]
  if changed then
    local message = "%s: the column %s is %s, which would change %s to %s; widen it, or round the value first"
    errors.raise(400, message, self.name, column.name, column.declared, changed.given, changed.kept)
  end
end

function Writer:settle()
  self:run "SET CONSTRAINTS ALL IMMEDIATE"
end

function Writer:receipt()
  return self:run("SELECT pg_current_xact_id() AS transaction")[1]
end

function Writer:landed(_, receipt)
  if receipt.transaction == self:receipt().transaction then
    return true
  end
  -- A server that was restored or replaced may not have come to that transaction yet.
  local sql = "SELECT pg_xact_status($1::xid8) AS status WHERE $1::xid8 < pg_current_xact_id()"
  local status = (ask(self.db, sql, { receipt.transaction })[1] or {}).status
  if status == "in progress" then
    errors.raise(409, "%s is still being written by an earlier build; try again when it ends", self.name)
  end
  return status == "committed"
end

function Writer:commit()
  self:run "COMMIT"
end

function Writer:close()
  self.db:close()
end

return Writer
