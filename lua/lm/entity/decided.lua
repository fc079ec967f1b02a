--- Brings an entity's decisions to the steps that apply them.
local Flow = require "lm.flow"
local batches = require "lm.core.batch"
local decisions = require "lm.store.decisions"
local fuse = require "lm.core.fuse"
local json = require "lm.store.json"

local decided = {}

--- Sets the plan's `decisions`. Those on a column that is gone stay in the store, and wait for it.
---@param plan lm.EntityPlan
---@param list lm.Decision[] In the order of their rows.
local function load(plan, list)
  local positions, rows, columns, bases, values, sources = {}, {}, {}, {}, {}, {}
  for position, column in ipairs(plan.all) do
    positions[column.name] = position
  end
  for _, one in ipairs(list) do
    local at, position = #rows + 1, positions[one.column]
    if position then
      rows[at], columns[at], bases[at], values[at], sources[at] = one.row, position, one.basis, one.value, one.source
      plan.all[position].is_decided = true
    end
  end
  if rows[1] then
    local batch = batches.new(#rows):add(rows, "bytes"):add(columns, "bigint")
    plan.decisions = batch:add(bases, "text"):add(values, "text"):add(sources, "text")
  end
end

--- Finds each decision's row again by its key, when keys are no longer folded as they were.
---@param job lm.Job
---@param layout lm.KeyLayout
local function follow_keys(job, layout)
  local all, texts = decisions.all(job.session, job.node.place, "id, key"), {}
  for i, one in ipairs(all) do
    texts[i] = one.key
  end
  local ids = all[1] and require("lm.entity.row_key").ids(layout, texts)
  for i, one in ipairs(all) do
    decisions.move(job.session, one.id --[[@as integer]], ids[i] or "")
  end
end

--- Loads all the decisions, for computing the entity whole.
---@param job lm.Job
---@param plan lm.EntityPlan
---@param key lm.StoredKeyPart[]
function decided.load_all(job, plan, key)
  local layout = { key = key, columns = {}, zone = plan.declaration.zone }
  for i, column in ipairs(plan.key) do
    layout.columns[i] = { name = column.name, type = column.type }
  end
  local folded_as = json.encode(layout)
  if folded_as ~= job.state.folded_as then
    follow_keys(job, layout)
    job.state.folded_as = folded_as
  end
  load(plan, decisions.all(job.session, job.node.place, 'row, "column", basis, value, source'))
end

--- Loads the decisions on some rows.
---@param job lm.Job
---@param plan lm.EntityPlan
---@param ids string[]
function decided.load_some(job, plan, ids)
  local list, seen = {}, {}
  for _, id in ipairs(ids) do
    local found = seen[id] and {} or decisions.of_row(job.session, job.node.place, id)
    table.move(found, 1, #found, #list + 1, list)
    seen[id] = true
  end
  load(plan, list)
  plan.decisions = plan.decisions and require("lm.core.change").order(plan.decisions)
end

--- Applies the decisions on the columns of lookups, once `flow` has those.
---@param plan lm.EntityPlan
---@param flow lm.Flow
function decided.overrule_lookups(plan, flow)
  local first = #plan.columns + 1
  for number, lookup in ipairs(plan.lookups) do
    local columns, listing, any =
      { table.unpack(flow.columns, first, first + #lookup.mapped - 1) }, "listing" .. number, false
    for _, one in ipairs(lookup.mapped) do
      any = any or one.is_decided
    end
    if any then
      local step =
        fuse.overrule(plan.decisions, flow.hidden.id, flow.hidden[listing], Flow.slots(columns), first, flow.zone)
      local slot = flow:step(step, #columns + 1)
      for i, column in ipairs(columns) do
        column.slot = slot + i - 1
      end
      flow.hidden[listing] = slot + #columns
    end
    first = first + #columns
  end
end

--- After a mask was added upstream, the decisions that no longer hold may quote what it hides.
---@param job lm.Job
---@param plan lm.EntityPlan
function decided.redact(job, plan)
  for _, one in ipairs(require("lm.conflicts.entity").new(job.session, job.run.catalog, job.node, plan):decisions()) do
    if one.status ~= "holds" then
      decisions.redact(job.session, one.id --[[@as integer]])
    end
  end
end

return decided
