--- Adds an entity's `joins` to its fused rows.
local errors = require "lm.errors"
local find = require "lm.join.find"
local joins = require "lm.core.join"
local lookup = require "lm.join.lookup"
local match = require "lm.match"
local names = require "lm.names"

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

--- Adds each lookup's columns, and its hidden `listingN` and `matchesN`.
---@param plan lm.EntityPlan
---@param flow lm.Flow The fused rows.
---@param read lm.ReadTable
function lookups.add(plan, flow, read)
  local zone = plan.declaration.zone
  for number, planned in ipairs(plan.lookups) do
    local from, to = lookups.rules(plan, planned)
    local index <close>, width = lookup.index(planned, read, { rules = to, zone = zone })
    local sought = lookup.sought(planned, flow, { rules = from, zone = zone })
    local matches, parts = find(flow, index, sought, "one"), { sought.key, table.unpack(sought.values) }
    local step = joins.lookup(index, matches, parts, planned.table.name, names.of(planned.mapped))
    local first = flow:step(flow:own(step), width + 2)
    for i, one in ipairs(planned.mapped) do
      table.insert(flow.columns, { name = one.name, type = lookup.type(one), slot = first + i - 1 })
    end
    flow.hidden["listing" .. number], flow.hidden["matches" .. number] = first + width, first + width + 1
  end
end

return lookups
