--- The plain text in a constant pattern of LIKE or GLOB, which is far quicker to look for than the pattern is.
local core = require "lm.core.sql"
local wildcards = require "lm.sql.plan.wildcards"

local patterns = {}

--- Text that a value must hold, whatever the case of its ASCII letters.
---@class lm.PatternRun
---@field text string
---@field at_start boolean
---@field at_end boolean

--- So many runs rule out most of what can be.
local MOST_RUNS = 3

--- The runs of a test's pattern.
---@param test lm.Typed
---@return lm.PatternRun[]
---@return boolean suffices There is one, and a value that holds it matches.
local function runs_of(test)
  local runs, run, suffices = {}, nil, (test.operation or {})[1] ~= "GLOB"
  for at, item in ipairs(wildcards.read(test) or {}) do
    if item.code and not run then
      run = { at_start = at == 1 }
      runs[#runs + 1] = run
    end
    if item.code then
      run[#run + 1] = utf8.char(item.code)
    else
      run, suffices = nil, suffices and not item.class
    end
  end
  for _, one in ipairs(runs) do
    one.text, one.at_end = table.concat(one), one == run
  end
  return runs, suffices and #runs == 1
end

--- The condition that a value holds a run, or that it does not.
---@param stage lm.PlanStage
---@param value lm.Typed
---@param run lm.PatternRun
---@param wanted boolean
---@return lm.Comparer?
local function seeker(stage, value, run, wanted)
  local is_printed = value.type == "date" or value.type == "timestamp"
  return (is_printed or value.type == "text")
      and stage:is_quick(value)
      and function()
        local read = stage:operand(value).slot
        read = is_printed and stage.flow:add(require("lm.core.step").cast(read, "text")) or read
        local slot = stage.flow:add(core.like(read, run.text:lower(), run.at_start, run.at_end))
        local start = run.at_start and wanted and not is_printed and { slot = read, text = run.text } or nil
        return { { slot = slot, operator = "=", type = "boolean", value = wanted, start = start } }
      end
    or nil
end

--- The condition that a test is true, or false, if one run decides it.
---@param stage lm.PlanStage
---@param test lm.Typed
---@param wanted boolean
---@return lm.Comparer?
function patterns.comparer(stage, test, wanted)
  local runs, suffices = runs_of(test)
  return suffices and seeker(stage, test.operation[2], runs[1], wanted) or nil
end

--- Conditions that hold wherever a test does, if no run decides it.
---@param stage lm.PlanStage
---@param test lm.Typed
---@return lm.Comparer[]
function patterns.weaker(stage, test)
  local found, runs, suffices = {}, runs_of(test)
  for i = 1, suffices and 0 or math.min(#runs, MOST_RUNS) do
    found[#found + 1] = seeker(stage, test.operation[2], runs[i], true)
  end
  return found
end

return patterns
