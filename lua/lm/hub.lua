--- A hub is an open store, and all that can be done with it. Methods that only read never run
--- stored Lua. Their code loads on first use, because a short command's time is mostly start-up.
local Catalog = require "lm.store.catalog"
local Store = require "lm.store.file"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local query = require "lm.query"

---@class lm.HubOptions
---@field threads? integer How many threads the process may use. Default: one for each core.
---@field memory? integer|string About the most that the process may use: bytes, or such as "512M".
---@field notify? fun(message: string) Gets notes and warnings. Default: they go to stderr.
---@field progress? fun(name: string, rows: integer)

---@class lm.Hub
---@field store lm.Store
---@field notify fun(message: string)
---@field progress? fun(name: string, rows: integer)
---@field running? lm.Run
---@field declarations table<string, lm.Declaration> Those whose functions are loaded.
local Hub = {}
Hub.__index = Hub

--- Checks the options that a method was given.
---@param method string
---@param options any
---@param ... lm.Field[]
---@return any
local function checked(method, options, ...)
  local fields, mistakes = {}, {}
  for _, list in ipairs { ... } do
    table.move(list, 1, #list, #fields + 1, fields)
  end
  local result = field.check(field.record(fields), options == nil and {} or options, "", {
    report = function(path, message)
      mistakes[#mistakes + 1] = ("%s: %s"):format(path == "" and method or path, message)
    end,
  })
  errors.raise_all(mistakes)
  return result
end

local KIND = { { "kind", field.name, "" } }
local FILES = { { "files", field.list(field.shape("a path", field.path.fits)), "", required = true } }
local ENCODING = { { "encoding", field.list(field.name, 0), "" } }
local RUN = { { "allow_empty", field.boolean, "" }, { "force", field.boolean, "" }, { "verbatim", field.boolean, "" } }

---@param path? string
---@param options? lm.HubOptions
---@return lm.Hub
function Hub.open(path, options)
  options = checked("lm.open", options, {
    { "threads", field.integer(1, 256), "" },
    { "memory", field.either(field.integer(1), field.text), "" },
    { "notify", field.func, "" },
    { "progress", field.func, "" },
  })
  path = path or os.getenv "LM_STORE" ~= "" and os.getenv "LM_STORE" or "lm.db"
  if not field.path.fits(path) then
    errors.raise(400, 'lm.open: got %s; use the path of a store, or ":memory:"', errors.show(path))
  elseif options.threads then
    require("lm.core.step").threads(options.threads)
  end
  if options.memory then
    require("lm.spill.budget").set(options.memory)
  end
  local function notify(message)
    io.stderr:write(message, "\n")
  end
  local hub =
    { store = Store.open(path), notify = options.notify or notify, progress = options.progress, declarations = {} }
  return setmetatable(hub, Hub)
end

function Hub:close()
  self.store:close()
end
Hub.__close = Hub.close

---@return string
function Hub:__tostring()
  return "hub " .. self.store.name
end

--- Applies the manifests, runs each connector whose input or declaration changed, and refreshes
--- what depends on them, exports included.
---@param manifests string|table A path, a declaration, or a list of either.
---@param options? lm.RunOptions
---@return lm.Summary
function Hub:build(manifests, options)
  return require("lm.hub.changing").build(self, manifests, checked("build", options, RUN))
end

--- Stores declarations, and computes those whose tables are there. It runs no connector.
---@param manifests string|table
---@return lm.Summary
function Hub:apply(manifests)
  return require("lm.hub.changing").apply(self, manifests)
end

--- Checks declarations, and their columns as far as files and stored tables tell.
---@param manifests string|table
---@return lm.Summary
function Hub:validate(manifests)
  return require("lm.hub.changing").validate(self, manifests)
end

--- The local files that building these manifests would read, as far as they can be told: a manifest
--- with mistakes still gives itself and its modules. It runs the manifests.
---@param manifests string[]
---@return fun(): string[] files Looks into folders and patterns anew at each call.
function Hub:inputs(manifests)
  return require "lm.hub.inputs"(self, manifests)
end

--- Runs a connector as it was applied, and refreshes what depends on it.
---@param name string
---@param options? lm.RunOptions
---@return lm.Summary
function Hub:run(name, options)
  return require("lm.hub.changing").run(self, name, checked("run", options, RUN))
end

--- Sends rows through a keyed connector's hooks. Each replaces the whole row that has its key, or
--- is added at the end. All that depends on the table is refreshed.
---@param name string
---@param rows table[] As its source would give them.
---@return lm.Summary
function Hub:upsert(name, rows)
  return require("lm.hub.editing").edit(self, "upsert", name, rows)
end

--- Removes the rows that have these keys from a keyed connector's table.
---@param name string
---@param rows table[] Each with the key's columns.
---@return lm.Summary
function Hub:remove(name, rows)
  return require("lm.hub.editing").edit(self, "remove", name, rows)
end

--- Calls `work`. All that it changes through this hub is kept together, or on an error not at all.
---@param work fun(hub: lm.Hub): any
---@return any ... What `work` returned.
function Hub:transaction(work)
  return require("lm.hub.editing").transaction(self, work)
end

--- What the last update of a table changed, one row a key.
---@param name string
---@return lm.Change[]
function Hub:changes(name)
  local session <close> = self.store:read()
  return require("lm.change.listing").list(session, Catalog.load(session), name)
end

--- How an entity's sources overlap, how far they agree, and why their totals differ.
---@param name string
---@return lm.EntityReport
function Hub:report(name)
  local session <close> = self.store:read()
  return require("lm.report.compute")(session, Catalog.load(session), name)
end

--- Fuses files with no manifest, and stores nothing.
---@param files string[]
---@param options table `encoding`, and the fields of lm.FileFusion.
---@return table[] rows
---@return lm.EntityStats stats
function Hub:fuse(files, options)
  local own = { { "match", field.columns, "", required = true }, { "fold", field.choice { "number", "exact" }, "" } }
  local rows
  files, options = checked("fuse", { files = files }, FILES).files, checked("fuse", options, own, ENCODING)
  local sources = require("lm.direct.files").sources(files, options.encoding)
  local stats = require("lm.direct.fuse")(sources, options, self.notify, function(flow)
    rows = Hub.collect(flow)
  end)
  return rows, stats
end

--- The text of a manifest that fuses files, with a CHECK comment on all that they leave open.
---@param files string[]
---@param options? { encoding: string[]? }
---@return string
function Hub:init(files, options)
  files, options = checked("init", { files = files }, FILES).files, checked("init", options, ENCODING)
  return require("lm.draft.draft")(files, options.encoding, self.notify)
end

--- Deletes a node and its rows, unless another reads it.
---@param name string
---@param options? lm.DeleteOptions
---@return boolean deleted
function Hub:delete(name, options)
  options = checked("delete", options, KIND, { { "confirm", field.func, "" } })
  return require("lm.hub.changing").delete(self, name, options)
end

--- Calls `open` on the store as it is now. The flow that it returns keeps seeing that state.
---@param open fun(session: lm.Session, catalog: lm.Catalog): lm.Flow
---@return lm.Flow
function Hub:reading(open)
  local session, kept = self.store:read(), false
  local _unless_kept <close> = setmetatable({}, {
    __close = function()
      return kept or session:close()
    end,
  })
  local flow = open(session, Catalog.load(session))
  flow:own(session)
  kept = true
  return flow
end

--- A node's name, kind and place. Raises if there is none.
---@param name string
---@param kind? string
---@return { name: string, kind: string, place: string }
function Hub:find(name, kind)
  local session <close> = self.store:read()
  local node = Catalog.load(session):find(name, kind)
  return { name = node.name, kind = node.kind, place = node.place }
end

--- A table's rows as a flow.
---@param name string
---@param asked? lm.Query
---@return lm.Flow
function Hub:flow(name, asked)
  local options = checked("query", asked, query.fields, KIND)
  return self:reading(function(session, catalog)
    return query.run(session, catalog:table(name, options.kind), options)
  end)
end

--- All the rows of a flow, in a list that prints as a table.
---@param flow lm.Flow
---@return table[]
function Hub.collect(flow)
  return setmetatable(flow:list(), {
    columns = flow.columns,
    __tostring = function(rows)
      return require("lm.write.table").render_rows(flow.columns, rows)
    end,
  })
end

---@param name string
---@param asked? lm.Query
---@return table[]
function Hub:get(name, asked)
  return Hub.collect(self:flow(name, asked))
end

--- `for row in hub:rows "Order" do`
---@param name string
---@param asked? lm.Query
---@return fun(): table?, nil, nil, lm.Flow
function Hub:rows(name, asked)
  return self:flow(name, asked):rows()
end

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
  return Hub.collect(hits), hits.total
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
  return Hub.collect(self:sql_flow(text, options))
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
    rows = Hub.collect(answer),
    disputed = answer.disputed,
    disputed_count = answer.disputed_count,
  }
end

--- A table to look up by key or by range: a stored one, read into memory now, or one in a database.
---@param table string|lm.Declaration
---@param options lm.IndexOptions
---@return lm.Index
function Hub:index(table, options)
  return require("lm.hub.index").of_hub(self, table, options)
end

--- Writes a table to a file, to S3 or to a database. What exists is replaced only with `force` or a `mode`.
---@param name string
---@param options lm.ExportOptions
---@return { rows: integer, guarded: integer, to: string }
function Hub:export(name, options)
  options = checked("export", options, require("lm.export.target").fields, { RUN[2] })
  return require "lm.export.once"(self, name, options)
end

---@param what "nodes"|"runs"|"conflicts"|"decisions"|"exported"|"rejects"|"changes"
---@param argument? string A kind for nodes; a name for the others.
---@return lm.Flow
function Hub:listing(what, argument)
  return self:reading(function(session, catalog)
    return require("lm.hub.listings")[what](session, catalog, argument)
  end)
end

---@param kind? string
---@return table[]
function Hub:list(kind)
  return Hub.collect(self:listing("nodes", kind))
end

---@return table[]
function Hub:runs()
  return Hub.collect(self:listing "runs")
end

--- One row for each key that has a conflict.
---@param name? string Default: every entity.
---@return table[]
function Hub:conflicts(name)
  return Hub.collect(self:listing("conflicts", name))
end

--- What the last runs set aside or emptied.
---@param name? string Default: every table.
---@return table[]
function Hub:rejects(name)
  return Hub.collect(self:listing("rejects", name))
end

---@param what "ambiguous"|"history"
---@param name string An entity with `resolution`.
---@param ... any For history, a source and an identity.
---@return lm.Flow
function Hub:review(what, name, ...)
  local review, row = require "lm.resolve.review", { ... }
  return self:reading(function(session, catalog)
    return review[what](session, review.entity(catalog, name), row[1], row[2])
  end)
end

--- The rows that a resolution left alone for a tie or a doubt, with their candidates.
---@param name string
---@return table[]
function Hub:ambiguous(name)
  return Hub.collect(self:review("ambiguous", name))
end

--- To what a source's row has been linked, by which rule, and who decided; oldest first.
---@param name string
---@param source string
---@param identity any
---@return table[]
function Hub:history(name, source, identity)
  return Hub.collect(self:review("history", name, source, identity))
end

local LINE = field.shape("some text", field.name.fits)
local ASSERTION = {
  { "left", LINE, "", required = true },
  { "right", LINE, "", required = true },
  { "reason", LINE, "" },
  { "by", LINE, "" },
}

--- Makes two rows of a resolution one entity, whatever its rules say.
---@param name string
---@param options lm.AssertOptions
---@return lm.Summary
function Hub:assert_same(name, options)
  return require "lm.resolve.decide"(self, "assert-same", name, checked("assert_same", options, ASSERTION))
end

--- Keeps two rows of a resolution apart, whatever its rules say.
---@param name string
---@param options lm.AssertOptions
---@return lm.Summary
function Hub:assert_distinct(name, options)
  return require "lm.resolve.decide"(self, "assert-distinct", name, checked("assert_distinct", options, ASSERTION))
end

--- Takes back the assertion about two rows.
---@param name string
---@param options lm.AssertOptions
---@return lm.Summary
function Hub:retract(name, options)
  return require "lm.resolve.decide"(self, "retract", name, checked("retract", options, ASSERTION))
end

--- The cells in conflict as a flow, largest gap first.
---@param name? string Default: every entity.
---@param asked? lm.CellsQuery
---@return lm.Flow
function Hub:worklist(name, asked)
  asked = checked("cells", asked, { { "columns", field.columns, "" }, { "source", field.name, "" } })
  return self:reading(function(session, catalog)
    return require("lm.conflicts.listing").cells(session, catalog, name, asked)
  end)
end

---@param name? string
---@param asked? lm.CellsQuery
---@return table[]
function Hub:cells(name, asked)
  return Hub.collect(self:worklist(name, asked))
end

--- Settles a cell, for as long as its sources say what they say now.
---@param name string
---@param key any A value, or a list of them.
---@param column string
---@param options lm.DecideOptions
---@return lm.Decision
function Hub:decide(name, key, column, options)
  local fields = { { "source", field.name, "" }, { "value", field.value, "" }, { "reason", LINE, "", required = true } }
  options = checked("decide", options, fields, { { "by", LINE, "" } })
  return require("lm.conflicts.deciding").decide(self, name, key, tostring(column), options)
end

--- Takes back a decision.
---@param name string
---@param key any
---@param column string
function Hub:undo(name, key, column)
  require("lm.conflicts.deciding").undo(self, name, key, tostring(column))
end

---@param name? string Default: every entity.
---@return table[]
function Hub:decisions(name)
  return Hub.collect(self:listing("decisions", name))
end

--- Takes the decisions in a filled-in worklist, or in an export: all or none.
---@param path string
---@param options? lm.ImportOptions
---@return lm.Imported
function Hub:import_decisions(path, options)
  local import = require "lm.conflicts.import"
  return import.run(self, path, checked("import_decisions", options, import.fields))
end

--- Where each value of a row came from, and why it won, as a flow.
---@param name string
---@param key any
---@return lm.Flow
function Hub:explanation(name, key)
  return self:reading(function(session, catalog)
    return require "lm.conflicts.explain"(session, catalog, name, key)
  end)
end

---@param name string
---@param key any
---@return table[]
function Hub:explain(name, key)
  return Hub.collect(self:explanation(name, key))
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
  options = checked("page", options, { { "to", field.path, "", required = true }, RUN[2] }, query.fields)
  local session <close> = self.store:read()
  return require "lm.view.file"(require("lm.view.window").viewing(session, Catalog.load(session), name), options)
end

--- Serves that page and a read-only API on loopback, from other threads, until the server is closed.
---@param options? lm.ServeOptions
---@return lm.Server
function Hub:serve(options)
  local fields = { { "port", field.integer(0, 65535), "" }, { "tokens", field.list(field.list(field.name)), "" } }
  return require "lm.serve.start"(self.store, checked("serve", options, fields))
end

--- Verifies all that the store holds, and raises if any of it is damaged.
---@return lm.Checked
function Hub:check()
  return require "lm.hub.check"(self)
end

--- Copies the store as it is now, and verifies the copy. An existing file is replaced only with `force`.
---@param to string
---@param options? { force: boolean? }
---@return lm.Checked
function Hub:backup(to, options)
  to = checked("backup", { to = to }, { { "to", field.path, "", required = true } }).to
  return require "lm.hub.backup"(self, to, checked("backup", options, { RUN[2] }).force)
end

--- The tables and their columns.
---@param options? { scope: string? }
---@return lm.TableSchema[]
function Hub:schema(options)
  local scope = checked("schema", options, { { "scope", field.name, "" } }).scope
  local session <close> = self.store:read()
  return require "lm.hub.schema"(Catalog.load(session), scope)
end

return Hub
