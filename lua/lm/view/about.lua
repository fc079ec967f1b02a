--- What the page and the API say about a table, apart from its rows.
local errors = require "lm.errors"
local json = require "lm.view.json"
local names = require "lm.names"
local window = require "lm.view.window"

local about = {}

--- The items that are about one of these columns.
---@generic T
---@param items T[]
---@param columns lm.StoredColumn[]
---@return T[]
local function about_columns(items, columns)
  local kept = {}
  for _, item in ipairs(items) do
    kept[#kept + 1] = names.find(columns, item.column) and item or nil
  end
  return kept
end

---@param viewing lm.Viewing
---@param columns lm.StoredColumn[]
---@return table
function about.table(viewing, columns)
  local node, described = viewing.node, {}
  for i, column in ipairs(columns) do
    described[i] = { name = column.name, type = column.type, label = column.label, description = column.description }
  end
  local stats = node.kind == "entity" and node.state.stats --[[@as lm.EntityStats]]
  return {
    name = node.name,
    table = node.place,
    description = node.declaration.description,
    rows = viewing.stored.rows,
    key = window.key(viewing.stored),
    zone = viewing.stored.zone,
    columns = described,
    has_conflicts = window.conflicts(viewing.stored) ~= nil,
    conflicts = stats and about_columns(stats.conflicts, columns) or nil,
  }
end

--- An entity's report, as far as it is about these columns.
---@param viewing lm.Viewing
---@param columns lm.StoredColumn[]
---@return table spelled
function about.report(viewing, columns)
  local node = viewing.node
  if node.kind ~= "entity" then
    errors.raise(400, "%s is not an entity, so it has no report", node.name)
  end
  for _, place in pairs(node.inputs) do
    if not viewing.catalog:at(place) then
      errors.raise(403, "the report on %s tells of tables outside this token's scopes", node.name)
    end
  end
  local report = require "lm.report.compute"(viewing.session, viewing.catalog, node.place)
  report.columns, report.totals = about_columns(report.columns, columns), about_columns(report.totals, columns)
  return json.spelled(require("lm.report.spell").json(report):sub(1, -2))
end

return about
