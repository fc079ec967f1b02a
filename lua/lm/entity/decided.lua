--- Brings an entity's decisions to the steps that apply them.
local Flow = require "lm.flow"
local change = require "lm.core.change"
local decisions = require "lm.store.decisions"
local fuse = require "lm.core.fuse"
local json = require "lm.store.json"

local decided = {}

--- Finds each decision's row again by its key, when keys are no longer folded as they were.
---@param job lm.Job
---@param layout lm.KeyLayout
local function follow_keys(job, layout)
  local all, texts = decisions.all(job.session, job.node.place), {}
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
  plan.decisions = decisions.batch(job.session, job.node.place)
end

--- Loads the decisions on some rows.
---@param job lm.Job
---@param plan lm.EntityPlan
---@param ids string[]
function decided.load_some(job, plan, ids)
  local found, seen = {}, {}
  for _, id in ipairs(ids) do
    found[#found + 1] = not seen[id] and decisions.batch(job.session, job.node.place, id) or nil
    seen[id] = true
  end
  plan.decisions = found[1] and change.order(change.collect(found))
end

--- Applies the decisions on the columns of lookups, once `flow` has those.
---@param plan lm.EntityPlan
---@param flow lm.Flow
function decided.overrule_lookups(plan, flow)
  local first = #plan.columns + 1
  for number, lookup in ipairs(plan.decisions and plan.lookups or {}) do
    local columns, listing = { table.unpack(flow.columns, first, first + #lookup.mapped - 1) }, "listing" .. number
    local step = fuse.overrule(plan.decisions, flow.hidden.id, flow.hidden[listing], Flow.slots(columns), flow.zone)
    local slot = flow:step(step, #columns + 1)
    for i, column in ipairs(columns) do
      column.slot = slot + i - 1
    end
    flow.hidden[listing], first = slot + #columns, first + #columns
  end
end

--- After a mask was added upstream, the decisions that no longer hold may quote what it hides.
---@param job lm.Job
---@param plan lm.EntityPlan
function decided.redact(job, plan)
  for _, one in ipairs(require("lm.entity.opened").new(job.session, job.run.catalog, job.node, plan):decisions()) do
    if one.status ~= "holds" then
      decisions.redact(job.session, one.id --[[@as integer]])
    end
  end
end

return decided
