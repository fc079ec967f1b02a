--- Runs read-only SQL on the tables of one snapshot.
local Flow = require "lm.flow"
local Scope = require "lm.sql.scope"
local Tokens = require "lm.sql.tokens"
local checksums = require "lm.store.checksums"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"
local read_select = require "lm.sql.select"
local schema = require "lm.store.schema"
local settings = require "lm.settings"
local typed = require "lm.sql.typed"
local values = require "lm.core.value"

---@class lm.SqlOptions
---@field scope? string Only this scope's tables exist.
---@field timeout? integer Seconds.
---@field parameters? table<string|integer, any>
---@field limit? integer At most this many rows.

---@class lm.Sql
---@field engine lm.Engine
---@field tables table<string, lm.StoredTable> By each name that SQL knows them by, in lower case.
---@field private session lm.Session
---@field private is_timed boolean
---@field private described table<string, lm.Typed[]> Asking the engine again would end its statement.
---@field private places string[]
---@field private parameters table<string|integer, any>
local Sql = {}
Sql.__index = Sql

local PARAMETERS = field.shape("a table of values", function(value)
  return type(value) == "table"
end)

---@type lm.Field[]
Sql.bounds = { { "scope", field.name, "" }, { "timeout", field.integer(1, 86400), "" } }
---@type lm.Field[]
Sql.fields = { { "parameters", PARAMETERS, "" }, { "limit", field.integer(0), "" } }

local LONGEST = 1 << 20
local TYPES = {
  TEXT = "text",
  BIGINT = "bigint",
  BOOLEAN = "boolean",
  ["DECIMAL TEXT"] = "numeric",
  ["DATE TEXT"] = "date",
  ["TIMESTAMP TEXT"] = "timestamp",
}

---@param session lm.Session
---@param catalog lm.Catalog
---@param options lm.SqlOptions
---@return lm.Sql
function Sql.open(session, catalog, options)
  local schemas, claims = schema(catalog, options.scope), {}
  local self = setmetatable({ tables = {}, places = {}, described = {}, parameters = options.parameters or {} }, Sql)
  for _, described in ipairs(schemas) do
    for _, name in ipairs { described.table, described.name:lower() } do
      claims[name] = (claims[name] or 0) + 1
    end
  end
  self.session, self.is_timed = session, options.timeout ~= nil
  self.engine = require("lm.core.sql").open(session.database, options.timeout)
  for i, described in ipairs(schemas) do
    local stored, alias = catalog:table(described.table), described.name:lower()
    self.places[i], self.tables[described.table] = described.table, stored
    self.tables[alias] = claims[alias] == 1 and stored or self.tables[alias]
    self.engine:mount(described.table, claims[alias] == 1 and alias or nil)
  end
  return self
end

function Sql:close()
  self.engine:close()
end
Sql.__close = Sql.close

--- The tokens of the one statement in `text`, which must be a SELECT.
---@param text any
---@return lm.Token[]
---@return string text In NFC, as the tables' text is.
local function statement_in(text)
  if type(text) ~= "string" or not utf8.len(text) or text:find "%z" then
    errors.raise(400, "sql: got %s; use a SELECT in UTF-8", errors.show(text))
  elseif #text > LONGEST then
    errors.raise(400, "sql: the query has %d bytes; use at most %d", #text, LONGEST)
  end
  text = values.convert(text, "text") or ""
  local tokens = Tokens.split(text)
  while tokens[1] and tokens[#tokens].key == ";" do
    table.remove(tokens)
  end
  for _, token in ipairs(tokens) do
    if token.key == ";" then
      errors.raise(400, "sql: there is more than one statement; give one SELECT")
    end
  end
  if not Tokens.is_select(tokens) then
    errors.raise(400, "sql: got %s; tables can only be read, so start with SELECT or WITH", errors.show(text))
  end
  return tokens, text
end

--- What would mend a mistake that SQLite found, if that is plain.
---@param message string
---@param text string
---@return string?
---@private
function Sql:advice(message, text)
  local column, word = message:match "^sql: no such column: (.*)", message:match '^sql: near "([%w_]+)": syntax error'
  local known = {}
  for _, name in ipairs(names.sorted(self.tables)) do
    local columns = text:lower():find(name, 1, true) and names.of(self.tables[name].columns) or {}
    table.move(columns, 1, #columns, #known + 1, known)
  end
  for _, name in ipairs(word and known or {}) do
    if name:lower() == word:lower() or self.tables[word:lower()] then
      return ("if it is a name, write it in double quotes, as %s"):format(typed.name(word))
    end
  end
  if column and text:find("[=<>] *" .. typed.name(column):gsub("%p", "%%%0")) then
    return ("if it is text, write it in single quotes, as %s"):format(typed.string(column))
  end
  local nearest = column and names.nearest(column:match "[^.]*$", known)
  return nearest and ("did you mean %s?"):format(errors.show(nearest)) or nil
end

--- Has SQLite check a statement as it was written, and gives the names of its columns.
---@param text string
---@return string[]
---@private
function Sql:check(text)
  ---@type boolean, any
  local sound, result = pcall(self.engine.prepare, self.engine, text)
  if sound then
    return result
  elseif not errors.is(result) then
    error(result, 0)
  end
  local message = result.message
  local table_name = message:match "^sql: no such table: (.*)"
  if table_name then
    errors.raise(404, "there is no table called %s; %s", errors.show(table_name), names.advice(table_name, self.places))
  end
  local advice = self:advice(message, text)
  error(errors.new(result.status, advice and message .. "; " .. advice or message))
end

---@param name string
---@return lm.Typed[] columns
---@return string? place
---@private
function Sql:columns_of(name)
  local stored, columns = self.tables[name:lower()] or {}, {}
  if self.described[name] then
    return self.described[name], stored.name
  elseif stored.segment then
    checksums.verify(self.session.database, "chunks", stored.segment)
  end
  local column_names, declared = self.engine:prepare("SELECT * FROM " .. typed.name(name))
  for i, column in ipairs(column_names) do
    columns[i] = { sql = "", name = column, type = TYPES[declared[i]], zone = stored.zone }
  end
  self.described[name] = columns
  return columns, stored.name
end

---@param used? table<string, table<string, true>>
---@return lm.Translation
---@private
function Sql:translation(used)
  local function table(name)
    return self:columns_of(name)
  end
  return { select = read_select, table = table, parameters = self.parameters, used = used, reads = {} }
end

--- The rows of a statement, as SQLite gives them. They must be read before the next one is run.
---@param text any
---@param used? table<string, table<string, true>> Has the rows that it uses marked, and gets the columns.
---@return lm.Flow
---@return lm.Select
function Sql:run(text, used)
  local tokens, normal = statement_in(text)
  local headings, select = self:check(normal), Scope.new(self:translation(used)):select(tokens)
  self.engine:prepare(select.sql)
  local columns, types, taken = {}, {}, {}
  for i, heading in ipairs(headings) do
    local type = select.columns[i].type
    types[i] = type ~= "null" and type or "text"
    columns[i] = { name = typed.distinct(heading, taken), type = types[i] }
  end
  return Flow.new("sql", columns, function()
    return self.engine:fetch(types, settings.chunk_rows)
  end), select
end

--- The same rows from a plan, if the statement has one. That may read them all now.
---@param text any
---@param limit? integer
---@return lm.Flow
function Sql:run_quickly(text, limit)
  local flow, select = self:run(text)
  local is_ended = false
  local function plan(tokens, columns, given)
    given.session, given.tables = self.session, self.tables
    given.timed_by = self.is_timed and self.engine or nil
    function given.run(other)
      is_ended = true
      return (self:run(other))
    end
    return require "lm.sql.plan"(given, self:translation(), tokens, columns), given.is_sought
  end
  local planned, is_sought = plan(select.tokens, flow.columns, { limit = limit })
  if planned then
    return planned
  end
  local translation = self:translation()
  translation.stand_ins = not is_sought and require "lm.sql.plan.ahead"(self.engine, select, plan) or nil
  if is_ended or translation.stand_ins then
    self.engine:prepare(Scope.new(translation):select(select.tokens).sql)
  end
  if limit then
    require("lm.query").cut(flow, 0, limit)
  end
  return flow
end

--- The rows of one statement, as a flow that owns what it needs but for the session.
---@param session lm.Session
---@param catalog lm.Catalog
---@param text any
---@param options lm.SqlOptions
---@return lm.Flow
function Sql.flow(session, catalog, text, options)
  local sql = Sql.open(session, catalog, options)
  local ran, flow = xpcall(sql.run_quickly, errors.traced, sql, text, options.limit)
  if not ran then
    sql:close()
    error(flow, 0)
  end
  flow:own(sql)
  return flow
end

return Sql
