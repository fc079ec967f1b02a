--- Computes a join from its tables, and stores it.
local Pairing = require "lm.join.pairing"
local declare = require "lm.manifest.declare"
local fields = require "lm.join.fields"
local log = require "lm.store.log"
local make_plan = require "lm.join.plan"
local make_rows = require "lm.join.rows"

---@class lm.JoinStats
---@field matched integer Left rows.
---@field unmatched integer
---@field right_only integer
---@field skipped integer By `into`.
---@field rejected integer

--- The rows of a join or of its unmatched table, and stats that are whole once the flow is closed.
---@param pairing lm.Pairing
---@param reject fun(reject: lm.Reject)
---@return lm.Flow
---@return lm.JoinStats
local function rows_of(pairing, reject)
  local plan = pairing.plan
  pairing:prepare()
  if plan.kind.only == "unmatched" then
    local matched = pairing:matched(plan.kind, true)
    return matched.flow, matched.counts
  end
  local flow, stats, layout = make_rows(pairing)
  return plan.declaration.into and require "lm.join.into"(plan, flow, layout, stats, reject) or flow, stats
end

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

---@param job lm.Job
---@return lm.JoinStats?
return function(job)
  local declaration, place = job.declaration, job.node.place
  local remote = fields.is_database(declaration.right.table)
  if job.dry then
    job.state.table = nil
    if remote then
      return nil
    end
  else
    log.clear_rejects(job.session, place)
  end
  local database <close> = remote and require("lm.join.database").open(declaration.right.table, declaration.zone) or nil
  local plan = make_plan(declaration, {
    where = declare.where(declaration) .. " " .. declaration.name,
    left = job:input(declaration.left.table),
    right = database or job:input(declaration.right.table),
  })
  local function read(side, selection)
    if database and side.role == "right" then
      return require "lm.join.asking"(plan, database, read)
    end
    return job:read(side.table, selection)
  end
  local pairing <close> = Pairing.new(plan, read)
  local flow <close>, stats = rows_of(pairing, function(reject)
    log.add_reject(job.session, place, reject)
  end)
  -- What reads such a table cannot be checked without its rows.
  if not (job.dry and is_typed_by_rows(declaration)) then
    job:write(flow)
  end
  return stats
end
