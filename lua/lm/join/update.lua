--- Recomputes only the rows of a join that a change of its tables can have touched. A changed row is
--- translated to the keys that it had and has, and each side is then read through the index of its own
--- key, so that a change on one side never blanks the other's values.
local change = require "lm.core.change"
local fields = require "lm.join.fields"
local joined = require "lm.join.joined"
local match = require "lm.match"
local sides = require "lm.join.sides"
local subset = require "lm.change.subset"
local tables = require "lm.store.tables"

local update = {}

---@alias lm.BySide<T> { left: T, right: T }

--- A side keyed by a function, or kept in a database, has no stored index.
---@param declaration lm.Declaration
---@return boolean
local function is_indexable(declaration)
  return not fields.is_database(declaration.right.table)
    and type(declaration.left.key) ~= "function"
    and type(declaration.right.key) ~= "function"
end

---@param job lm.Job
---@param plan lm.JoinPlan
---@param role "left"|"right"
---@return lm.Keyer
local function keyer(job, plan, role)
  local rules = sides.rules(plan, plan.left.key, plan.right.key)[role]
  return function(rows)
    local flow = job:read(rows, { columns = plan[role].key, hidden = { "id" } })
    return flow, match.key(flow, flow.columns, rules, plan.zone)
  end
end

--- Whether a left row's result can depend on other left rows with its key.
---@param plan lm.JoinPlan
---@return boolean
local function needs_whole_keys(plan)
  return plan.kind.right_only or plan.left.declared.unique
end

--- Without keys there are none. Left rows are looked for only if something can call for them.
---@param job lm.Job
---@param plan? lm.JoinPlan
---@return lm.BySide<lm.StoredIndex?>?
function update.indexes(job, plan)
  if not is_indexable(job.declaration) then
    return nil
  end
  plan = plan or joined.plan(job)
  local indexes = {}
  for role, wanted in pairs { left = needs_whole_keys(plan) or job:is_piecemeal(plan.right.table), right = true } do
    indexes[role] = wanted and plan.left.key[1] and job:index(role, plan[role].table, keyer(job, plan, role)) or nil
  end
  return indexes
end

--- Adds the keys of some tables' rows to a list.
---@param list string[]
---@param key_of lm.Keyer
---@param ... lm.StoredTable?
---@return string[] list
local function add_keys(list, key_of, ...)
  for _, rows in pairs { ... } do
    local flow, key = key_of(rows)
    subset.values(flow, key, list)
  end
  return list
end

--- The rows of each side, as they are now, that the changed ones bear on. Nil if they are many.
---@param job lm.Job
---@param plan lm.JoinPlan
---@param indexes lm.BySide<lm.StoredIndex?>
---@param deltas lm.BySide<lm.Delta?>
---@return lm.BySide<lm.StoredTable>?
local function rows_concerned(job, plan, indexes, deltas)
  local left, right = plan.left.table, plan.right.table
  local left_key, right_key = keyer(job, plan, "left"), keyer(job, plan, "right")
  local old_left, new_left = deltas.left and deltas.left.old, deltas.left and deltas.left.new
  local keys = add_keys({}, right_key, deltas.right and deltas.right.old, deltas.right and deltas.right.new)
  if needs_whole_keys(plan) then
    add_keys(keys, left_key, old_left, new_left)
  end
  local ids = #keys == 0 and {} or indexes.left and indexes.left:ids(keys, {}, tables.few(left))
  if not ids then
    return nil
  end
  local rows = { left = subset.fetch_with(job.session, left, ids, deltas.left), right = right }
  if indexes.right then
    ids = indexes.right:ids(add_keys(keys, left_key, rows.left, old_left), {}, tables.few(right))
    rows.right = ids and subset.fetch_with(job.session, right, ids, deltas.right)
  end
  return rows.right and rows
end

---@param job lm.Job
---@param plan lm.JoinPlan
---@param rows lm.BySide<lm.StoredTable>
---@return lm.Flow
---@return lm.JoinStats
---@return lm.JoinLayout?
local function paired(job, plan, rows)
  plan.growth = { rows = 0 }
  return joined.pairs(plan, function(side, selection)
    return job:read(rows[side.role], selection)
  end)
end

--- Whether the join is sure to stay within `max_rows` with these new pairs. Each may also make a row
--- that is already there count as many-to-many.
---@param job lm.Job
---@param plan lm.JoinPlan
---@param new_pairs lm.Flow
---@return boolean
local function stays_within_limit(job, plan, new_pairs)
  if not plan.growth.repeats then
    return true
  end
  new_pairs:survey(function(batch)
    job.state.growth = job.state.growth + 2 * batch:size()
  end)
  return job.state.growth <= plan.declaration.max_rows
end

--- Gives `flow` the table's types, unless what `into` returned calls for others.
---@param flow lm.Flow
---@param stored lm.StoredTable
---@return boolean
local function conforms(flow, stored)
  local fits = true
  for i, column in ipairs(flow.columns) do
    local wanted = stored.columns[i].type
    if column.type ~= wanted and not (column.type == "bigint" and wanted == "numeric") then
      flow:survey(function(batch)
        fits = fits and not select(2, batch:type(column.slot))
        return not fits
      end)
    end
  end
  flow:conform(stored.columns)
  return fits
end

---@param job lm.Job
---@return lm.JoinStats? stats Nil when the join is better computed whole.
function update.run(job)
  local stats, stored = assert(job.state.stats), job.state.table --[[@as lm.StoredTable]]
  -- A reject does not say which rows it came of, so it cannot be taken back.
  local plan = is_indexable(job.declaration) and stats.rejected == 0 and joined.plan(job)
  if not plan then
    return nil
  end
  local deltas = { left = job:delta(plan.left.table), right = job:delta(plan.right.table) }
  local now = rows_concerned(job, plan, update.indexes(job, plan) or {}, deltas)
  if not now then
    return nil
  end

  -- Pairing the same rows as they were tells which of the stored ones are to be replaced.
  local before = { left = now.left, right = now.right }
  for role, delta in pairs(deltas) do
    before[role] = tables.like(now[role], change.patch(now[role].batch:copy(), delta.undo))
  end
  local old_pairs, lost = paired(job, plan, before)
  local old_ids = subset.values(old_pairs, old_pairs.hidden.id)
  local old = subset.fetch(job.session, stored, old_ids)
  lost.skipped = #old_ids - old.rows

  local new_pairs, gained, layout = paired(job, plan, now)
  if not stays_within_limit(job, plan, new_pairs) then
    return new_pairs:close()
  end
  local flow <close> = joined.rows(job, plan, new_pairs, gained, layout)
  if not conforms(flow, stored) then
    return nil
  end
  job:patch(old, flow)
  for name, count in pairs(gained) do
    stats[name] = stats[name] + count - lost[name]
  end
  return stats
end

return update
