--- A rule's `normalize`: hooks that need no options, and functions.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local names = require "lm.names"
local steps = require "lm.core.step"

local normalize = {}

--- Whether a hook of that name makes one value of another, and needs to be told only the column.
---@param name string
---@return boolean
local function is_plain(name)
  local definition = declare.definition("hook", name)
  if not definition or definition.masks then
    return false
  end
  local rewrites = false
  for _, one in ipairs(definition.fields) do
    rewrites = rewrites or one[1] == "into"
    if one.required and one[1] ~= "column" then
      return false
    end
  end
  return rewrites
end

--- What is wrong with a name, if anything.
---@param name string
---@return string?
function normalize.mistake(name)
  if is_plain(name) then
    return nil
  end
  local plain = {}
  for _, kind in ipairs(declare.kinds "hook") do
    plain[#plain + 1] = is_plain(kind) and kind or nil
  end
  return ("%s is not a hook that needs no options; %s"):format(errors.show(name), names.advice(name, plain))
end

--- The tags of faults.
local BY_HOOK, BY_FUNCTION = 1, 2

--- A flow's `on_faults`. A value that a hook finds bad is null, but a function that fails is a mistake.
---@param entity lm.Declaration
---@return fun(faults: lm.Fault[])
function normalize.on_faults(entity)
  return function(faults)
    for _, fault in ipairs(faults) do
      if fault.tag == BY_FUNCTION then
        local message = "%s %s: normalize: %s %s\n  It may return nil for a value that should link nothing."
        local value = errors.show(fault.cells[fault.slot])
        errors.raise(400, message, declare.where(entity), entity.name, value, errors.escaped(fault.reason))
      end
    end
  end
end

--- Without the message by which it may call a value bad, its only faults are failures.
---@param fn function
---@return function
local function without_message(fn)
  return function(...)
    return (fn(...))
  end
end

--- Adds the stages that normalise a column.
---@param flow lm.Flow With `normalize.on_faults`.
---@param column lm.Column Of text.
---@param normalizers (string|function)[]
---@param entity lm.Declaration
---@return lm.Column
function normalize.apply(flow, column, normalizers, entity)
  local columns, tag = flow.columns, BY_HOOK
  local context = { connector = { on_error = "empty", zone = entity.zone } }
  function context.settle()
    flow:step(steps.settle(tag, false))
  end
  flow.columns = { column }
  for _, normalizer in ipairs(normalizers) do
    local is_name = type(normalizer) == "string"
    local kind = is_name and normalizer or "cell"
    local fn = not is_name and without_message(normalizer --[[@as function]]) or nil
    local hook = declare.constructor("hook", kind) { column = column.name, fn = fn }
    hook._where, tag = entity._where, is_name and BY_HOOK or BY_FUNCTION
    declare.definition("hook", kind).apply(flow, hook, context)
    context.settle()
  end
  column, flow.columns = flow.columns[1], columns
  return column
end

return normalize
