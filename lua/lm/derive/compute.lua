--- Computes a derived table from its inputs, and stores it.
local Plan = require "lm.derive.plan"
local errors = require "lm.errors"
local fields = require "lm.derive.fields"
local names = require "lm.names"
local rows = require "lm.derive.rows"
local sources = require "lm.derive.sources"
local tables = require "lm.store.tables"

--- Raises all the mistakes that show with no rows to read.
---@param job lm.Job
local function rehearse(job)
  local plan, parts = Plan.new(job), {}
  plan.mistakes = {}
  for i, stored in ipairs(plan.inputs) do
    parts[i] = tables.like(stored)
  end
  sources.columns(plan)
  errors.raise_all(plan.mistakes)
  rows(plan, parts):close()
  errors.raise_all(plan.mistakes)
end

--- What the result calls a column of the only input, if it holds that column unchanged.
---@param plan lm.DerivePlan
---@param name string
---@return string?
local function name_before_map(plan, name)
  local own, declaration = names.find(plan.inputs[1].columns, name), plan.declaration
  for _, column in ipairs(sources.columns(plan)) do
    local key = names.find(fields.key(declaration), column.name)
    if column.held[1] == own and not (key and key.operation or names.find(declaration.columns or {}, column.name)) then
      return column.name
    end
  end
end

--- Says by which columns a row is known, if the result has them all.
---@param plan lm.DerivePlan
---@param flow lm.Flow
---@param stored lm.StoredTable
local function identify(plan, flow, stored)
  local input, parts, kept = plan.inputs[1], {}, {}
  if plan.kind == "grouped" then
    for i, one in ipairs(fields.key(plan.declaration)) do
      parts[i] = { column = one.name, folding = plan.declaration.fold or "number" }
    end
  elseif #plan.inputs == 1 then
    for i, part in ipairs(require("lm.store.tables").identity(input)) do
      parts[i] = { column = name_before_map(plan, part.column), folding = part.folding, loose = part.loose }
    end
  end
  for i, column in ipairs(flow.columns) do
    ---@cast column lm.DerivedColumn
    kept[i] = { name = column.was, now = column.name }
  end
  local identity = {}
  for i, part in ipairs(parts) do
    local column = part.column and names.find(kept, part.column)
    if not column then
      return
    end
    part.column, identity[i] = column.now, column.now
  end
  local keyed = plan.kind == "grouped" or plan.kind == "plain" and input.key and stored.zone == input.zone
  stored.key, stored.identity = keyed and parts[1] and parts or nil, not keyed and identity[1] and identity or nil
  stored.null_keys = plan.kind == "grouped" or input.null_keys
end

---@param job lm.Job
---@return lm.DeriveStats
return function(job)
  rehearse(job)
  local plan = Plan.new(job)
  local flow <close> = rows(plan, plan.inputs)
  local stored = job:write(flow)
  for i, column in ipairs(flow.columns) do
    stored.columns[i].blank = column.blank or nil
  end
  identify(plan, flow, stored)
  if not job.dry then
    job.state.types = plan.types
  elseif next(plan.types) then
    -- Only rows can show these types, so the tables that read this one are checked when it is built.
    job.state.table = nil
  end
  return plan:stats()
end
