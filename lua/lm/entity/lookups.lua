--- Adds an entity's `joins` to its fused rows.
local errors = require "lm.errors"
local map = require "lm.manifest.map"
local match = require "lm.match"
local names = require "lm.names"
local steps = require "lm.core.step"

local lookups = {}

---@class lm.EntityLookup
---@field table lm.StoredTable
---@field declared table Its item in `joins`.
---@field from lm.FusedColumn[]
---@field to lm.StoredColumn[]
---@field mapped lm.Mapped[]

--- The columns of those names, with a report for each one missing.
---@generic T
---@param columns T[]
---@param wanted string[]?
---@param owner string
---@param report fun(message: string)
---@return T[]
local function find_all(columns, wanted, owner, report)
  local found = {}
  for _, name in ipairs(wanted or {}) do
    found[#found + 1] = names.find(columns, name) or report(names.no_column(columns, name, owner))
  end
  return found
end

---@param plan lm.EntityPlan
---@param declared table
---@param stored lm.StoredTable
---@param taken { name: string }[] The names in use so far.
---@param report lm.Report
---@return lm.EntityLookup
function lookups.plan(plan, declared, stored, taken, report)
  local function at(field)
    return function(message)
      report(field, message)
    end
  end
  for _, source in ipairs(plan.sources) do
    if source.table == stored then
      report("table", ("%s is also a source; a lookup is a table that the entity refers to"):format(stored.name))
    end
  end
  local lookup = { table = stored, declared = declared, mapped = {} }
  lookup.from = find_all(plan.columns, declared.from, "the fused entity " .. plan.declaration.name, at "from")
  lookup.to = find_all(stored.columns, declared.to, stored.name, at "to")
  local is_key = {}
  for i, column in ipairs(lookup.to) do
    is_key[column] = not declared.map and lookup.from[i] and names.find({ lookup.from[i] }, column.name)
  end
  for _, one in ipairs(map.resolve(declared.map, stored, at "map")) do
    if not is_key[one.column] then
      if names.find(taken, one.name) then
        local message = "the entity already has a column %s; give %s's %s another name in `map`"
        report("map", message:format(errors.show(one.name), stored.name, one.column.name))
      end
      taken[#taken + 1], lookup.mapped[#lookup.mapped + 1] = one, one
    end
  end
  return lookup
end

--- How each side's key columns are folded. `fold = "exact"` is a fact about the match columns.
---@param plan lm.EntityPlan
---@param lookup lm.EntityLookup
---@return lm.KeyRule[] from
---@return lm.KeyRule[] to
function lookups.rules(plan, lookup)
  local from, to = {}, {}
  for i, own in ipairs(lookup.from) do
    local exact = own.is_key and plan.declaration.fold == "exact"
    from[i], to[i] = match.rule(own.type, lookup.to[i].type, exact), match.rule(lookup.to[i].type, own.type, exact)
  end
  return from, to
end

---@param plan lm.EntityPlan
---@param lookup lm.EntityLookup
---@param read lm.ReadTable
---@return lm.HashIndex
local function index_of(plan, lookup, read)
  local columns, count = map.columns(lookup.mapped), #lookup.mapped
  local flow = read(lookup.table, { columns = table.move(lookup.to, 1, #lookup.to, count + 1, columns) })
  local kept, to = { table.unpack(flow.columns, 1, count) }, { table.unpack(flow.columns, count + 1) }
  for _, column in ipairs(kept) do
    if column.type == "conflicts" then
      column.type, column.slot = "text", flow:add(steps.cast(column.slot, "text"))
    end
  end
  return match.index(flow, match.key(flow, to, select(2, lookups.rules(plan, lookup)), plan.declaration.zone), kept)
end

--- Adds each lookup's columns, and its hidden `listingN` and `matchesN`.
---@param plan lm.EntityPlan
---@param flow lm.Flow The fused rows.
---@param read lm.ReadTable
function lookups.add(plan, flow, read)
  for number, lookup in ipairs(plan.lookups) do
    local index <close> = index_of(plan, lookup, read)
    local from, count = {}, #lookup.mapped
    for i, column in ipairs(lookup.from) do
      from[i] = flow:column(column.name)
    end
    local key = match.key(flow, from, (lookups.rules(plan, lookup)), plan.declaration.zone)
    local first = flow:step(flow:own(index:lookup(key, lookup.table.name, names.of(lookup.mapped))), count + 2)
    for i, one in ipairs(lookup.mapped) do
      local type = one.column.type == "conflicts" and "text" or one.column.type
      table.insert(flow.columns, { name = one.name, type = type, slot = first + i - 1 })
    end
    flow.hidden["listing" .. number], flow.hidden["matches" .. number] = first + count, first + count + 1
  end
end

return lookups
