--- Brings each row of an entity together again with the source rows that it was made of.
local core = require "lm.core.report"
local fusion = require "lm.entity.fusion"
local map = require "lm.manifest.map"
local match = require "lm.match"
local sort = require "lm.sort"
local tables = require "lm.store.tables"

--- Adds the id of the entity's row that lists each row of `flow` as a member.
---@param session lm.Session
---@param stored lm.StoredTable The entity's.
---@param number integer The source's.
---@param flow lm.Flow
---@return integer slot
local function owners(session, stored, number, flow)
  local members = tables.read(session, stored, { columns = {}, hidden = { "id", "members" } })
  members:step(core.members(members.hidden.id, members.hidden.members, number))
  local index <close> = match.index(members, 1, { { type = "bytes", slot = 2 } })
  local found = flow:add(flow:own(index:find(flow.hidden.id, {})))
  return flow:add(flow:own(require("lm.core.join").gather(index, found)))
end

--- The entity's own conflicts, without its lookups' listings, and whether a lookup failed.
---@param session lm.Session
---@param stored lm.StoredTable
---@param plan lm.EntityPlan
---@return lm.SortSource
local function findings(session, stored, plan)
  local columns, hidden = table.move(stored.columns, 1, #stored.columns, 1, {}), { "id" }
  local matches, listings = {}, {}
  columns[#columns] = { name = "_conflicts", type = "conflicts" }
  for i in ipairs(plan.lookups) do
    hidden[2 * i], hidden[2 * i + 1] = "matches" .. i, "listing" .. i
  end
  local unlisted = setmetatable({ columns = columns }, { __index = stored })
  local flow = tables.read(session, unlisted, { columns = { columns[#columns] }, hidden = hidden })
  for i in ipairs(plan.lookups) do
    matches[i], listings[i] = flow.hidden["matches" .. i], flow.hidden["listing" .. i]
  end
  local slots = { flow.columns[1].slot, flow:add(core.failed_lookups(matches, listings)) }
  return { flow = flow, key = flow.hidden.id, slots = slots, columns = { 1, 2 } }
end

--- The rows that lm.core.report reads.
---@param session lm.Session
---@param stored lm.StoredTable
---@param plan lm.EntityPlan
---@param compared lm.FusedColumn[]
---@return lm.Flow
return function(session, stored, plan, compared)
  local types, positions, sources = { "conflicts", "boolean" }, {}, {}
  for _, column in ipairs(compared) do
    types[#types + 1] = column.type
    positions[column] = #types
  end
  for number, source in ipairs(plan.sources) do
    local flow = tables.read(session, source.table, { columns = map.columns(source.mapped), hidden = { "id" } })
    local conformed, slots, columns = fusion.conform(plan, source, flow), {}, {}
    for i, target in ipairs(source.targets) do
      local position = positions[plan.columns[target]]
      slots[#slots + 1], columns[#columns + 1] = position and conformed[i], position
    end
    -- Folding a key again takes no index, so it works on tables that outgrow memory.
    local key = plan.declaration.match and fusion.key(plan, number, flow, conformed)
      or owners(session, stored, number, flow)
    sources[number] = { flow = flow, key = key, slots = slots, columns = columns }
  end
  sources[#sources + 1] = findings(session, stored, plan)
  return sort.merge(plan.declaration.name, types, sources)
end
