--- Fuses an entity's sources into one row for each key.
local fuse = require "lm.core.fuse"
local keys = require "lm.core.key"
local map = require "lm.manifest.map"
local sort = require "lm.sort"
local steps = require "lm.core.step"

local fusion = {}

local NUMBERS = { bigint = true, numeric = true }

---@alias lm.ReadTable fun(stored: lm.StoredTable, selection: lm.Selection): lm.Flow

---@param plan lm.EntityPlan
---@param column lm.FusedColumn
---@return lm.Folding
function fusion.folding(plan, column)
  local is_entity_id = column.is_key and plan.declaration.resolution
  return column.by_day and "day" or not is_entity_id and plan.declaration.fold or "number"
end

--- Gives a source's columns the entity's types, and returns their slots.
---@param plan lm.EntityPlan
---@param source lm.EntitySource
---@param flow lm.Flow Its mapped columns.
---@return integer[]
function fusion.conform(plan, source, flow)
  local slots = {}
  for i, column in ipairs(flow.columns) do
    local fused = plan.columns[source.targets[i]]
    -- A key that matches only as written must show as it matches, so its numbers are not padded.
    local is_exact = fused.is_key and plan.declaration.fold == "exact" and NUMBERS[column.type]
    local is_spelled = fused.type == "text" and not is_exact
    slots[i] = column.type == fused.type and column.slot
      or flow:add(
        is_spelled and fuse.as_text(column.slot) or steps.cast(column.slot, fused.type, plan.declaration.zone)
      )
  end
  return slots
end

--- Adds the keys of a source's rows. A row with a null in its key gets one of its own.
---@param plan lm.EntityPlan
---@param number integer The source's.
---@param flow lm.Flow Its mapped columns and its ids.
---@param conformed integer[]
---@return integer slot
function fusion.key(plan, number, flow, conformed)
  local parts = {}
  for i, column in ipairs(flow.columns) do
    for position, part in ipairs(plan.key) do
      if part == plan.columns[plan.sources[number].targets[i]] then
        -- A number keeps its own spelling here, not the padded one it has among text.
        local slot = NUMBERS[column.type] and column.slot or conformed[i]
        parts[position] = { slot = slot, folding = fusion.folding(plan, part), loose = part.loose }
      end
    end
  end
  return flow:add(keys.step { parts = parts, zone = plan.declaration.zone, id = flow.hidden.id, source = number })
end

--- Makes a flow of sorted rows one of fused rows.
---@param plan lm.EntityPlan
---@param flow lm.Flow
---@param sources string[]
local function add_step(plan, flow, sources)
  local name, zone, columns, advised = plan.declaration.name, plan.declaration.zone, plan.columns, false
  local order = plan.order or {}
  for i, column in ipairs(columns) do
    flow.columns[i], order[i] = { name = column.name, type = column.type, slot = 1 + i }, order[i] or i
    advised = advised or column.rule ~= nil and (column.rule.same ~= nil or column.rule.pick == "function")
  end
  local step = fuse.step {
    entity = name,
    sources = sources,
    columns = columns,
    order = order,
    zone = zone,
    decisions = plan.decisions,
  }
  if advised then
    local advise = require "lm.entity.advise"(plan)
    flow:each(function(batch)
      fuse.run_advised(step, batch, advise)
    end)
  else
    flow:step(step)
  end
  local last = 1 + #columns + ((plan.is_ruled or plan.decisions) and 1 or 0)
  flow.hidden, flow.width, flow.zone = { id = 1, conflicts = last + 1, members = last + 2 }, last + 2, zone
  if plan.is_ruled then
    flow.hidden.choices = last
  end
end

--- Reads the sources now. The flow has the fused columns, and hidden `id`, `conflicts`, `members` and,
--- under rules, `choices`.
---@param plan lm.EntityPlan
---@param read lm.ReadTable
---@param resolution? lm.Resolution Gives each row its key, which is the entity's first column.
---@return lm.Flow
function fusion.fuse(plan, read, resolution)
  local types, sources, source_names, echo = { "bytes" }, {}, {}, nil
  for i, column in ipairs(plan.columns) do
    types[1 + i] = column.type
    if column == plan.key[#plan.key] and column.type == "text" then
      echo = 1 + i
    end
  end
  for i, source in ipairs(plan.sources) do
    local flow = read(source.table, { columns = map.columns(source.mapped), hidden = { "id" } })
    local slots, targets = fusion.conform(plan, source, flow), { table.unpack(source.targets) }
    local key
    if resolution then
      targets[#targets + 1], slots[#slots + 1], key = 1, resolution:identify(i, flow)
    else
      key = fusion.key(plan, i, flow, slots)
    end
    table.insert(slots, 1, flow:add(fuse.members(i, key, flow.hidden.id, slots, targets)))
    local columns = { 1 }
    for at, target in ipairs(targets) do
      columns[1 + at] = 1 + target
    end
    sources[i], source_names[i] = { flow = flow, key = key, slots = slots, columns = columns }, source.table.name
  end

  local flow = sort.merge(plan.declaration.name, types, sources, echo)
  add_step(plan, flow, source_names)
  return flow
end

return fusion
