--- Adds an entity's `joins` to its fused rows.
local budget = require "lm.spill.budget"
local errors = require "lm.errors"
local find = require "lm.join.find"
local joins = require "lm.core.join"
local lookup = require "lm.join.lookup"
local match = require "lm.match"
local names = require "lm.names"
local ranges = require "lm.join.ranges"

local lookups = {}

---@class lm.EntityLookup: lm.Lookup
---@field from lm.FusedColumn[]

---@param plan lm.EntityPlan
---@param declared table
---@param stored lm.StoredTable
---@param taken { name: string }[] The names in use so far.
---@param report lm.Report
---@return lm.EntityLookup
function lookups.plan(plan, declared, stored, taken, report)
  for _, source in ipairs(plan.sources) do
    if source.table == stored then
      report("table", ("%s is also a source; a lookup is a table that the entity refers to"):format(stored.name))
    end
  end
  local fused = { name = "the fused entity " .. plan.declaration.name, columns = plan.columns }
  local planned = lookup.plan(declared, fused, stored, report)
  for _, one in ipairs(planned.mapped) do
    if names.find(taken, one.name) then
      local message = "the entity already has a column %s; give %s's %s another name in `map`"
      report("map", message:format(errors.show(one.name), stored.name, one.column.name))
    end
    taken[#taken + 1] = one
  end
  return planned --[[@as lm.EntityLookup]]
end

--- How each side's key columns are folded. `fold = "exact"` is a fact about the match columns.
---@param plan lm.EntityPlan
---@param planned lm.EntityLookup
---@return lm.KeyRule[] from
---@return lm.KeyRule[] to
function lookups.rules(plan, planned)
  local from, to, loose = {}, {}, planned.declared.loose
  for i, own in ipairs(planned.from) do
    local exact, other = own.is_key and plan.declaration.fold == "exact", planned.to[i]
    from[i], to[i] = match.rule(own.type, other.type, exact, loose), match.rule(other.type, own.type, exact, loose)
  end
  return from, to
end

---@alias lm.LoadedLookup { index: lm.HashIndex, width: integer }

--- Reads one lookup's table now.
---@param plan lm.EntityPlan
---@param planned lm.EntityLookup
---@param read lm.ReadTable
---@return lm.LoadedLookup
local function load(plan, planned, read)
  local _, to = lookups.rules(plan, planned)
  local index, width = lookup.index(planned, read, { rules = to, zone = plan.declaration.zone })
  return { index = index, width = width }
end

---@param loaded table<integer, lm.LoadedLookup>
local function close_all(loaded)
  for _, one in pairs(loaded) do
    one.index:close()
  end
end

--- Reads the tables that fit in memory now, and gives them by their lookups' numbers, for the caller
--- to close. Done before the sources are sorted, this has the first claim on the budget: a sort that
--- spills costs less than a lookup that does.
---@param plan lm.EntityPlan
---@param read lm.ReadTable
---@return table<integer, lm.LoadedLookup>
function lookups.load(plan, read)
  local loaded = setmetatable({}, { __close = close_all })
  for number, planned in ipairs(plan.lookups) do
    loaded[number] = budget.within(load, plan, planned, function(stored, selection)
      local rows = read(stored, selection)
      rows.bounded = #planned.to > 0
      return rows
    end)
  end
  return loaded
end

--- Adds one lookup's columns, and its hidden `listingN` and `matchesN`.
---@param plan lm.EntityPlan
---@param number integer
---@param flow lm.Flow
---@param loaded lm.LoadedLookup The flow takes it over.
---@return lm.Flow flow
local function add(plan, number, flow, loaded)
  local planned, zone = plan.lookups[number], plan.declaration.zone
  local index <close>, width = loaded.index, loaded.width
  local sought = lookup.sought(planned, flow, { rules = lookups.rules(plan, planned), zone = zone })
  local matches, parts = find(flow, index, sought, "one"), { sought.key, table.unpack(sought.values) }
  local step = joins.lookup(index, matches, parts, planned.table.name, names.of(planned.mapped))
  local first = flow:step(flow:own(step), width + 2)
  for i, one in ipairs(planned.mapped) do
    table.insert(flow.columns, { name = one.name, type = lookup.type(one), slot = first + i - 1 })
  end
  flow.hidden["listing" .. number], flow.hidden["matches" .. number] = first + width, first + width + 1
  return flow
end

--- The same for a table that does not fit in memory, a range of its keys at a time.
---@param plan lm.EntityPlan
---@param number integer
---@param flow lm.Flow
---@param read lm.ReadTable
---@return lm.Flow flow Another.
local function add_in_parts(plan, number, flow, read)
  local planned, zone = plan.lookups[number], plan.declaration.zone
  local from, to = lookups.rules(plan, planned)
  local rows <close> = read(planned.table, { columns = lookup.needed(planned), hidden = { "id" } })
  flow:narrow(names.sorted(flow.hidden))
  local left = { flow = flow, key = match.key(flow, match.columns(flow, planned.from), from, zone) }
  local right = { flow = rows, key = match.key(rows, match.columns(rows, planned.to), to, zone) }
  return require("lm.spill.parts").match(left, right, function(open_fused, open_table)
    local part = add(plan, number, open_fused(), load(plan, planned, open_table))
    part:narrow(names.sorted(part.hidden))
    return part
  end)
end

--- Adds the columns and hidden slots of every lookup.
---@param plan lm.EntityPlan
---@param flow lm.Flow The fused rows.
---@param read lm.ReadTable
---@param loaded table<integer, lm.LoadedLookup>
---@return lm.Flow flow The same one, or one that has read it.
function lookups.add(plan, flow, read, loaded)
  for number in ipairs(plan.lookups) do
    flow = loaded[number] and add(plan, number, flow, loaded[number]) or add_in_parts(plan, number, flow, read)
  end
  return flow
end

--- The ids of the rows that a lookup finds for one of the entity's, in their order.
---@param session lm.Session
---@param plan lm.EntityPlan
---@param planned lm.EntityLookup
---@param row lm.Flow
---@return string[]
function lookups.found(session, plan, planned, row)
  local zone, from, to = plan.declaration.zone, lookups.rules(plan, planned)
  local sought, key = lookup.sought(planned, row, { rules = from, zone = zone }), nil
  row:survey(function(batch)
    key = key or batch:values(sought.key)[1]
  end)
  local columns = ranges.columns(planned.ranges, "right", { table.unpack(planned.to) })
  local rows <close> = require("lm.store.tables").read(session, planned.table, { columns = columns, hidden = { "id" } })
  local keys = match.key(rows, match.columns(rows, planned.to), to, zone)
  rows:step(require("lm.core.filter").new { { slot = keys, operator = "=", type = "bytes", value = key } })
  local ids = { { type = "bytes", slot = rows.hidden.id } }
  local index <close>, width = match.index(rows, keys, ids, ranges.bounds(rows, planned.ranges))
  local gather = joins.gather(index, (find(row, index, sought, "each")))
  return require("lm.change.subset").values(row, row:step(row:own(gather), width))
end

return lookups
