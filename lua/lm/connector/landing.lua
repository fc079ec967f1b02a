--- What every way of bringing rows into a connector's table has in common.
local keys = require "lm.core.key"
local rejects = require "lm.store.rejects"
local steps = require "lm.core.step"

local landing = {}

local PROVENANCE = { "file", "line" }

---@param job lm.Job
---@param connector lm.Declaration
---@param seen table<string, any>
---@return lm.LandContext
function landing.context(job, connector, seen)
  local context = { connector = connector, seen = seen, saw = {}, skipped = 0, notify = job.notify }
  function context.reject(batch)
    if not job.dry then
      rejects.add(job.session, job.node.place, batch)
    end
  end
  return context
end

---@param job lm.Job
---@param flow lm.Flow
---@param first integer The first batch number that no row's id has.
---@param keep fun(job: lm.Job, flow: lm.Flow, hidden: string[]): lm.StoredTable
---@return lm.StoredTable
local function numbered(job, flow, first, keep)
  local number_rows = keys.number_rows(first)
  flow.hidden.file = flow.hidden.file or flow:add(steps.constant("text", nil))
  flow.hidden.id, flow.zone = flow:add(number_rows), job.declaration.zone
  local stored = keep(job, flow, PROVENANCE)
  job.state.batches = first + number_rows:counts()
  return stored
end

--- Makes the rows of `flow` the connector's table, in their order.
---@param job lm.Job
---@param flow lm.Flow
---@return lm.StoredTable
function landing.write(job, flow)
  local stored = numbered(job, flow, 0, job.write)
  stored.identity = job.declaration.key
  return stored
end

--- Stores the rows of `flow` apart, with ids that follow those of the table. The caller drops them.
---@param job lm.Job
---@param flow lm.Flow
---@return lm.StoredTable
function landing.stage(job, flow)
  return numbered(job, flow, job.state.batches, job.store)
end

return landing
