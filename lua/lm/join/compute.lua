--- Computes a join from its tables, and stores it.
local budget = require "lm.spill.budget"
local fields = require "lm.join.fields"
local joined = require "lm.join.joined"
local names = require "lm.names"
local rejects = require "lm.store.rejects"

--- Whether the types of a join's columns depend on what `into` returns.
---@param declaration lm.Declaration
---@return boolean
local function is_typed_by_rows(declaration)
  for _, column in ipairs(declaration.columns or {}) do
    if not column.type then
      return true
    end
  end
  return false
end

--- The names that the join gives some left columns, if it has them all.
---@param plan lm.JoinPlan
---@param stored lm.StoredTable
---@param wanted string[]
---@return string[]?
local function names_in(plan, stored, wanted)
  local found = {}
  for i, name in ipairs(wanted) do
    for _, one in ipairs(plan.left.mapped) do
      found[i] = found[i] or one.column.name == name and (names.find(stored.columns, one.name) or {}).name or nil
    end
    if not found[i] then
      return nil
    end
  end
  return found[1] and found
end

--- A joined row is known by what its left row is known by, or else by the join's key.
---@param plan lm.JoinPlan
---@param stored lm.StoredTable
---@return string[]?
local function identity_of(plan, stored)
  local own = {}
  for i, part in ipairs(require("lm.store.tables").identity(plan.left.table)) do
    own[i] = (names.find(plan.left.table.columns, part.column) or {}).name
  end
  return names_in(plan, stored, own) or names_in(plan, stored, names.of(plan.left.key or {}))
end

---@param job lm.Job
---@return lm.JoinStats?
return function(job)
  local declaration = job.declaration
  local remote = fields.is_database(declaration.right.table)
  if job.dry then
    job.state.table = nil
    if remote then
      return nil
    end
  else
    rejects.clear(job.session, job.node.place)
  end
  local database <close> = remote and require("lm.join.database").open(declaration.right.table, declaration.zone) or nil
  local plan = joined.plan(job, database)
  local function read(side, selection)
    if database and side.role == "right" then
      return require "lm.join.asking"(plan, database, read)
    end
    return job:read(side.table, selection)
  end
  local function read_bounded(side, selection)
    local flow = read(side, selection)
    flow.bounded = not database and side.declared.key ~= nil
    return flow
  end
  local paired, stats, layout = budget.within(joined.pairs, plan, read_bounded)
  if not paired then
    paired, stats, layout = require "lm.join.spilled"(plan, read, joined.pairs)
  end
  local flow <close> = joined.rows(job, plan, paired, stats, layout)
  -- What reads such a table cannot be checked without its rows.
  if not (job.dry and is_typed_by_rows(declaration)) then
    local stored = job:write(flow)
    stored.identity, job.state.growth = identity_of(plan, stored), plan.growth.rows
  end
  return stats
end
