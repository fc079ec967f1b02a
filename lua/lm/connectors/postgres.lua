--- A table or a query on a PostgreSQL server.
local Flow = require "lm.flow"
local field = require "lm.manifest.field"
local postgres = require "lm.remote.postgres"
local query = require "lm.read.query"
local settings = require "lm.settings"
local steps = require "lm.core.step"

---@param source lm.Declaration
---@return string
local function select_all(source)
  return "SELECT * FROM " .. postgres.relation(source)
end

---@param source lm.Declaration
---@return lm.Postgres
local function connect(source)
  local db = postgres.connect(source)
  postgres.run(db, "BEGIN READ ONLY")
  return db
end

---@param source lm.Declaration
---@param db lm.Postgres
---@param sql string
---@param zones lm.Zones
---@param parameters? string[]
---@return lm.Flow
local function read(source, db, sql, zones, parameters)
  local columns = db:start(sql, parameters)
  query.check_columns(source, columns)
  local flow = Flow.new(source.table or "query", columns, function()
    return db:read(settings.chunk_rows, settings.chunk_bytes)
  end, { "line" })
  flow.hidden.file = flow:add(steps.constant("text", flow.name))
  flow:step(require("lm.core.loose").typing(columns, zones))
  return flow
end

---@type lm.DatabaseDefinition
return {
  summary = "Reads a table or a query from PostgreSQL, in a read-only transaction.",
  example = 'lm.postgres { host = "db", database = "erp", password_env = "ERP_PASSWORD", table = "orders" }',
  fields = {
    { "table", field.name, "A table or a view, as `name` or `schema.name`, in its exact letter case." },
    { "schema", field.name, "The table's schema. With it, a dot in `table` is part of the name." },
    { "query", field.name, "One SELECT, in place of `table`." },
    table.unpack(postgres.fields),
  },

  check = function(source, report)
    query.check(source, report)
    postgres.check(source, report)
    if source.schema and source.query then
      report("schema", "goes with table; in a query, write the schema before the table's name")
    end
  end,

  connect = connect,
  select = select_all,
  read = read,

  open = function(source, context)
    local db, zones = connect(source), require "lm.land.zones"(context.connector)
    local started, flow = pcall(read, source, db, source.query or select_all(source), zones)
    if not started then
      db:close()
      error(flow, 0)
    end
    flow:own(db)
    return flow
  end,
}
