--- What an export's `to` names: a file, an object in S3, or a table in a database.
local deliver = require "lm.write.deliver"
local field = require "lm.manifest.field"
local formats = require "lm.write.formats"
local paths = require "lm.paths"
local query = require "lm.query"
local secret = require "lm.remote.secret"

local target = {}

---@class lm.ExportOptions: lm.Query
---@field to string|lm.Declaration
---@field format? string
---@field verbatim? boolean
---@field into? string
---@field mode? "insert"|"upsert"|"replace"
---@field key? string[]
---@field password_env? string
---@field timeout? integer
---@field force? boolean

local SQLITE_EXTENSIONS = { sqlite = true, sqlite3 = true, db = true }
local POSTGRES_SECONDS = 600

local database = field.shape("an lm.sqlite or an lm.postgres", function(value)
  return type(value) == "table" and (value._kind == "sqlite" or value._kind == "postgres")
end)

---@type lm.Field[]
target.fields = {
  {
    "to",
    field.either(field.path, database),
    "A file, an s3:// or postgresql:// address, or a database's table. The extension names the format.",
    required = true,
  },
  { "format", field.name, "The format, if the extension does not name it." },
  { "verbatim", field.boolean, "Do not guard text that a spreadsheet would run." },
  { "into", field.name, "The table in a database. Default: the name of what is written." },
  { "mode", field.choice { "insert", "upsert", "replace" }, "What to do with the rows of a table that exists." },
  { "key", field.columns, "What upsert knows a row by. Default: the target's primary key, else the entity's key." },
  { "password_env", secret.variable, "The variable that holds the password for a postgresql:// address." },
}
for _, list in ipairs { query.fields, require("lm.remote.http").fields, require("lm.remote.s3").fields } do
  table.move(list, 1, #list, #target.fields + 1, target.fields)
end

--- The fields that go with only some kinds of target.
local RESTRICTED = {
  { "a database", { sqlite = true, postgres = true }, "into mode key" },
  { "a postgresql:// address", { postgres = true }, "password_env" },
  { "a server", { postgres = true, s3 = true }, "timeout" },
  {
    "an s3:// address",
    { s3 = true },
    "retries ca_file endpoint region access_key_env secret_key_env session_token_env anonymous",
  },
}

---@param options lm.ExportOptions
---@return "file"|"s3"|"sqlite"|"postgres"|nil
function target.kind(options)
  local to = options.to
  if type(to) == "table" then
    return to._kind
  end
  to = to:lower()
  if to == "-" or paths.is_url(to) then
    return to:find "^s3:" and "s3"
      or to:find "^postgres:" and "postgres"
      or to:find "^postgresql:" and "postgres"
      or nil
  end
  local extension = to:match "%.(%w+)$"
  local is_sqlite = SQLITE_EXTENSIONS[extension] or options.into and not formats.with_extension(extension)
  return (options.format == "sqlite" or not options.format and is_sqlite) and "sqlite" or "file"
end

--- The table to write, as a source that reads it would be declared; nil for a file or an object.
---@param options lm.ExportOptions
---@param title string The name of what is written.
---@return lm.Declaration?
function target.database(options, title)
  local kind, to = target.kind(options), options.to
  if type(to) == "table" then
    return to
  elseif kind == "sqlite" then
    return { _kind = kind, path = to, table = options.into or title }
  elseif kind == "postgres" then
    local timeout = options.timeout or POSTGRES_SECONDS
    return {
      _kind = kind,
      url = to,
      table = options.into or title,
      password_env = options.password_env,
      timeout = timeout,
    }
  end
end

--- A database's path, or an address that tells it from others and holds no secret.
---@param source lm.Declaration
---@return string
function target.address(source)
  if source.path then
    return source.path
  end
  local url = source.url and require("lm.core.postgres").parse(source.url) or {}
  local host, port = source.host or url.host or source.url_env and "$" .. source.url_env or "", source.port or url.port
  return ("postgresql://%s%s/%s"):format(host, port and ":" .. port or "", source.database or url.dbname or "")
end

--- Tells a target from any other.
---@param options lm.ExportOptions
---@param title string
---@return string
function target.place(options, title)
  local source = target.database(options, title)
  if not source then
    return options.to --[[@as string]]
  end
  return ("%s:%s%s"):format(target.address(source), source.schema and source.schema .. "." or "", source.table)
end

---@param options lm.ExportOptions
---@param kind string
---@param report fun(path: string, message: string)
local function check_database(options, kind, report)
  local to = options.to
  if options.format and options.format ~= kind then
    report("format", "does not go with a database; leave it out")
  elseif options.key and options.mode ~= "upsert" then
    report("key", "goes with the mode upsert")
  elseif type(to) == "table" and not to.table then
    report("to", "has a query, which cannot be written to; give a table")
  elseif type(to) == "table" and (options.into or options.password_env or options.timeout) then
    report("to", ("is an lm.%s, which takes the place of into, password_env and timeout"):format(kind))
  elseif type(to) == "string" and kind == "postgres" then
    field.check(require("lm.remote.postgres").url, to, "to", { report = report })
  end
end

---@param options lm.ExportOptions
---@param report fun(path: string, message: string)
function target.check(options, report)
  local kind = target.kind(options)
  if not kind then
    local shown = options.to == "-" and '"-"' or paths.show(options.to --[[@as string]])
    return report("to", ("cannot write to %s; name a file, or an s3:// or postgresql:// address"):format(shown))
  end
  for _, restricted in ipairs(RESTRICTED) do
    for name in restricted[3]:gmatch "%S+" do
      if options[name] ~= nil and not restricted[2][kind] then
        report(name, ("goes with %s; leave it out"):format(restricted[1]))
      end
    end
  end
  if kind == "sqlite" or kind == "postgres" then
    return check_database(options, kind, report)
  end
  local _, message = deliver.format(options --[[@as lm.Target]], kind == "file" and { "sqlite" } or nil)
  return message and report("to", message)
end

return target
