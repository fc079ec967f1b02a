--- Turns a question into SQL through a model, and runs that within a scope and a time limit.
local Catalog = require "lm.store.catalog"
local Sql = require "lm.sql.query"
local Tokens = require "lm.sql.tokens"
local endpoint = require "lm.ask.endpoint"
local errors = require "lm.errors"
local names = require "lm.names"
local prompt = require "lm.ask.prompt"
local schema = require "lm.store.schema"
local typed = require "lm.sql.typed"

---@class lm.AskOptions
---@field endpoint? string
---@field model? string
---@field key_env? string
---@field ca_file? string
---@field scope? string
---@field timeout? integer Seconds for the statement.

---@class lm.Answer: lm.Flow
---@field sql string
---@field disputed { table: string, key: string?, columns: string }[] The first of those that it relied on.
---@field disputed_count integer

local TIMEOUT, MOST_NAMED = 10, 1000

local DISPUTED = [[
SELECT %s AS "table", %s AS key, columns, count(*) OVER () AS total FROM (
  SELECT t.*, (SELECT group_concat(j.key, ', ') FROM json_each(t._conflicts) j WHERE %s) AS columns
  FROM (SELECT %s, _conflicts FROM %s WHERE lm_mark(%s, _rowid_, 0) AND _conflicts <> '{}') t)
WHERE columns NOT NULL LIMIT %d]]

--- The query for a table's marked rows that have a conflict in one of the columns used.
---@param stored lm.StoredTable
---@param used table<string, true>
---@return string
local function disputed_in(stored, used)
  local parts, key, columns, place = {}, {}, {}, typed.string(stored.name)
  for i, part in ipairs(stored.key or { { column = "_rowid_" } }) do
    parts[i], key[i] = { sql = ("%s AS k%d"):format(typed.name(part.column), i) }, "k" .. i
  end
  for i, name in ipairs(names.sorted(used)) do
    columns[i] = typed.constant(name)
  end
  local test = used._conflicts and "true" or ("j.key IN (%s)"):format(typed.joined(columns))
  local spelled = ("CAST(%s AS TEXT)"):format(table.concat(key, " || ',' || "))
  return DISPUTED:format(place, spelled, test, typed.joined(parts), typed.name(stored.name), place, MOST_NAMED)
end

--- Runs a statement to its end, and then finds the disputed rows among those that it used.
---@param sql lm.Sql
---@param text string
---@return lm.Answer
local function run(sql, text)
  local used = {}
  local answer = sql:run(text, used) --[[@as lm.Answer]]
  answer:survey(function() end)
  answer.sql, answer.disputed, answer.disputed_count = text, {}, 0
  for _, place in ipairs(names.sorted(used)) do
    local stored = sql.tables[place]
    local conflicts = names.find(stored.columns, "_conflicts")
    local rows = conflicts and conflicts.type == "conflicts" and sql:run(disputed_in(stored, used[place])):list() or {}
    answer.disputed_count = answer.disputed_count + (rows[1] and rows[1].total or 0)
    for _, row in ipairs(rows) do
      table.insert(answer.disputed, { table = row.table, key = row.key, columns = row.columns })
    end
  end
  return answer
end

--- Calls `work` with the scope's tables as they are now. No snapshot is held while a model thinks.
---@param hub lm.Hub
---@param options lm.AskOptions
---@param work fun(sql: lm.Sql, text: string): any
---@param text string
---@return any result
---@return lm.Error? refusal
local function attempt(hub, options, work, text)
  local session <close> = hub.store:read()
  local sql <close> =
    Sql.open(session, Catalog.load(session), { scope = options.scope, timeout = options.timeout or TIMEOUT })
  local done, result = xpcall(work, errors.traced, sql, text)
  if not done and not (errors.is(result) and (result.status == 400 or result.status == 404)) then
    error(result, 0)
  end
  return done and result or nil, not done and result or nil
end

---@param hub lm.Hub
---@param scope? string
---@return string
local function describe(hub, scope)
  local session <close> = hub.store:read()
  local catalog = Catalog.load(session)
  local schemas = schema(catalog, scope)
  if #schemas == 0 then
    errors.raise(409, "there are no tables to ask about yet; lm build MANIFEST makes them")
  end
  return prompt.describe(schemas, catalog)
end

---@param hub lm.Hub
---@param question any
---@param options lm.AskOptions
---@return lm.Answer
return function(hub, question, options)
  if type(question) ~= "string" or not utf8.len(question) or not question:find "%S" then
    errors.raise(400, "ask: got %s; use a question in UTF-8", errors.show(question))
  end
  local complete = endpoint.open(options)
  local messages =
    { { role = "system", content = describe(hub, options.scope) }, { role = "user", content = question } }
  local text = prompt.statement(complete(messages))
  if not Tokens.is_select(Tokens.split(text)) then
    errors.raise(400, "the model gave no SELECT, so nothing was run. It said:\n%s", text)
  end
  -- A mistake that shows before any row is read can go back to the model. A later one may quote a value.
  local _, mistake = attempt(hub, options, Sql.run, text)
  if mistake then
    messages[3] = { role = "assistant", content = text }
    messages[4] =
      { role = "user", content = ("That failed: %s\nReply with the corrected statement."):format(mistake.message) }
    text = prompt.statement(complete(messages))
  end
  local answer, refusal = attempt(hub, options, run, text)
  if refusal then
    errors.raise(400, "the model's statement failed: %s\n%s", refusal.message, text)
  end
  return answer
end
