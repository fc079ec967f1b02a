--- The stages of a stored join, whether all its rows are wanted or a few.
local Pairing = require "lm.join.pairing"
local declare = require "lm.manifest.declare"
local make_plan = require "lm.join.plan"
local make_rows = require "lm.join.rows"
local rejects = require "lm.store.rejects"

local joined = {}

---@class lm.JoinStats
---@field matched integer Left rows.
---@field unmatched integer
---@field right_only integer
---@field skipped integer By `into`.
---@field rejected integer

---@param job lm.Job
---@param right? lm.StoredTable What stands for a right side that is not stored.
---@return lm.JoinPlan
function joined.plan(job, right)
  local declaration = job.declaration
  return make_plan(declaration, {
    where = declare.where(declaration) .. " " .. declaration.name,
    left = job:input(declaration.left.table),
    right = right or job:input(declaration.right.table),
  })
end

--- The paired rows of a join, or those of its unmatched table. It reads the right side now.
---@param plan lm.JoinPlan
---@param read lm.ReadSide
---@return lm.Flow
---@return lm.JoinStats stats Whole once the flow is closed.
---@return lm.JoinLayout?
function joined.pairs(plan, read)
  local pairing = Pairing.new(plan, read)
  local flow, stats, layout
  local _unless_paired <close> = setmetatable({}, {
    __close = function()
      return flow or pairing:close()
    end,
  })
  pairing:prepare()
  if plan.kind.only == "unmatched" then
    local matched = pairing:matched(plan.kind, true)
    flow, stats = matched.flow, matched.counts
  else
    flow, stats, layout = make_rows(pairing)
  end
  flow:own(pairing)
  return flow, stats, layout
end

--- The join's rows: the paired ones, or what `into` makes of them.
---@param job lm.Job
---@param plan lm.JoinPlan
---@param paired lm.Flow
---@param stats lm.JoinStats
---@param layout? lm.JoinLayout
---@return lm.Flow
function joined.rows(job, plan, paired, stats, layout)
  if not (plan.declaration.into and layout) then
    return paired
  end
  return require "lm.join.into"(plan, paired, layout, stats, function(list)
    local batch <close> = rejects.batch(list)
    rejects.add(job.session, job.node.place, batch)
  end)
end

return joined
