--- The hub's methods that read tables, and list what a store holds. None runs stored Lua.
local Catalog = require "lm.store.catalog"
local collect = require "lm.api.collect"
local field = require "lm.manifest.field"
local query = require "lm.query"
local shared = require "lm.api.options"

---@class lm.Hub
local Hub = require "lm.api.class"

local checked, KIND = shared.checked, shared.KIND

--- What the last update of a table changed, one row a key.
---@param name string
---@return lm.Change[]
function Hub:changes(name)
  local session <close> = self.store:read()
  return require("lm.change.listing").list(session, Catalog.load(session), name)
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
  options.notify = self.notify
  return self:reading(function(session, catalog)
    return query.run(session, catalog:table(name, options.kind), options)
  end)
end

---@param name string
---@param asked? lm.Query
---@return table[]
function Hub:get(name, asked)
  return collect(self:flow(name, asked))
end

--- `for row in hub:rows "Order" do`
---@param name string
---@param asked? lm.Query
---@return (fun(): table?) next
---@return nil
---@return nil
---@return lm.Flow closing
function Hub:rows(name, asked)
  return self:flow(name, asked):rows()
end

--- A table to look up by key or by range: a stored one, read into memory now, or one in a database.
---@param table string|lm.Declaration
---@param options lm.IndexOptions
---@return lm.Index
function Hub:index(table, options)
  return require("lm.hub.index").of_hub(self, table, options)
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
  checked("list", { kind = kind }, { { "kind", field.choice(require("lm.manifest.declare").kinds "node"), "" } })
  return collect(self:listing("nodes", kind))
end

---@return table[]
function Hub:runs()
  return collect(self:listing "runs")
end

--- What the last runs set aside or emptied.
---@param name? string Default: every table.
---@return table[]
function Hub:rejects(name)
  return collect(self:listing("rejects", name))
end

--- The tables and their columns.
---@param options? { scope: string? }
---@return lm.TableSchema[]
function Hub:schema(options)
  local scope = checked("schema", options, { { "scope", field.name, "" } }).scope
  local session <close> = self.store:read()
  return require "lm.store.schema"(Catalog.load(session), scope)
end
