--- What lies behind some rows: their disagreements, and the source rows that they were fused from.
--- It tells nothing of a column that is not shown, or of a table that the catalog lacks.
local json = require "lm.view.json"
local map = require "lm.manifest.map"
local members = require "lm.entity.members"
local names = require "lm.names"
local tables = require "lm.store.tables"

---@class lm.RowDetails
---@field conflicts { column: string, values: { src: string, value: string? }[] }[]
---@field sources { src: string, row: table? }[] In their order, with the entity's names for their columns.
---@field more integer How many further source rows there are.

local MOST_SOURCES = 20

---@class lm.ShownSource
---@field stored lm.StoredTable
---@field columns lm.StoredColumn[]
---@field names string[] The entity's for those.
---@field wanted table<string, table> By id, the entry of `sources` that waits for that row.

--- An entity's sources by number, with holes for those that cannot be shown.
---@param viewing lm.Viewing
---@param shown lm.StoredColumn[]
---@return table<integer, lm.ShownSource>
local function sources_of(viewing, shown)
  local node, sources, is_shown = viewing.node, {}, {}
  for _, column in ipairs(shown) do
    is_shown[column] = true
  end
  local is_current = node.kind == "entity" and node.state.fingerprint == node.fingerprint
  for number, declared in ipairs(is_current and node.declaration.sources or {}) do
    local input = viewing.catalog:at(node.inputs[declared.table])
    local source = { stored = input and input.state.table, columns = {}, names = {}, wanted = {} }
    for _, one in ipairs(source.stored and map.resolve(declared.map, source.stored, function() end) or {}) do
      local column = names.find(viewing.stored.columns, one.name)
      if column and is_shown[column] then
        table.insert(source.columns, one.column)
        table.insert(source.names, column.name)
        sources[number] = source
      end
    end
  end
  return sources
end

---@param conflicts table<string, table[]>
---@param shown lm.StoredColumn[]
---@param spend fun(bytes: integer)
---@return table
local function spell_conflicts(conflicts, shown, spend)
  local list = {}
  for _, column in ipairs(shown) do
    list[#list + 1] = conflicts[column.name] and { column = column.name, values = conflicts[column.name] }
  end
  local text = json.encode(list)
  spend(#text)
  return json.spelled(text)
end

---@param details lm.RowDetails
---@param list string The row's members.
---@param sources table<integer, lm.ShownSource>
local function want_members(details, list, sources)
  for number, id in members.each(list) do
    local source = sources[number]
    if source and #details.sources < MOST_SOURCES then
      source.wanted[id] = { src = source.stored.name }
      table.insert(details.sources, source.wanted[id])
    elseif source then
      details.more = details.more + 1
    end
  end
end

---@param session lm.Session
---@param source lm.ShownSource
---@param spend fun(bytes: integer)
local function fetch(session, source, spend)
  local selection = { columns = source.columns, hidden = { "id" }, ids = names.sorted(source.wanted) }
  local flow <close> = tables.read(session, source.stored, selection)
  for i, column in ipairs(flow.columns) do
    column.name = source.names[i]
  end
  json.rows(flow, flow.hidden.id, function(row, size, id)
    spend(size)
    source.wanted[id].row = row
  end)
end

---@param viewing lm.Viewing
---@param ids string[]
---@param shown lm.StoredColumn[]
---@param conflicts? lm.StoredColumn
---@param spend fun(bytes: integer) Is told of all that is kept.
---@return lm.RowDetails[]
return function(viewing, ids, shown, conflicts, spend)
  local sources, found, list = sources_of(viewing, shown), {}, {}
  local selection = { columns = { conflicts }, hidden = { "id", next(sources) and "members" }, ids = ids }
  local flow <close> = tables.read(viewing.session, viewing.stored, selection)
  for batch in flow:batches() do
    for row = 1, batch:size() do
      local disputes = conflicts and batch:get(flow.columns[1].slot, row) or {}
      local details = { conflicts = spell_conflicts(disputes, shown, spend), sources = {}, more = 0 }
      want_members(details, flow.hidden.members and batch:get(flow.hidden.members, row) or "", sources)
      found[batch:get(flow.hidden.id, row)] = details
    end
  end
  for _, source in pairs(sources) do
    fetch(viewing.session, source, spend)
  end
  for i, id in ipairs(ids) do
    list[i] = found[id]
  end
  return list
end
