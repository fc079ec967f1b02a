--- How a declaration names a PostgreSQL server, and how it is connected to.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"
local secret = require "lm.remote.secret"

local postgres = {}

local CONNECT_SECONDS = 15
local NOT_A_URL = "is not a URL such as postgresql://user@host:5432/database"

--- Whatever the server's defaults, values are spelled as lm reads them and floats lose no digit.
local SESSION = [[select set_config('DateStyle', 'ISO', false), set_config('extra_float_digits', '3', false),
  set_config('bytea_output', 'hex', false), set_config('IntervalStyle', 'iso_8601', false)]]

--- A URL is never shown, in case it holds a password.
postgres.url = field.shape("a URL", function(value)
  return type(value) == "string"
end, function(value, path, checker)
  local parameters = require("lm.core.postgres").parse(value)
  if not parameters then
    checker.report(path, NOT_A_URL)
  elseif parameters.password or parameters.sslpassword or value:find "@.*@" then
    checker.report(path, "holds a password, which would be stored; take it out and name its variable in password_env")
  end
  return value
end)

---@type lm.Field[]
postgres.fields = {
  {
    "url",
    postgres.url,
    "postgresql://user@host:5432/database, with libpq's parameters such as ?sslmode=verify-full.",
  },
  { "url_env", secret.variable, "The environment variable that holds the URL, which may then have a password." },
  { "host", field.name, "The server's name or address, or the folder of its socket." },
  { "port", field.integer(1, 65535), "Default: 5432." },
  { "database", field.name, "Default: the user's name." },
  { "user", field.name, "Default: the name of the system's user." },
  { "password_env", secret.variable, "The environment variable that holds the password." },
  { "timeout", field.integer(1, 86400), "How many seconds the server may stay silent.", default = 600 },
}

---@param declaration lm.Declaration
---@param report fun(path: string, message: string)
function postgres.check(declaration, report)
  if declaration.url and declaration.url_env then
    report("", "has both url and url_env; give one")
  elseif not (declaration.url or declaration.url_env or declaration.host or declaration.database) then
    report("", "names no server; give url, url_env, or host and database")
  end
end

--- libpq's parameters. A field overrides the same part of the URL.
---@param declaration lm.Declaration
---@param where string
---@return table<string, string>
function postgres.parameters(declaration, where)
  local address = declaration.url_env and secret.required(declaration.url_env, "url_env", where) or declaration.url
  local given = require("lm.core.postgres").parse(address or "")
  -- With an unescaped @ in a password, part of it would be taken for the host, and shown.
  if not given or (given.host or ""):find ".@" then
    errors.raise(400, "%s: %s %s", where, declaration.url_env, NOT_A_URL)
  end
  ---@cast given -nil
  for key, option in pairs { host = "host", port = "port", dbname = "database", user = "user" } do
    given[key] = declaration[option] and tostring(declaration[option]) or given[key]
  end
  if declaration.password_env then
    given.password = secret.required(declaration.password_env, "password_env", where)
  end
  given.connect_timeout = given.connect_timeout or tostring(math.min(declaration.timeout, CONNECT_SECONDS))
  given.client_encoding, given.fallback_application_name = "UTF8", "lm"
  return given
end

--- A declaration's table as SQL.
---@param declaration lm.Declaration With `table`, and perhaps `schema`.
---@return string
function postgres.relation(declaration)
  local schema, name = declaration.table:match "^([^.]+)%.(.+)$"
  if declaration.schema or not schema then
    schema, name = declaration.schema, declaration.table
  end
  return (schema and names.quote(schema) .. "." or "") .. names.quote(name)
end

--- Runs a statement whose rows do not matter.
---@param db lm.Postgres
---@param sql string
---@param parameters? string[]
function postgres.run(db, sql, parameters)
  db:start(sql, parameters)
  repeat
    local batch <close> = db:read(1, 1)
  until not batch
end

--- The caller closes the connection.
---@param declaration lm.Declaration With `postgres.fields`.
---@param where? string What messages start with. Default: the declaration's place.
---@return lm.Postgres
function postgres.connect(declaration, where)
  where = where or declare.where(declaration)
  local parameters, values = postgres.parameters(declaration, where), {}
  local keys = names.sorted(parameters)
  for i, key in ipairs(keys) do
    values[i] = parameters[key]
  end
  local db = require("lm.core.postgres").connect(where, keys, values, declaration.timeout)
  postgres.run(db, SESSION)
  return db
end

return postgres
