--- A table or a query in a SQLite file.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"
local paths = require "lm.paths"
local query = require "lm.read.query"
local settings = require "lm.settings"

local TABLES = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') ORDER BY name"

---@param source lm.Declaration
---@param database lm.Database
---@return string
local function select_all(source, database)
  local tables = database:run(TABLES)
  local found = names.find(tables, source.table)
  if not found then
    local advice = names.advice(source.table, names.of(tables))
    errors.raise(400, "%s has no table %s; %s", paths.show(source.path), errors.show(source.table), advice)
  end
  return "SELECT * FROM " .. names.quote(assert(found).name)
end

---@param source lm.Declaration
---@return lm.Database
local function connect(source)
  if require("lfs").attributes(source.path, "mode") ~= "file" then
    errors.raise(404, "%s: there is no file %s", declare.where(source), paths.show(source.path))
  end
  local database = require("lm.core.sqlite").open(source.path, paths.show(source.path), "read")
  database:execute "PRAGMA busy_timeout = 5000; PRAGMA cell_size_check = ON"
  return database
end

---@param source lm.Declaration
---@param database lm.Database
---@param sql string
---@param zones lm.Zones
---@return lm.Flow
local function read(source, database, sql, zones)
  local cursor <close>, columns = require("lm.core.cursor").open(database, sql)
  query.check_columns(source, columns)
  local loose <close> = require("lm.read.loose").new(paths.show(source.path))
  loose:drain(function()
    return cursor:read(settings.chunk_rows, settings.chunk_bytes)
  end)
  for _, declared in ipairs(columns) do
    local column = loose:column(declared.name)
    column.type = column.type or declared.type
  end
  return loose:flow(zones)
end

---@type lm.DatabaseDefinition
return {
  summary = "Reads a table or a query from a SQLite file, which it never changes.",
  example = 'lm.sqlite { path = "shop.sqlite", table = "orders" }',
  fields = {
    { "path", field.path, "The file.", required = true },
    { "table", field.name, "A table or a view." },
    { "query", field.name, "One SELECT, in place of `table`." },
  },
  check = query.check,

  files = function(source)
    return { source.path }
  end,

  connect = connect,
  select = select_all,
  read = read,

  open = function(source, context)
    local database <close> = connect(source)
    local zones = require "lm.land.zones"(context.connector)
    local flow = read(source, database, source.query or select_all(source, database), zones)
    flow.hidden.file = flow:add(require("lm.core.step").constant("text", source.path))
    return flow
  end,
}
