--- Runs a SELECT as a flow of the core's steps, on all threads, where SQLite would go row by row on one.
--- A plan never has the last word: if it meets anything that it cannot do just as SQLite does, be it a
--- clause, a value or an error, it gives up before it has given a row, and SQLite runs the query.
local Inputs = require "lm.sql.plan.inputs"
local Plan = require "lm.sql.plan.rows"
local Scope = require "lm.sql.scope"
local Stage = require "lm.sql.plan.stage"
local Tokens = require "lm.sql.tokens"
local empty = require "lm.sql.plan.empty"
local errors = require "lm.errors"

--- These make a value depend on more than its row. So does random(), which plan/random.lua ties to one.
local UNPLANNED = Tokens.set "RANDOMBLOB"

---@param token lm.Token
---@return boolean?
local function is_unplanned(token)
  return token.kind ~= "string" and UNPLANNED[(token.value or ""):upper()]
end

---@param inputs lm.PlanInputs
---@return boolean
local function reads_table(inputs)
  for _, input in pairs(inputs.named) do
    if input.source and input.source.place then
      return true
    end
  end
  return false
end

--- The slot of a result for SQLite to read.
---@param stage lm.PlanStage
---@param value lm.Typed
---@param place integer
---@return integer
local function keep(stage, value, place)
  local own = empty.kept(stage.plan.inputs, value)
  local held = stage:operand(own)
  stage.plan.kept[place] = { declared_in = held.declared_in, is_dotted = own ~= value }
  return held.slot
end

---@param plan lm.Plan
---@param translation lm.Translation
---@param tokens lm.Token[]
---@param columns { name: string, type: lm.Type }[]
---@return lm.Flow
local function run(plan, translation, tokens, columns)
  Stage.need(not Tokens.any(tokens, is_unplanned))
  local select = Scope.new(translation):select(tokens)
  Stage.need(reads_table(plan.inputs) and plan.inputs.collations == 0)
  local stage, values = plan:rows(select, { most = plan.limit })
  local results = {}
  for place, value in ipairs(values) do
    local column = columns[place]
    local slot = plan.kept and keep(stage, value, place) or stage:result(value, column.type, place)
    results[place] = { name = column.name, type = column.type, slot = slot }
  end
  local flow = stage.flow
  flow.name, flow.columns, flow.zone = "sql", results, nil
  flow:narrow()
  if plan.may_fail then
    flow:survey(function() end)
  end
  return flow
end

---@param plan lm.Plan
---@param translation lm.Translation
---@param tokens lm.Token[]
---@param columns { name: string, type: lm.Type }[]
---@param meets_empty? boolean
---@return lm.Flow?
---@return string? reason Why it gave up.
local function try(plan, translation, tokens, columns, meets_empty)
  plan.inputs, plan.resources, plan.recalled, plan.computed, plan.most_rows = Inputs.new(), {}, {}, {}, 0
  translation.inputs, plan.inputs.meets_empty = plan.inputs, meets_empty
  ---@type boolean, any
  local done, result = xpcall(run, errors.traced, plan, translation, tokens, columns)
  for _, resource in ipairs(plan.resources) do
    if not done then
      resource:close()
    elseif resource ~= result then
      result:own(resource)
    end
  end
  if done then
    return result
  end
  local status, reason = errors.parts(result)
  return nil, status == 400 and reason or error(result, 0)
end

--- The rows of a statement that SQLite has accepted, or nil if it is for SQLite to run.
---@param given lm.PlanGiven
---@param translation lm.Translation Not used yet.
---@param tokens lm.Token[]
---@param columns { name: string, type: lm.Type }[]
---@return lm.Flow?
return function(given, translation, tokens, columns)
  local plan = setmetatable(given, Plan) --[[@as lm.Plan]]
  local flow, reason = try(plan, translation, tokens, columns)
  if reason and empty.explains(reason) then
    flow = try(plan, translation, tokens, columns, true)
  end
  return flow
end
