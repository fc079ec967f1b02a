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

--- Adds the stages that normalise a column. A value that a stage finds bad becomes null.
---@param flow lm.Flow It must ignore settled faults.
---@param column lm.Column Of text.
---@param normalizers (string|function)[]
---@param entity lm.Declaration
---@return lm.Column
function normalize.apply(flow, column, normalizers, entity)
  local columns = flow.columns
  local context = { connector = { on_error = "empty", zone = entity.zone } }
  function context.settle()
    flow:step(steps.settle(1, false))
  end
  flow.columns = { column }
  for _, normalizer in ipairs(normalizers) do
    local is_name = type(normalizer) == "string"
    local kind = is_name and normalizer or "cell"
    local hook = declare.constructor("hook", kind) { column = column.name, fn = not is_name and normalizer or nil }
    hook._where = entity._where
    declare.definition("hook", kind).apply(flow, hook, context)
    context.settle()
  end
  column, flow.columns = flow.columns[1], columns
  return column
end

return normalize
