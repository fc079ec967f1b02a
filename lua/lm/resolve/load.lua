--- Gives a resolver one source's rows: their identities, and what each rule compares.
local Flow = require "lm.flow"
local core = require "lm.core.resolve"
local fusion = require "lm.entity.fusion"
local keys = require "lm.core.key"
local normalize = require "lm.resolve.normalize"
local rows = require "lm.resolve.rows"
local sort = require "lm.sort"
local steps = require "lm.core.step"

local NUMBERS = { bigint = true, numeric = true }

---@param flow lm.Flow
---@param column { type: lm.Type, slot: integer }
---@return integer slot
local function as_text(flow, column)
  return column.type == "text" and column.slot or flow:add(steps.cast(column.slot, "text", flow.zone))
end

--- The part of a source that the rules read.
---@param plan lm.EntityPlan
---@param source lm.EntitySource
---@param found lm.ResolutionPlan
---@return lm.EntitySource
local function compared_part(plan, source, found)
  local wanted, part = {}, { table = source.table, mapped = {}, targets = {} }
  for _, rule in ipairs(found.rules) do
    for _, column in ipairs(rule.columns) do
      wanted[column] = true
    end
  end
  for i, target in ipairs(source.targets) do
    if wanted[plan.columns[target]] then
      table.insert(part.mapped, source.mapped[i])
      table.insert(part.targets, target)
    end
  end
  return part
end

--- The flow's columns in the entity's types, by the entity's columns. A number keeps its spelling.
---@param plan lm.EntityPlan
---@param part lm.EntitySource
---@param flow lm.Flow
---@return table<lm.FusedColumn, lm.Column>
local function conformed(plan, part, flow)
  local columns = {}
  for i, slot in ipairs(fusion.conform(plan, part, flow)) do
    local own, fused = flow.columns[i], plan.columns[part.targets[i]]
    columns[fused] = NUMBERS[own.type] and own or { name = fused.name, type = fused.type, slot = slot }
  end
  return columns
end

--- Adds what a rule compares: one column of keys, or one of words for each that it names.
---@param plan lm.EntityPlan
---@param rule { declared: lm.Rule, columns: lm.FusedColumn[] }
---@param flow lm.Flow
---@param columns table<lm.FusedColumn, lm.Column>
---@param carried lm.Column[]
local function add_rule(plan, rule, flow, columns, carried)
  local normalizers, parts = rule.declared.normalize or {}, {}
  for i, fused in ipairs(rule.columns) do
    local column = columns[fused] or { type = "text", slot = flow:add(steps.constant("text", nil)) }
    if columns[fused] and normalizers[1] then
      column = { name = fused.name, type = "text", slot = as_text(flow, column) }
      column = normalize.apply(flow, column, normalizers, plan.declaration)
    end
    if rule.declared.similar then
      table.insert(carried, { name = fused.name, type = "text", slot = flow:add(core.words(as_text(flow, column))) })
    end
    parts[i] = { slot = column.slot, folding = fusion.folding(plan, fused) }
  end
  if rule.declared.exact then
    local key = flow:add(keys.step { parts = parts, zone = flow.zone })
    table.insert(carried, { name = rule.declared.id, type = "bytes", slot = key })
  end
end

---@param job lm.Job
---@param plan lm.EntityPlan
---@param found lm.ResolutionPlan
---@param number integer The source's.
---@param resolver lm.Resolver
return function(job, plan, found, number, resolver)
  local part, read = compared_part(plan, plan.sources[number], found), {}
  for i, one in ipairs(part.mapped) do
    read[i] = one.column
  end
  read[#read + 1] = found.identities[number]
  local flow <close> = job:read(part.table, { columns = read })
  flow.zone = plan.declaration.zone
  flow.on_faults = normalize.on_faults(plan.declaration)

  local before = 0
  local position = flow:each(function(batch)
    core.number(batch, before)
    before = before + batch:size()
  end, 1)
  local identity = as_text(flow, table.remove(flow.columns))
  local carried =
    { { name = "identity", type = "text", slot = identity }, { name = "position", type = "bigint", slot = position } }
  local columns = conformed(plan, part, flow)
  for _, rule in ipairs(found.rules) do
    add_rule(plan, rule, flow, columns, carried)
  end
  flow.columns = carried

  local sorted = sort.by_key(flow, flow:add(rows.keys(identity)))
  sorted:step(steps.select { sorted.hidden.key, table.unpack(Flow.slots(sorted.columns)) })
  for batch in sorted:batches() do
    resolver:add(number, batch)
  end
end
