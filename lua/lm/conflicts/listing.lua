--- The worklist of cells in conflict, and the decisions taken, as flows.
local Entity = require "lm.entity.opened"
local Flow = require "lm.flow"
local decisions = require "lm.store.decisions"
local errors = require "lm.errors"
local fuse = require "lm.core.fuse"
local names = require "lm.names"
local sort = require "lm.sort"
local steps = require "lm.core.step"
local tables = require "lm.store.tables"
local top = require "lm.top"

local listing = {}

---@class lm.CellsQuery
---@field columns? string[] Only the cells of these columns.
---@field source? string Only those in which this source has a value.

---@param headings string[]
---@return { name: string, type: lm.Type }[]
local function columns_called(headings)
  local columns = {}
  for i, name in ipairs(headings) do
    columns[i] = { name = name, type = name == "gap" and "numeric" or name == "time" and "timestamp" or "text" }
  end
  return columns
end

--- The tables that can have a say in the entities' conflicts, each once.
---@param entities lm.OpenEntity[]
---@return string[]
local function parties(entities)
  local list, seen = {}, {}
  local function add(stored)
    list[#list + 1], seen[stored.name] = not seen[stored.name] and stored.name or nil, true
  end
  for _, entity in ipairs(entities) do
    for _, source in ipairs(entity.plan.sources) do
      add(source.table)
    end
    for number, lookup in ipairs(entity.plan.lookups) do
      if entity.node.state.stats.lookups[number].ambiguous > 0 then
        add(lookup.table)
      end
    end
  end
  return list
end

--- For each entity, the columns to list. Raises for a name that none has.
---@param entities lm.OpenEntity[]
---@param wanted? string[]
---@return table<lm.OpenEntity, table[]>
local function listed_columns(entities, wanted)
  local listed, found, known = {}, {}, {}
  for _, entity in ipairs(entities) do
    listed[entity] = {}
    for _, name in ipairs(wanted or names.of(entity.plan.all)) do
      local column, position = names.find(entity.plan.all, name)
      if column then
        found[name] = true
        table.insert(
          listed[entity],
          { name = column.name, type = entity.stored.columns[position].type, by_day = column.by_day }
        )
      end
    end
    table.move(entity.plan.all, 1, #entity.plan.all, #known + 1, known)
  end
  for _, name in ipairs(wanted or {}) do
    if not found[name] then
      errors.raise(400, "%s", names.no_column(known, name, #entities == 1 and entities[1].node.name or "the store"))
    end
  end
  return listed
end

--- One entity's lines, in the first slots of a flow.
---@param entity lm.OpenEntity
---@param options table What fuse.cells takes, but for the slots.
---@return lm.Flow
local function cells_of(entity, options)
  local stored, read = entity.stored, {}
  for i, column in ipairs(entity.plan.key) do
    read[i] = names.find(stored.columns, column.name)
  end
  read[#read + 1] = stored.columns[#stored.columns]
  local flow, parts = tables.read(entity.session, stored, { columns = read, hidden = { "id" } }), {}
  require("lm.filter").apply(flow, "_conflicts!=", "cells")
  options.id, options.conflicts, options.zone = flow.hidden.id, table.remove(flow.columns).slot, stored.zone
  for i, column in ipairs(flow.columns) do
    parts[i] = flow:add(steps.cast(column.slot, "text"))
  end
  options.key = flow:add(steps.concat(parts, "text", ","))
  flow:step(fuse.cells(options))
  flow.width = #options.sources + 4
  local token, slots = flow.width, { flow:add(steps.constant("text", entity.node.name)) }
  for slot = 1, token do
    slots[1 + slot] = slot
  end
  local issuer = entity:issuer()
  if issuer then
    slots[1 + token] = flow:add(steps.concat({ token, flow:add(steps.constant("text", issuer)) }, "text", "-"))
  end
  flow:step(steps.select(slots))
  return flow
end

--- One line for each cell in conflict, with the largest gaps first. `source`, `value` and `reason`
--- are empty, to be filled in.
---@param session lm.Session
---@param catalog lm.Catalog
---@param name? string
---@param asked lm.CellsQuery
---@return lm.Flow
function listing.cells(session, catalog, name, asked)
  local entities = Entity.open_all(session, catalog, name)
  local sources, listed = parties(entities), listed_columns(entities, asked.columns)
  local party = asked.source and sources[names.which_table(sources, asked.source)]
  if asked.source and not party then
    errors.raise(
      400,
      "there is no source called %s; %s",
      errors.show(asked.source),
      names.advice(asked.source, sources)
    )
  end
  local headings = table.move(sources, 1, #sources, 4, { "entity", "key", "column" })
  table.move({ "gap", "token" }, 1, 2, #headings + 1, headings)
  local lines <close> = Flow.of_rows("cells", columns_called(headings), {})
  for _, entity in ipairs(entities) do
    lines:follow(cells_of(entity, { columns = listed[entity], sources = sources, party = party }))
  end
  local flow = top(lines, sort.parts(lines, { "-gap" }, "cells"))
  local empty = flow:add(steps.constant("text", nil))
  for _, heading in ipairs { "source", "value", "reason" } do
    table.insert(flow.columns, #flow.columns, { name = heading, type = "text", slot = empty })
  end
  return flow
end

---@param entities lm.OpenEntity[]
---@param headings string[]
---@param list fun(entity: lm.OpenEntity): table[]
---@return lm.Flow
local function decisions_of(entities, headings, list)
  table.sort(entities, function(a, b)
    return a.node.place < b.node.place
  end)
  local rows = {}
  for _, entity in ipairs(entities) do
    for _, one in ipairs(list(entity)) do
      rows[#rows + 1], one.entity = one, entity.node.name
    end
  end
  return Flow.of_rows("decisions", columns_called(headings), rows)
end

--- The decisions, and whether each holds.
---@param session lm.Session
---@param catalog lm.Catalog
---@param name? string
---@return lm.Flow
function listing.decisions(session, catalog, name)
  local headings = { "entity", "key", "column", "value", "source", "status", "author", "time", "reason", "seen" }
  return decisions_of(Entity.open_all(session, catalog, name), headings, Entity.decisions)
end

--- An entity's decisions with keys that hold in any store. Those that are set aside, or whose resolved entity has
--- gone, have none.
---@param entity lm.OpenEntity
---@return lm.Decision[]
local function portable_decisions(entity)
  local all, ids, named = {}, {}, {}
  for _, one in ipairs(decisions.all(entity.session, entity.node.place)) do
    all[#all + 1] = not require("lm.entity.decided").is_aside(one) and one or nil
  end
  if not entity.node.declaration.resolution then
    return all
  end
  for _, one in ipairs(all) do
    ids[math.tointeger(one.key) or 0] = true
  end
  local found = require("lm.resolve.portable").names(entity.session, entity.node.state.resolution, ids)
  for _, one in ipairs(all) do
    one.key = found[math.tointeger(one.key)]
    named[#named + 1] = one.key and one or nil
  end
  local precedes = require("lm.core.heap").precedes
  table.sort(named, function(a, b)
    return precedes(a.key .. "\0" .. a.column, b.key .. "\0" .. b.column)
  end)
  return named
end

--- The decisions with all that importing them needs, and nothing that changes with the data.
---@param session lm.Session
---@param catalog lm.Catalog
---@param name? string
---@return lm.Flow
function listing.exported(session, catalog, name)
  local headings = { "entity", "key", "column", "value", "source", "author", "time", "reason", "seen", "basis" }
  return decisions_of(Entity.open_all(session, catalog, name), headings, portable_decisions)
end

return listing
