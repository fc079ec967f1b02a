--- A stored entity, opened to look into a few of its rows at a cost that does not grow with it.
--- It runs no stored Lua.
local decisions = require "lm.store.decisions"
local errors = require "lm.errors"
local fuse = require "lm.core.fuse"
local fusion = require "lm.entity.fusion"
local make_plan = require "lm.entity.plan"
local map = require "lm.manifest.map"
local members = require "lm.entity.members"
local names = require "lm.names"
local row_key = require "lm.entity.row_key"
local tables = require "lm.store.tables"
local values = require "lm.core.value"

--- One source's row within an entity's.
---@class lm.Member
---@field source lm.EntitySource
---@field id string
---@field values table<integer, string> By the entity's column, spelled as in `_conflicts`.

---@class lm.FusedRow
---@field id string
---@field key string
---@field values table<integer, string> By column, as they print.
---@field conflicts table<string, lm.Opinion[]>
---@field members lm.Member[]
---@field choices? string
---@field matches table<integer, integer> How many rows each lookup found.

---@alias lm.Opinion { src: string, value: string?, member: lm.Member? }

---@class lm.OpenEntity
---@field session lm.Session
---@field catalog lm.Catalog
---@field node lm.Node
---@field stored lm.StoredTable
---@field plan lm.EntityPlan
---@field private by_row? table<string, lm.Decision[]> Its decisions, if they are held in memory.
local Entity = {}
Entity.__index = Entity

---@param session lm.Session
---@param catalog lm.Catalog
---@param node lm.Node
---@param plan lm.EntityPlan
---@return lm.OpenEntity
function Entity.new(session, catalog, node, plan)
  return setmetatable(
    { session = session, catalog = catalog, node = node, stored = node.state.table, plan = plan },
    Entity
  )
end

---@param session lm.Session
---@param catalog lm.Catalog
---@param name string
---@return lm.OpenEntity
function Entity.open(session, catalog, name)
  local node = catalog:find(name, "entity")
  catalog:table(node.place)
  if node.state.fingerprint ~= node.fingerprint then
    errors.raise(409, "%s has changed since its rows were made; lm build its manifest first", node.name)
  end
  local plan = make_plan(node.declaration, function(input)
    return catalog:table(node.inputs[input])
  end)
  return Entity.new(session, catalog, node, plan)
end

--- The entity of that name, or with no name all that have rows.
---@param session lm.Session
---@param catalog lm.Catalog
---@param name? string
---@return lm.OpenEntity[]
function Entity.open_all(session, catalog, name)
  local all = { name and Entity.open(session, catalog, name) }
  for _, node in ipairs(name and {} or catalog.nodes) do
    all[#all + 1] = node.kind == "entity" and node.state.table and Entity.open(session, catalog, node.place) or nil
  end
  return all
end

--- What tells a resolution's ids from those that another store has given out, or a deleted entity had.
---@return string?
function Entity:issuer()
  return self.node.declaration.resolution and self.node.state.resolution.issuer
end

--- Raises if there is no such column.
---@param name string
---@return integer position
function Entity:position(name)
  local _, position = names.find(self.plan.all, name)
  if not position then
    errors.raise(400, "%s", names.no_column(self.plan.all, name, self.node.name))
  end
  return position --[[@as integer]]
end

--- The lookup that brings a column, and its number; nil for a fused column.
---@param position integer
---@return lm.EntityLookup?
---@return integer?
function Entity:lookup_of(position)
  local last = #self.plan.columns
  for number, lookup in ipairs(position > last and self.plan.lookups or {}) do
    last = last + #lookup.mapped
    if position <= last then
      return lookup, number
    end
  end
end

--- Fills in some members of one source.
---@param source lm.EntitySource
---@param by_id table<string, lm.Member>
---@param wanted table<integer, boolean> Columns.
---@private
function Entity:read_members(source, by_id, wanted)
  local selection = { columns = map.columns(source.mapped), hidden = { "id" }, ids = names.sorted(by_id) }
  local flow = tables.read(self.session, source.table, selection)
  local slots = fusion.conform(self.plan, source, flow)
  for i, target in ipairs(source.targets) do
    slots[i] = self.plan.columns[target].type == "timestamp" and flow:add(fuse.as_text(slots[i])) or slots[i]
  end
  for batch in flow:batches() do
    local ids = batch:values(flow.hidden.id)
    for i, slot in ipairs(slots) do
      for row, value in pairs(wanted[source.targets[i]] and batch:printed(slot) or {}) do
        by_id[ids[row]].values[source.targets[i]] = value
      end
    end
  end
end

--- The rows of a batch of the entity, with their members still to be read.
---@param flow lm.Flow
---@param batch lm.Batch
---@param wanted table<integer, boolean> Columns.
---@return lm.FusedRow[]
---@private
function Entity:rows_in(flow, batch, wanted)
  local rows, hidden = {}, flow.hidden
  local conflicts, lists = batch:values(flow.columns[#flow.columns].slot), batch:values(hidden.members)
  local choices = hidden.choices and batch:values(hidden.choices) or {}
  for at, id in ipairs(batch:values(hidden.id)) do
    local row = { id = id, values = {}, members = {}, matches = {}, conflicts = conflicts[at], choices = choices[at] }
    for number, member in members.each(lists[at]) do
      table.insert(row.members, { source = self.plan.sources[number], id = member, values = {} })
    end
    for number in ipairs(self.plan.lookups) do
      row.matches[number] = batch:get(hidden["matches" .. number], at)
    end
    rows[at] = row
  end
  for position in pairs(wanted) do
    for at, value in pairs(batch:printed(flow.columns[position].slot)) do
      rows[at].values[position] = value
    end
  end
  local positions, parts = {}, {}
  for i, column in ipairs(self.plan.key) do
    positions[i] = self:position(column.name)
  end
  for _, row in ipairs(rows) do
    for i, position in ipairs(positions) do
      parts[i] = row.values[position] or ""
    end
    row.key = row_key.join(parts)
  end
  return rows
end

--- The rows that have these ids.
---@param ids string[]
---@param columns? table<string, boolean> The names of those whose values are wanted. Default: all.
---@return table<string, lm.FusedRow>
function Entity:fetch(ids, columns)
  local flow =
    tables.read(self.session, self.stored, { hidden = { "id", table.unpack(self.stored.hidden) }, ids = ids })
  local rows, by_source, wanted = {}, {}, {}
  for name in pairs(columns or {}) do
    wanted[select(2, names.find(self.plan.all, name)) or 1] = true
  end
  for position, column in ipairs(self.plan.all) do
    wanted[position] = wanted[position] or column.is_key or not columns or nil
  end
  for batch in flow:batches() do
    for _, row in ipairs(self:rows_in(flow, batch, wanted)) do
      rows[row.id] = row
      for _, member in ipairs(row.members) do
        by_source[member.source] = by_source[member.source] or {}
        by_source[member.source][member.id] = member
      end
    end
  end
  for source, by_id in pairs(by_source) do
    self:read_members(source, by_id, wanted)
  end
  return rows
end

--- The id for a key that a user gave. Raises if it is no key.
---@param given any A value, or a list of them.
---@return string id
---@return string text
function Entity:id(given)
  local parts = {}
  for i, part in ipairs(type(given) == "table" and given or { given }) do
    parts[i] = values.printed(part)
      or errors.raise(400, "got the key %s; use a value, or a list of them", errors.show(part))
  end
  local text = row_key.join(parts)
  local ids, reasons = row_key.ids(self.stored --[[@as lm.KeyLayout]], { text })
  return ids[1] or errors.raise(400, "%s: the key %s %s", self.node.name, errors.show(text), reasons[1]), text
end

--- The row of a key that a user gave. Raises if there is none.
---@param given any
---@return lm.FusedRow
function Entity:row(given)
  local id, text = self:id(given)
  return self:fetch({ id })[id] or errors.raise(404, "%s has no row with the key %s", self.node.name, errors.show(text))
end

--- What the sources say about a cell, as `_conflicts` would list it. For the column of a lookup,
--- that is known only while it is in conflict.
---@param row lm.FusedRow
---@param position integer
---@return lm.Opinion[]
function Entity:opinions(row, position)
  if position > #self.plan.columns then
    return row.conflicts[self.plan.all[position].name] or {}
  end
  local opinions = {}
  for _, member in ipairs(row.members) do
    local value = member.values[position]
    opinions[#opinions + 1] = value and { src = member.source.table.name, value = value, member = member }
  end
  return opinions
end

--- Reads all the decisions at once, before many rows are looked into.
function Entity:hold_decisions()
  local by_row = {}
  for _, one in ipairs(decisions.all(self.session, self.node.place)) do
    by_row[one.row] = by_row[one.row] or {}
    table.insert(by_row[one.row], one)
  end
  self.by_row = by_row
end

---@param id string
---@return lm.Decision[]
function Entity:decisions_on(id)
  return self.by_row and (self.by_row[id] or {}) or decisions.of_row(self.session, self.node.place, id)
end

--- Whether the cell's sources say what they said when a decision was taken on it.
---@param row lm.FusedRow?
---@param decision lm.Decision
---@return boolean
function Entity:holds(row, decision)
  local column, position = names.find(self.plan.all, decision.column)
  if not (row and column and position) or row.conflicts[column.name] then
    return false
  end
  local _, lookup = self:lookup_of(position)
  if lookup then
    return (row.matches[lookup] or 0) > 1
  end
  return fuse.basis(column.name, self:opinions(row, position)) == decision.basis
end

--- Every decision, with its `status`: it holds; its cell is in conflict again; or neither.
---@return lm.Decision[]
function Entity:decisions()
  local taken, ids, columns = decisions.all(self.session, self.node.place), {}, {}
  for i, one in ipairs(taken) do
    ids[i], columns[one.column] = one.row, true
  end
  local rows = self:fetch(ids, columns)
  for _, one in ipairs(taken) do
    local row = rows[one.row]
    one.has_row = row ~= nil
    one.status = self:holds(row, one) and "holds" or row and row.conflicts[one.column] and "reopened" or "lapsed"
  end
  return taken
end

--- A value that is spelled as in `_conflicts`, as it prints elsewhere.
---@param position integer
---@param spelled string?
---@return string?
function Entity:printed(position, spelled)
  local is_time = self.stored.columns[position].type == "timestamp"
  return is_time and spelled and values.printed(values.time(spelled)) or spelled
end

return Entity
