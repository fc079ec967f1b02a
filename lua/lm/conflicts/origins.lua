--- Follows a value down through entities, joins and derived tables to the file and line that it came from.
--- Where no one row gave it, the origin is the table that computed it.
local Cell = require "lm.conflicts.cell"
local Entity = require "lm.entity.opened"
local lookups = require "lm.entity.lookups"
local map = require "lm.manifest.map"
local names = require "lm.names"
local paths = require "lm.paths"
local tables = require "lm.store.tables"

---@class lm.Origins
---@field private session lm.Session
---@field private catalog lm.Catalog
---@field private known table<string, any> What has been read, as a row's columns ask for the same.
local Origins = {}
Origins.__index = Origins

---@param session lm.Session
---@param catalog lm.Catalog
---@return lm.Origins
function Origins.new(session, catalog)
  return setmetatable({ session = session, catalog = catalog, known = {} }, Origins)
end

---@generic T
---@param parts (string|integer)[] What tells this reading from the others.
---@param read fun(): T
---@return T
---@private
function Origins:once(parts, read)
  local key = table.concat(parts, "\0")
  self.known[key] = self.known[key] or read()
  return self.known[key]
end

--- Reads where some of a connector's rows were.
---@param stored lm.StoredTable
---@param ids string[]
---@return table<string, string> By id.
---@private
function Origins:lines(stored, ids)
  local lines, unread = self:once({ "lines", stored.name }, table.pack), {}
  for _, id in ipairs(stored.hidden[1] == "file" and ids or {}) do
    unread[#unread + 1] = not lines[id] and id or nil
  end
  if unread[1] then
    local flow = tables.read(self.session, stored, { columns = {}, hidden = { "id", "file", "line" }, ids = unread })
    for batch in flow:batches() do
      for row, id in ipairs(batch:values(flow.hidden.id)) do
        local file, line = batch:get(flow.hidden.file, row), batch:get(flow.hidden.line, row)
        lines[id] = file and paths.show(file) .. (line and ":" .. line or "")
      end
    end
  end
  return lines
end

--- The origin of a member's value for a fused column.
---@param member lm.Member
---@param position integer
---@return string?
function Origins:of_member(member, position)
  local source, column = member.source, nil
  for i, target in ipairs(source.targets) do
    column = target == position and source.mapped[i].column.name or column
  end
  return self:of(source.table.name, member.id, column)
end

--- The origins of a cell's values in the rows that its lookup found, in their order.
---@param cell lm.Cell
---@return table<integer, string>
function Origins:of_lookup(cell)
  local entity, origins = cell.entity, {}
  local lookup, number = assert(entity:lookup_of(cell.position))
  if (cell.row.matches[number] or 0) == 0 then
    return origins
  end
  local ids = self:once({ "found", entity.node.place, number, cell.row.id }, function()
    local row = tables.read(self.session, entity.stored, { ids = { cell.row.id } })
    return lookups.found(self.session, entity.plan, lookup, row)
  end)
  self:lines(lookup.table, ids)
  for i, id in ipairs(ids) do
    origins[i] = self:of(lookup.table.name, id, names.find(lookup.mapped, cell.column.name).column.name)
  end
  return origins
end

--- The origin of a column of one of a node's inputs, by the name that the node gives it.
---@param node lm.Node
---@param input { table: any, map: any }
---@param id string
---@param name? string
---@return string?
---@private
function Origins:of_input(node, input, id, name)
  local stored = self.catalog:table(node.inputs[input.table])
  local mapped = name and names.find(map.resolve(input.map, stored, error), name)
  return (mapped or not name) and self:of(stored.name, id, mapped and mapped.column.name or nil) or nil
end

--- This and the next two give nil where they cannot tell.
---@param node lm.Node
---@param id string
---@param name? string
---@return string?
---@private
function Origins:in_entity(node, id, name)
  if not name or name == "_conflicts" then
    return nil
  end
  local entity = self:once({ "entity", node.place }, function()
    return Entity.open(self.session, self.catalog, node.place)
  end)
  local row = self:once({ "row", node.place, id }, function()
    return entity:fetch({ id })[id]
  end)
  local cell = Cell.new(entity, row, entity:position(name))
  local winner = cell:winner()
  return winner and self:of_member(winner, cell.position)
    or cell.is_decided and "a decision in " .. node.place
    or entity:lookup_of(cell.position) and row.values[cell.position] and self:of_lookup(cell)[1]
    or nil
end

---@param node lm.Node
---@param id string
---@param name? string
---@return string?
---@private
function Origins:in_join(node, id, name)
  local declaration, left, right = node.declaration, require("lm.join.ids").split(id)
  if declaration.kind == "unmatched" then
    return self:of_input(node, { table = declaration.left.table }, id, name)
  end
  right = node.inputs[declaration.right.table] and right
  if declaration.into then
    local both = { left and self:of_input(node, declaration.left, left) }
    both[#both + 1] = right and self:of_input(node, declaration.right, right)
    return both[1] and table.concat(both, ", ")
  end
  return left and self:of_input(node, declaration.left, left, name)
    or right and self:of_input(node, declaration.right, right, name)
    or not left and right and self:of_input(node, declaration.right, right)
    or nil
end

---@param node lm.Node
---@param id string
---@param name? string
---@return string?
---@private
function Origins:in_derived(node, id, name)
  local declaration, number = node.declaration, 1
  if require("lm.derive.fields").kind(declaration) ~= "plain" then
    return nil
  elseif declaration.from[2] then
    number, id = require("lm.derive.sources").split_id(id)
  end
  local input, inner = declaration.from[number], name and map.original(declaration.map, name)
  local is_copied = inner and not names.find(declaration.columns or {}, inner)
  return self:of_input(node, input, id, is_copied and inner or nil)
end

--- The origin of a stored row's value.
---@param place string
---@param id string
---@param name? string The column's. Without it, that of the row as a whole.
---@return string?
function Origins:of(place, id, name)
  local node = assert(self.catalog:at(place))
  if node.kind == "connector" then
    return self:lines(node.state.table, { id })[id]
  end
  local follow = ({ entity = self.in_entity, join = self.in_join, derive = self.in_derived })[node.kind]
  return node.state.fingerprint == node.fingerprint and follow(self, node, id, name) or place
end

return Origins
