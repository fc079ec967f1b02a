--- Recomputes only what a small change of the inputs can have touched: the changed rows, or all the
--- rows of their groups or partitions.
local Plan = require "lm.derive.plan"
local errors = require "lm.errors"
local fields = require "lm.derive.fields"
local query = require "lm.query"
local rows = require "lm.derive.rows"
local sources = require "lm.derive.sources"
local subset = require "lm.change.subset"
local tables = require "lm.store.tables"

local update = {}

--- How many unchanged rows of each input are asked to show that a function's type still holds.
local WITNESSES = 16

--- Reads some rows of one input, with what each is recomputed by: its key, or else its id.
---@param job lm.Job
---@param number integer
---@return lm.Keyer
local function keyer(job, number)
  return function(some)
    local plan = Plan.new(job)
    plan.given_types = job.state.types
    local flow = sources.read(plan, sources.columns(plan), number, some, { "id" })
    sources.prepare(plan, flow)
    return flow, plan.kind == "plain" and flow.hidden.id or sources.key(plan, flow, sources.key_columns(plan, flow))
  end
end

--- Each input's rows by key; none if the table has no key.
---@param job lm.Job
---@return lm.StoredIndex[]
function update.indexes(job)
  local indexes = {}
  for number, source in ipairs(fields.key(job.declaration)[1] and job.declaration.from or {}) do
    indexes[number] = job:index("from" .. number, job:input(source.table), keyer(job, number))
  end
  return indexes
end

--- Adds the keys or ids of an input's first rows to a list.
---@param plan lm.DerivePlan
---@param number integer
---@param list string[]
local function add_witnesses(plan, number, list)
  local flow, key = keyer(plan.job, number)(plan.inputs[number])
  query.cut(flow, 0, WITNESSES)
  subset.values(flow, key, list)
end

--- The rows to read of each input, and the table's rows that they replace.
---@param plan lm.DerivePlan
---@param witnessed boolean
---@return lm.StoredTable[]
---@return lm.StoredTable
local function changed_rows(plan, witnessed)
  local job, parts, own_ids = plan.job, {}, {}
  for number, stored in ipairs(plan.inputs) do
    local delta, ids = job:delta(stored), {}
    if witnessed then
      add_witnesses(plan, number, ids)
    end
    parts[number] = subset.fetch_with(job.session, stored, ids, delta)
    for _, some in ipairs { parts[number], delta and delta.old } do
      local flow = sources.renumber(plan, job:read(some, { columns = {}, hidden = { "id" } }), number)
      subset.values(flow, flow.hidden.id, own_ids)
    end
  end
  return parts, subset.fetch(job.session, job.state.table, own_ids)
end

--- The same for whole groups or partitions; nothing if they have too many rows.
---@param plan lm.DerivePlan
---@param witnessed boolean
---@return lm.StoredTable[]?
---@return lm.StoredTable?
local function changed_keys(plan, witnessed)
  local job, indexes, keys, parts = plan.job, update.indexes(plan.job), {}, {}
  for number, stored in ipairs(plan.inputs) do
    local delta = job:delta(stored)
    if delta then
      indexes[number]:keys_of(delta.new, indexes[number]:keys_of(delta.old, keys))
    end
    if witnessed then
      add_witnesses(plan, number, keys)
    end
  end
  for number, stored in ipairs(plan.inputs) do
    local ids = indexes[number]:ids(keys, {}, tables.few(stored))
    if not ids then
      return nil
    end
    parts[number] = subset.fetch(job.session, stored, ids)
  end
  return parts, subset.fetch(job.session, job.state.table, keys, plan.kind == "ordered")
end

--- Patches the table, if the rows recomputed show its columns to have the types they had. No other
--- row can widen a type, so a build from nothing would then find the same.
---@param job lm.Job
---@param witnessed boolean
---@return lm.DeriveStats?
local function attempt(job, witnessed)
  local plan = Plan.new(job)
  local parts, old = (plan.kind == "plain" and changed_rows or changed_keys)(plan, witnessed)
  if not (parts and old) then
    return nil
  end
  local flow <close> = rows(plan, parts)
  for path, type in pairs(plan.types) do
    if job.state.types[path] ~= type then
      return not witnessed and attempt(job, true) or nil
    end
  end
  job:patch(old, flow)
  return plan:stats()
end

---@param job lm.Job
---@return lm.DeriveStats? stats Nil when the table is better computed whole.
function update.run(job)
  if fields.kind(job.declaration) ~= "plain" and not fields.key(job.declaration)[1] then
    return nil
  end
  -- A refusal comes before any write, and may be due to a type that only these few rows gave.
  local done, result = xpcall(attempt, errors.traced, job, false)
  if not done and errors.parts(result) ~= 400 then
    error(result, 0)
  end
  return done and result or nil
end

return update
