--- Answers the fusing step's questions by calling an entity's `same` and `pick` functions.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local names = require "lm.names"
local values = require "lm.core.value"

--- `same` is asked about every pair.
local MOST_DISTINCT = 1000
local MOST_SHOWN = 5

---@param given any[]
---@return string
local function shown(given)
  local list = {}
  for i = 1, math.min(#given, MOST_SHOWN) do
    list[i] = errors.show(values.printed(given[i]))
  end
  return table.concat(list, ", ") .. (#given > MOST_SHOWN and ", ..." or "")
end

---@alias lm.Refuse fun(format: string, ...: any)

---@param column lm.FusedColumn
---@param given any[] Distinct.
---@param _ string[]
---@param refuse lm.Refuse
---@return integer agree
local function same(column, given, _, refuse)
  for i = 2, #given do
    if i > MOST_DISTINCT then
      refuse(
        "one key has more than %s to compare in pairs; use `ignore` or `tolerance`",
        names.count(MOST_DISTINCT, "value")
      )
    end
    for j = 1, i - 1 do
      local done, agree = pcall(column.rule.same, given[j], given[i])
      if not done then
        refuse("failed on %s: %s", shown { given[j], given[i] }, tostring(agree))
      elseif not agree then
        return 0
      end
    end
  end
  return 1
end

---@param column lm.FusedColumn
---@param given any[]
---@param sources string[]
---@param refuse lm.Refuse
---@return integer position From 0.
local function pick(column, given, sources, refuse)
  -- The function may sort its list.
  local done, picked = pcall(column.rule.picker, table.move(given, 1, #given, 1, {}), sources)
  if not done then
    refuse("failed on %s: %s", shown(given), tostring(picked))
  elseif picked == nil then
    return 0
  end
  local spelled = values.printed(picked)
  for i, value in ipairs(given) do
    if value == picked or spelled and values.printed(value) == spelled then
      return i - 1
    end
  end
  refuse("returned %s for %s; return one of the values, or nil for the first", errors.show(picked), shown(given))
  return 0
end

local ANSWERS = { same = same, pick = pick }

---@param plan lm.EntityPlan
---@return fun(question: "same"|"pick", position: integer, given: any[], sources: string[]): integer
return function(plan)
  local column, asked
  local function refuse(format, ...)
    local declaration = plan.declaration
    local where = ("%s %s: %s.%s"):format(declare.where(declaration), declaration.name, column.rule.path, asked)
    errors.raise(400, "%s: %s", where, format:format(...))
  end
  return function(question, position, given, sources)
    column, asked = plan.columns[position], question
    return ANSWERS[question](column, given, sources, refuse)
  end
end
