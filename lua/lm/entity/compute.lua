--- Computes an entity from its tables, and stores it.
local decided = require "lm.entity.decided"
local fusion = require "lm.entity.fusion"
local lookups = require "lm.entity.lookups"
local make_plan = require "lm.entity.plan"
local stats = require "lm.entity.stats"

---@param job lm.Job
---@return lm.EntityStats
return function(job)
  local plan = make_plan(job.declaration, function(name)
    return job:input(name)
  end)
  for _, note in ipairs(job.redeclared and stats.untyped(plan) or {}) do
    job.notify(note)
  end
  local key = {}
  for i, column in ipairs(plan.key) do
    key[i] = { column = column.name, folding = fusion.folding(plan, column), loose = column.loose }
  end
  if not job.dry then
    decided.load_all(job, plan, key)
  end
  local function read(stored, selection)
    return job:read(stored, selection)
  end
  local resolution = job.declaration.resolution and require "lm.resolve.compute"(job, plan)
  local loaded <close> = lookups.load(plan, read)
  local _once <close> = job:read_once()
  local fused <close> = fusion.fuse(plan, read, resolution)
  local flow <close> = lookups.add(plan, fused, read, loaded)
  decided.overrule_lookups(plan, flow)
  local tally = stats.tally(plan, flow)

  -- A lookup's listings stay apart from the row's own conflicts, so that a chunk holds each once.
  local hidden, listings = { "members", plan.is_ruled and "choices" or nil }, {}
  for i in ipairs(plan.lookups) do
    listings[i] = "listing" .. i
    table.move({ listings[i], "matches" .. i }, 1, 2, #hidden + 1, hidden)
  end
  table.insert(flow.columns, { name = "_conflicts", type = "conflicts", slot = flow.hidden.conflicts })
  local stored = job:write(flow, hidden)
  stored.columns[#stored.columns].parts = listings
  for _, column in ipairs(stored.columns) do
    local described = plan.described[column.name] or {}
    column.label, column.description = described.label, described.description
  end
  stored.key = key
  if job:forgets() == "all" and not job.dry then
    decided.redact(job, plan)
  end
  local counted = stats.of(plan, { tally:counts() })
  counted.resolution = resolution and resolution.stats
  return counted
end
