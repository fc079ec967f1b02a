--- Resolves an entity's sources into groups, for fusion to make a row of each.
local assertions = require "lm.resolve.assertions"
local core = require "lm.core.resolve"
local fields = require "lm.resolve.fields"
local keys = require "lm.core.key"
local ledger = require "lm.resolve.ledger"
local load_source = require "lm.resolve.load"
local make_plan = require "lm.resolve.plan"
local names = require "lm.names"
local rows = require "lm.resolve.rows"

---@class lm.ResolutionStats
---@field links { rule: string, count: integer }[] The assertions, if they made any, then each rule.
---@field ambiguous integer Rows.

---@class lm.Resolution
---@field stats lm.ResolutionStats
---@field private ids lm.EntityIds[] By source.
local Resolution = {}
Resolution.__index = Resolution

--- Adds to all the rows of a source, in their stored order, their entity ids and the keys of those.
---@param number integer The source's.
---@param flow lm.Flow
---@return integer id
---@return integer key
function Resolution:identify(number, flow)
  local ids = flow:own(self.ids[number])
  local id = flow:each(function(batch)
    ids:add(batch)
  end, 1)
  return id, flow:add(keys.step { parts = { { slot = id, folding = "number" } } })
end

---@param found lm.ResolutionPlan
---@return table[]
local function describe_rules(found)
  local rules = {}
  for i, rule in ipairs(found.rules) do
    rules[i] = { id = rule.declared.id }
    if rule.declared.similar then
      rules[i].width, rules[i].columns = #rule.columns, table.concat(names.of(rule.columns), "\0") .. "\0"
      rules[i].link, rules[i].review = fields.thresholds(rule.declared)
    end
  end
  return rules
end

---@param job lm.Job
---@param resolver lm.Resolver
---@param places string[]
local function add_assertions(job, resolver, places)
  for _, one in ipairs(assertions.standing(job.session, job.node.place)) do
    local left, right = names.which_table(places, one.left_source), names.which_table(places, one.right_source)
    if left and right then
      resolver:assert(one.verdict == "assert-same", left, rows.key(one.left_row), right, rows.key(one.right_row))
    end
  end
end

---@param job lm.Job
---@param plan lm.EntityPlan
---@param found lm.ResolutionPlan
---@param resolver lm.Resolver
---@param sources { name: string, rows: integer }[]
---@return lm.ResolutionStats
local function resolve(job, plan, found, resolver, sources)
  local state = not job.dry and job.state.resolution or ledger.new()
  for number, source in ipairs(sources) do
    load_source(job, plan, found, number, resolver)
    if state.ledgers[source.name] then
      ledger.recall(job, state.ledgers[source.name], resolver:recall(number))
    end
  end
  add_assertions(job, resolver, names.of(sources))
  local last_id, ambiguous, joined = resolver:resolve()
  if not job.dry then
    job.state.resolution, state.last_id = state, last_id
    ledger.save(job, state, resolver, sources)
  end
  local links = { joined[0] > 0 and { rule = "assert-same", count = joined[0] } or nil }
  for i, rule in ipairs(found.rules) do
    links[#links + 1] = { rule = rule.declared.id, count = joined[i] }
  end
  return { links = links, ambiguous = ambiguous }
end

---@param job lm.Job
---@param plan lm.EntityPlan
---@return lm.Resolution
return function(job, plan)
  local found, sources = make_plan(plan), {}
  for i, source in ipairs(plan.sources) do
    local stored = source.table
    sources[i] =
      { name = stored.name, identity = found.identities[i].name, rows = stored.rows, origins = stored.origins }
  end
  local last_id = (job.state.resolution or ledger.new()).last_id
  local resolver <close> = core.new(sources, describe_rules(found), last_id, job.node.name)
  local resolution = { stats = resolve(job, plan, found, resolver, sources), ids = {} }
  if plan.decisions and require "lm.resolve.returned"(job, job.state.resolution, last_id) then
    plan.decisions = require("lm.store.decisions").batch(job.session, job.node.place)
  end
  for number in ipairs(sources) do
    resolution.ids[number] = resolver:ids(number)
  end
  return setmetatable(resolution, Resolution)
end
