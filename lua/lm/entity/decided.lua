--- Brings an entity's decisions to the steps that apply them.
local Flow = require "lm.flow"
local change = require "lm.core.change"
local decisions = require "lm.store.decisions"
local fuse = require "lm.core.fuse"
local json = require "lm.store.json"
local names = require "lm.names"

local decided = {}

--- The names that an entity's key goes by: its own, and then each source's.
---@param plan lm.EntityPlan
---@return string[]
local function names_of_key(plan)
  local all = { table.concat(names.of(plan.key), ",") }
  for _, source in ipairs(plan.declaration.match and plan.sources or {}) do
    local own = { source.table.name }
    for place, part in ipairs(plan.key) do
      for i, target in ipairs(source.targets) do
        own[1 + place] = plan.columns[target] == part and source.mapped[i].column.name or own[1 + place]
      end
    end
    all[#all + 1] = table.concat(own, ",")
  end
  return all
end

--- Whether two keys share a name, and so are one key that was renamed or is folded otherwise.
---@param a string[]
---@param b string[]
---@return boolean
local function is_same_key(a, b)
  for _, name in ipairs(a) do
    for _, other in ipairs(b) do
      if names.caseless(name) == names.caseless(other) then
        return true
      end
    end
  end
  return false
end

--- Finds each decision's row again by its key. Once other columns are the key, it is set aside as "(COLUMNS) KEY"
--- until those are the key again.
---@param job lm.Job
---@param layout lm.KeyLayout
---@param now string[] The key's names...
---@param before string[] ...and what they were.
local function follow_keys(job, layout, now, before)
  local all, texts, is_same = decisions.all(job.session, job.node.place), {}, is_same_key(now, before)
  for i, one in ipairs(all) do
    local columns, key = (one.row == "" and one.key or ""):match "^%((.-)%) (.*)$"
    one.key = columns == now[1] and key or (columns or is_same) and one.key or ("(%s) %s"):format(before[1], one.key)
    texts[i] = (columns == now[1] or is_same and not columns) and one.key or ""
  end
  local ids = all[1] and require("lm.entity.row_key").ids(layout, texts)
  for i, one in ipairs(all) do
    decisions.move(job.session, one.id --[[@as integer]], ids[i] or "", one.key)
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
  local key_names = names_of_key(plan)
  local folded_as = json.encode { layout, key_names }
  if folded_as ~= job.state.folded_as then
    follow_keys(job, layout, key_names, job.state.key_names or key_names)
    job.state.folded_as, job.state.key_names = folded_as, key_names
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

--- After a mask was added upstream, the decisions that no longer hold may quote what it hides, even as their key.
---@param job lm.Job
---@param plan lm.EntityPlan
function decided.redact(job, plan)
  local count = 0
  for _, one in ipairs(require("lm.entity.opened").new(job.session, job.run.catalog, job.node, plan):decisions()) do
    if one.status ~= "holds" then
      count = count + (one.basis == "masked" and 0 or 1)
      decisions.redact(job.session, one.id --[[@as integer]])
    end
    if not one.has_row then
      decisions.move(job.session, one.id --[[@as integer]], "", "masked")
    end
  end
  if count > 0 then
    local note = "%s: because of the new mask, the values are erased from %s that held no longer"
    job.notify(note:format(job.node.name, names.count(count, "decision")))
  end
end

return decided
