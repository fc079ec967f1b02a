--- Describes the tables of a store, or of one scope.
local errors = require "lm.errors"
local names = require "lm.names"

---@class lm.TableSchema
---@field table string
---@field name string
---@field kind string
---@field description? string
---@field columns { name: string, type: string, label: string?, description: string? }[]

---@param node lm.Node
---@return lm.TableSchema
local function describe(node)
  local columns = {}
  for i, column in ipairs(node.state.table.columns) do
    local type = column.type:gsub("^timestamp", "timestamp with time zone"):gsub("^conflicts$", "json")
    columns[i] = { name = column.name, type = type, label = column.label, description = column.description }
  end
  local description = node.declaration.description
  return { table = node.place, name = node.name, kind = node.kind, description = description, columns = columns }
end

---@param catalog lm.Catalog
---@param scope? string
---@return lm.TableSchema[]
return function(catalog, scope)
  local schemas, scopes = {}, {}
  for _, node in ipairs(catalog.nodes) do
    local within = not scope
    for _, name in ipairs(node.declaration.scopes or {}) do
      scopes[name], within = true, within or name == scope
    end
    if within and node.state.table then
      schemas[#schemas + 1] = describe(node)
    end
  end
  if scope and not scopes[scope] then
    errors.raise(404, "there is no scope called %s; %s", errors.show(scope), names.advice(scope, names.sorted(scopes)))
  end
  table.sort(schemas, function(a, b)
    return a.table < b.table
  end)
  return schemas
end
