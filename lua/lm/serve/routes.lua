--- The API's routes. The server and the OpenAPI description are both made from this list.
local about = require "lm.view.about"
local errors = require "lm.errors"
local json = require "lm.view.json"
local names = require "lm.names"
local window = require "lm.view.window"

local routes = {}

---@class lm.Route
---@field path string "{name}" stands for a table's name.
---@field summary string
---@field parameters lm.ApiParameter[]
---@field gives string The name of its answer's shape in openapi.lua.
---@field answer fun(session: lm.Session, catalog: lm.Catalog, given: table<string, any>): table

local TEXT = { type = "string" }
local TEXTS = { type = "array", items = TEXT }

local FILTER = { name = "filter", schema = TEXTS, description = "COL=V, or != < <= > >= ~ (contains). All must hold." }
local SORT = { name = "sort", schema = TEXTS, description = "Columns, as A,B or repeated; -COL is downwards." }
local COLUMNS = { name = "columns", schema = TEXTS, description = "Only these, in this order, as A,B or repeated." }
local LIMIT = {
  name = "limit",
  schema = { type = "integer", minimum = 0, maximum = 1000, default = 100 },
  description = "At most this many rows.",
}
local OFFSET =
  { name = "offset", schema = { type = "integer", minimum = 0, default = 0 }, description = "Skip this many first." }
local DETAILS = {
  name = "details",
  schema = { type = "boolean" },
  description = "Add each row's disagreements and source rows, in place of its _conflicts.",
}

--- Says where a page of rows stands among all of them.
---@param page table
---@param total integer
---@param offset integer
---@return table page
local function placed(page, total, offset)
  local after = offset + #page.rows
  page.total, page.offset, page.next = total, offset, page.rows[1] and after < total and after or json.spelled "null"
  return page
end

--- The columns that some values name. Commas part them, except in a column's whole name.
---@param values? string[]
---@param stored lm.StoredTable
---@return string[]
local function columns_in(values, stored)
  local list = {}
  for _, value in ipairs(values or {}) do
    local is_whole = names.find(stored.columns, value) or names.find(stored.columns, (value:gsub("^%-", "")))
    for name in value:gmatch(is_whole and ".+" or "[^,]+") do
      list[#list + 1] = name
    end
  end
  return list
end

---@param viewing lm.Viewing
---@param given table<string, any>
---@return table
local function page_of(viewing, given)
  local stored = viewing.stored
  given.sort, given.columns = columns_in(given.sort, stored), columns_in(given.columns, stored)
  local columns = (given.details or given.columns[1]) and window.columns(stored, given.columns) or stored.columns
  local ids, total = window.find(viewing, given)
  return placed(window.read(viewing, ids, columns, given.details), total, given.offset)
end

---@type lm.Route[]
routes.all = {
  {
    path = "/api/entities",
    summary = "The entities and the other tables, entities first.",
    parameters = {},
    gives = "Tables",
    answer = function(_, catalog)
      local entities, others = {}, {}
      for _, node in ipairs(catalog.nodes) do
        local stored, description = node.state.table, node.declaration.description
        local list = node.kind == "entity" and entities or others
        list[#list + 1] = stored
          and { name = node.name, table = node.place, kind = node.kind, rows = stored.rows, description = description }
      end
      return table.move(others, 1, #others, #entities + 1, entities)
    end,
  },
  {
    path = "/api/entities/{name}",
    summary = "A table's key and columns, and how many rows dispute each.",
    parameters = {},
    gives = "Table",
    answer = function(session, catalog, given)
      local viewing = window.viewing(session, catalog, given.name)
      return about.table(viewing, window.columns(viewing.stored))
    end,
  },
  {
    path = "/api/entities/{name}/rows",
    summary = "A page of a table's rows.",
    parameters = { FILTER, SORT, COLUMNS, LIMIT, OFFSET, DETAILS },
    gives = "Page",
    answer = function(session, catalog, given)
      return page_of(window.viewing(session, catalog, given.name), given)
    end,
  },
  {
    path = "/api/entities/{name}/conflicts",
    summary = "A page of the rows that have disagreements: their key and their _conflicts.",
    parameters = { FILTER, SORT, LIMIT, OFFSET },
    gives = "Page",
    answer = function(session, catalog, given)
      local viewing = window.viewing(session, catalog, given.name)
      if not window.conflicts(viewing.stored) then
        errors.raise(400, "%s has no column _conflicts; name an entity", viewing.node.name)
      end
      given.filter, given.columns = window.narrowed(given.filter, true), window.key(viewing.stored)
      table.insert(given.columns, "_conflicts")
      return page_of(viewing, given)
    end,
  },
  {
    path = "/api/entities/{name}/report",
    summary = "How an entity's sources overlap, agree and add up, as lm report -o json gives it.",
    parameters = {},
    gives = "Report",
    answer = function(session, catalog, given)
      local viewing = window.viewing(session, catalog, given.name)
      return about.report(viewing, viewing.stored.columns)
    end,
  },
  {
    path = "/api/search",
    summary = "A page of the rows that hold some words, as lm search gives them.",
    parameters = {
      { name = "q", schema = TEXT, required = true, description = "Give the words to find." },
      { name = "table", schema = TEXT, description = "Only this table." },
      LIMIT,
      OFFSET,
    },
    gives = "Page",
    answer = function(session, catalog, given)
      local hits <close> = require "lm.search.hits"({ session = session, keeps = true }, catalog, given.q, given)
      local rows, spend = {}, window.allowance()
      json.rows(hits, nil, function(row, size)
        spend(size)
        rows[#rows + 1] = row
      end)
      return placed({ rows = rows }, hits.total, given.offset)
    end,
  },
  {
    path = "/api/schema",
    summary = "Every table's columns and their types.",
    parameters = {},
    gives = "Schema",
    answer = function(_, catalog)
      return require "lm.store.schema"(catalog)
    end,
  },
  {
    path = "/api/openapi.json",
    summary = "This description.",
    parameters = {},
    gives = "OpenAPI",
    answer = function()
      return require "lm.serve.openapi"(routes.all)
    end,
  },
}

--- Raises if there is no such route.
---@param path string
---@return lm.Route
---@return string? name
function routes.find(path)
  local name, known = path:match "^/api/entities/([^/]+)", {}
  local pattern = path:gsub("^/api/entities/[^/]+", "/api/entities/{name}")
  for i, route in ipairs(routes.all) do
    if route.path == pattern then
      return route, name
    end
    known[i] = route.path
  end
  error(errors.new(404, ("there is no route %s; use one of: %s"):format(errors.show(path), table.concat(known, ", "))))
end

return routes
