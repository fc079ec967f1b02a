--- Brings an entity's decisions to the steps that apply them.
local Flow = require "lm.flow"
local change = require "lm.core.change"
local decisions = require "lm.store.decisions"
local fuse = require "lm.core.fuse"
local json = require "lm.store.json"
local names = require "lm.names"

local decided = {}

--- What an entity's key is called, and for each source the columns that it is, and all that there are.
---@alias lm.KeyNames { label: string, sources: table<string, { key: string[], all: string[] }> }

--- A decision whose entity has got another key is set aside, with the name of its own before it.
local ASIDE = "^%((.-)%) (.*)$"

---@param decision lm.Decision
---@return boolean
function decided.is_aside(decision)
  return decision.row == "" and decision.key:find(ASIDE) ~= nil
end

---@param plan lm.EntityPlan
---@return lm.KeyNames
local function names_of_key(plan)
  local sources = {}
  for _, source in ipairs(plan.declaration.match and plan.sources or {}) do
    local own = {}
    for place, part in ipairs(plan.key) do
      for i, target in ipairs(source.targets) do
        own[place] = plan.columns[target] == part and names.caseless(source.mapped[i].column.name) or own[place]
      end
    end
    sources[source.table.name] = { key = own, all = names.of(source.table.columns) }
  end
  return { label = table.concat(names.of(plan.key), ","), sources = sources }
end

---@param list string[]
---@param name string Without case.
---@return boolean
local function has(list, name)
  for _, other in ipairs(list) do
    if names.caseless(other) == name then
      return true
    end
  end
  return false
end

--- Whether other columns have become the key. One that has gone as another has come was only renamed.
---@param now lm.KeyNames
---@param before lm.KeyNames
---@return boolean
local function is_other_key(now, before)
  local is_other = not (next(now.sources) and next(before.sources))
  for source, new in pairs(now.sources) do
    local old = before.sources[source] or { key = {}, all = {} }
    if table.concat(old.key, ",") == table.concat(new.key, ",") then
      return false
    end
    for place, name in ipairs(new.key) do
      is_other = is_other or name ~= old.key[place] and (has(old.all, name) or has(new.all, old.key[place]))
    end
  end
  return is_other and now.label ~= before.label
end

--- Finds each decision's row again by its key, or sets it aside.
---@param job lm.Job
---@param layout lm.KeyLayout
---@param label string The key's.
---@param former? string That of the key before, if it was another.
local function follow_keys(job, layout, label, former)
  local all, texts, count = decisions.all(job.session, job.node.place), {}, 0
  for i, one in ipairs(all) do
    local own, key = (decided.is_aside(one) and one.key or ""):match(ASIDE)
    if former and not own then
      own, one.key, count = former, ("(%s) %s"):format(former, one.key), count + 1
    end
    one.key = own == label and key or one.key
    texts[i] = (own or label) == label and one.key or ""
  end
  local ids = all[1] and require("lm.entity.row_key").ids(layout, texts)
  for i, one in ipairs(all) do
    decisions.move(job.session, one.id --[[@as integer]], ids[i] or "", one.key)
  end
  if count > 0 then
    local note = "%s has another key, so %s cannot apply until it is %s again"
    job.notify(note:format(job.node.name, names.count(count, "decision"), former))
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
    local before = job.state.key_names or key_names
    follow_keys(job, layout, key_names.label, is_other_key(key_names, before) and before.label or nil)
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
