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
  local schema, name = source.table:match "^([^.]+)%.(.+)$"
  if source.schema or not schema then
    schema, name = source.schema, source.table
  end
  return "SELECT * FROM " .. (schema and query.quote(schema) .. "." or "") .. query.quote(name)
end

---@param source lm.Declaration
---@param db lm.Postgres
---@return { name: string, type: lm.Type }[]
local function start(source, db)
  postgres.run(db, "BEGIN READ ONLY")
  local columns = db:start(source.query or select_all(source))
  query.check_columns(source, columns)
  return columns
end

---@type lm.SourceDefinition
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

  open = function(source, context)
    local db = postgres.connect(source)
    local started, columns = pcall(start, source, db)
    if not started then
      db:close()
      error(columns, 0)
    end
    local name = source.table or "query"
    local flow = Flow.new(name, columns, function()
      return db:read(settings.chunk_rows, settings.chunk_bytes)
    end, { "line" })
    flow:own(db)
    flow.hidden.file = flow:add(steps.constant("text", name))
    flow:step(require("lm.core.loose").typing(columns, context.connector.zone))
    return flow
  end,
}
