--- Recomputes only the keys of an entity that a change of its tables can have touched. Each key is
--- fused again from all its rows, so a change on one side never blanks another's values.
local decided = require "lm.entity.decided"
local fusion = require "lm.entity.fusion"
local lookups = require "lm.entity.lookups"
local make_plan = require "lm.entity.plan"
local map = require "lm.manifest.map"
local match = require "lm.match"
local members = require "lm.entity.members"
local names = require "lm.names"
local stats = require "lm.entity.stats"
local subset = require "lm.change.subset"
local tables = require "lm.store.tables"

local update = {}

--- The stored indexes of one lookup. One without keys has none.
---@class lm.LookupIndexes
---@field to? lm.StoredIndex The lookup table's rows by key.
---@field from? lm.StoredIndex The entity's rows by the key that they look up.

---@param job lm.Job
---@return lm.EntityPlan
local function plan_of(job)
  return make_plan(job.declaration, function(name)
    return job:input(name)
  end)
end

--- Keys rows by the columns of those names.
---@param job lm.Job
---@param wanted { name: string }[]
---@param rules lm.KeyRule[]
---@return lm.Keyer
local function keyer(job, wanted, rules)
  return function(rows)
    local columns = {}
    for i, column in ipairs(wanted) do
      columns[i] = names.find(rows.columns, column.name)
    end
    local flow = job:read(rows, { columns = columns, hidden = { "id" } })
    return flow, match.key(flow, flow.columns, rules, job.declaration.zone)
  end
end

---@param job lm.Job
---@param plan? lm.EntityPlan
---@return lm.LookupIndexes[]
function update.indexes(job, plan)
  plan = plan or plan_of(job)
  local all = {}
  for i, lookup in ipairs(plan.lookups) do
    local from_rules, to_rules = lookups.rules(plan, lookup)
    all[i] = {}
    if #lookup.to > 0 then
      all[i].to = job:index("to" .. i, lookup.table, keyer(job, lookup.to, to_rules))
      all[i].from = job:is_piecemeal(lookup.table)
          and job:index("from" .. i, job.state.table, keyer(job, lookup.from, from_rules))
        or nil
    end
  end
  return all
end

--- The keys that changed rows had and have. Nil if they are too many, or cannot be told.
---@param job lm.Job
---@param plan lm.EntityPlan
---@param indexes lm.LookupIndexes[]
---@return string[]?
local function changed_keys(job, plan, indexes)
  local touched = job:touched()
  if #touched > tables.few(job.state.table) then
    return nil
  end
  local keys = table.move(touched, 1, #touched, 1, {})
  for number, source in ipairs(plan.sources) do
    local delta = job:delta(source.table)
    for _, rows in ipairs(delta and { delta.old, delta.new } or {}) do
      local flow = job:read(rows, { columns = map.columns(source.mapped), hidden = { "id" } })
      subset.values(flow, fusion.key(plan, number, flow, fusion.conform(plan, source, flow)), keys)
    end
  end
  for i, lookup in ipairs(plan.lookups) do
    local delta, to, from = job:delta(lookup.table), indexes[i].to, indexes[i].from
    local most = #keys + tables.few(job.state.table)
    if delta and not (to and from and from:ids(to:keys_of(delta.new, to:keys_of(delta.old)), keys, most)) then
      return nil
    end
  end
  return keys
end

--- The rows of each source that those keys are now made of: their old members, and the new rows.
---@param job lm.Job
---@param plan lm.EntityPlan
---@param old lm.StoredTable
---@return table<lm.StoredTable, lm.StoredTable>
local function source_rows(job, plan, old)
  local flow, ids, rows = job:read(old, { columns = {}, hidden = { "members" } }), {}, {}
  for _, source in ipairs(plan.sources) do
    ids[source.table] = {}
  end
  for _, list in ipairs(subset.values(flow, flow.hidden.members)) do
    for number, id in members.each(list) do
      table.insert(ids[plan.sources[number].table], id)
    end
  end
  for stored, wanted in pairs(ids) do
    rows[stored] = subset.fetch_with(job.session, stored, wanted, job:delta(stored))
  end
  return rows
end

--- Adds to `rows` those of each lookup table that the fused rows ask for.
---@param job lm.Job
---@param plan lm.EntityPlan
---@param indexes lm.LookupIndexes[]
---@param flow lm.Flow
---@param rows table<lm.StoredTable, lm.StoredTable>
local function add_lookup_rows(job, plan, indexes, flow, rows)
  local ids, whole = {}, {}
  for i, lookup in ipairs(plan.lookups) do
    local index, from, keys = indexes[i].to, {}, {}
    for at, column in ipairs(lookup.from) do
      from[at] = flow:column(column.name)
    end
    if index then
      local key = match.key(flow, from, (lookups.rules(plan, lookup)), plan.declaration.zone)
      flow:survey(function(batch)
        for _, value in pairs(batch:values(key)) do
          keys[#keys + 1] = value
        end
      end)
      ids[lookup.table] = index:ids(keys, ids[lookup.table])
    end
    whole[lookup.table] = whole[lookup.table] or not index
  end
  for stored, wanted in pairs(ids) do
    rows[stored] = not whole[stored] and subset.fetch(job.session, stored, wanted) or nil
  end
end

--- What a tally counts in some of the entity's rows.
---@param job lm.Job
---@param plan lm.EntityPlan
---@param rows lm.StoredTable
---@return integer[]
local function tallied(job, plan, rows)
  local flow = tables.read_whole(job.session, rows)
  flow.hidden.conflicts = flow.columns[#flow.columns].slot
  local tally = stats.tally(plan, flow)
  flow:finish()
  return { tally:counts() }
end

--- Keeps the rows of `flow` whose key is one of `keys`. A table that is a source twice, under two
--- keys, brings rows of others too.
---@param flow lm.Flow
---@param keys string[]
local function keep_keys(flow, keys)
  local wanted, slot = {}, flow.hidden.id
  for _, key in ipairs(keys) do
    wanted[key] = true
  end
  flow:each(function(batch)
    local kept = {}
    for row, key in ipairs(batch:values(slot)) do
      kept[#kept + 1] = wanted[key] and row or nil
    end
    batch:take(kept)
  end)
end

---@param job lm.Job
---@return lm.EntityStats? stats Nil when the entity is better computed whole.
function update.run(job)
  local plan = plan_of(job)
  local indexes = update.indexes(job, plan)
  local keys = changed_keys(job, plan, indexes)
  if not keys then
    return nil
  end
  decided.load_some(job, plan, keys)
  local old = subset.fetch(job.session, job.state.table, keys)
  local rows = source_rows(job, plan, old)
  local function read(stored, selection)
    return job:read(rows[stored] or stored, selection)
  end
  local fused <close> = fusion.fuse(plan, read)
  keep_keys(fused, keys)
  add_lookup_rows(job, plan, indexes, fused, rows)
  local loaded <close> = lookups.load(plan, read)
  local flow <close> = lookups.add(plan, fused, read, loaded)
  decided.overrule_lookups(plan, flow)
  table.insert(flow.columns, { name = "_conflicts", type = "conflicts", slot = flow.hidden.conflicts })
  local delta = job:patch(old, flow)

  local counts, lost, gained = job.state.stats.counts, tallied(job, plan, delta.old), tallied(job, plan, delta.new)
  for i in ipairs(counts) do
    counts[i] = counts[i] - lost[i] + gained[i]
  end
  return stats.of(plan, counts)
end

return update
