--- The hub's methods that query, show and export tables. None runs stored Lua.
local Catalog = require "lm.store.catalog"
local collect = require "lm.api.collect"
local field = require "lm.manifest.field"
local query = require "lm.query"
local shared = require "lm.api.options"

---@class lm.Hub
local Hub = require "lm.api.class"

local checked, FORCE = shared.checked, shared.FORCE

--- The rows that hold every word of `text`, as a flow.
---@param text string
---@param options? lm.SearchOptions
---@return lm.Hits
function Hub:search_flow(text, options)
  local cut = { { "limit", field.integer(0), "" }, { "offset", field.integer(0), "" } }
  options = checked("search", options, { { "scope", field.name, "" }, { "table", field.column, "" } }, cut)
  return self:reading(function(session, catalog)
    local searching = { session = session, progress = self.progress, keeps = not (self.running or self.store.memory) }
    return require "lm.search.hits"(searching, catalog, text, options)
  end) --[[@as lm.Hits]]
end

---@param text string
---@param options? lm.SearchOptions
---@return table[] hits
---@return integer total How many there are, whatever the limit and the offset.
function Hub:search(text, options)
  local hits = self:search_flow(text, options)
  return collect(hits), hits.total
end

--- The rows of one SELECT, as a flow.
---@param text string
---@param options? lm.SqlOptions
---@return lm.Flow
function Hub:sql_flow(text, options)
  local Sql = require "lm.sql.query"
  options = checked("sql", options, Sql.bounds, Sql.fields)
  return self:reading(function(session, catalog)
    local flow = Sql.flow(session, catalog, text, options)
    if self.running or self.store.memory then
      -- The writer's own connection has no snapshot.
      flow:survey(function() end)
    end
    return flow
  end)
end

---@param text string
---@param options? lm.SqlOptions
---@return table[]
function Hub:sql(text, options)
  return collect(self:sql_flow(text, options))
end

--- Has a model turn a question into SQL, and gives its rows as a flow.
---@param question string
---@param options? lm.AskOptions
---@return lm.Answer
function Hub:ask_flow(question, options)
  options = checked("ask", options, require("lm.ask.endpoint").fields, require("lm.sql.query").bounds)
  return require "lm.ask.answer"(self, question, options)
end

---@param question string
---@param options? lm.AskOptions
---@return { sql: string, rows: table[], disputed: table[], disputed_count: integer }
function Hub:ask(question, options)
  local answer = self:ask_flow(question, options)
  return {
    sql = answer.sql,
    rows = collect(answer),
    disputed = answer.disputed,
    disputed_count = answer.disputed_count,
  }
end

--- Writes a table to a file, to S3 or to a database. What exists is replaced only with `force` or a `mode`.
---@param name string
---@param options lm.ExportOptions
---@return { rows: integer, guarded: integer, to: string }
function Hub:export(name, options)
  options = checked("export", options, require("lm.export.target").fields, FORCE)
  return require "lm.export.once"(self, name, options)
end

--- A table's rows and their disagreements, as text for people.
---@param name string
---@param options? lm.ViewOptions
---@return string
function Hub:view(name, options)
  options = checked("view", options, query.fields, { { "width", field.integer(20, 9999), "" } })
  local session <close> = self.store:read()
  return require "lm.view.terminal"(require("lm.view.window").viewing(session, Catalog.load(session), name), options)
end

--- Writes one self-contained HTML page about a table.
---@param name string
---@param options lm.PageOptions
---@return lm.PageWritten
function Hub:page(name, options)
  options = checked("page", options, { { "to", field.path, "", required = true } }, FORCE, query.fields)
  local session <close> = self.store:read()
  return require "lm.view.file"(require("lm.view.window").viewing(session, Catalog.load(session), name), options)
end

--- Serves that page and a read-only API on loopback, from other threads, until the server is closed.
---@param options? lm.ServeOptions
---@return lm.Server
function Hub:serve(options)
  local fields = {
    { "port", field.integer(0, 65535), "" },
    { "timeout", field.integer(1, 86400), "" },
    { "tokens", field.list(field.list(field.name)), "" },
  }
  return require "lm.serve.start"(self.store, checked("serve", options, fields))
end
