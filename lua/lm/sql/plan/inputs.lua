--- What a plan's slots hold: the columns of sources, aggregates, and the days of times. A query is
--- translated with a name in place of each, so that any piece of it can be computed by itself.
local functions = require "lm.sql.functions"

---@class lm.PlanInput: lm.Typed Its `sql` is its name.
---@field source? lm.Named It is a column of this...
---@field place? integer ...and stands here.
---@field aggregate? lm.SqlCall

---@class lm.PlanInputs
---@field named table<string, lm.PlanInput>
---@field private count integer
---@field private calls table<lm.Scope, table<string, lm.PlanInput>>
local Inputs = {}
Inputs.__index = Inputs

local AGGREGATES = { count = true, sum = true, avg = true, min = true, max = true }

---@return lm.PlanInputs
function Inputs.new()
  return setmetatable({ named = {}, count = 0, calls = {} }, Inputs)
end

--- Names an input.
---@param input lm.PlanInput
---@return lm.PlanInput input
function Inputs:add(input)
  self.count = self.count + 1
  input.sql = ('"lm %d"'):format(self.count)
  self.named[input.sql] = input
  return input
end

--- The one input that stands for a value wherever a SELECT has it.
---@param value lm.Typed
---@param scope lm.Scope
---@param input table
---@return lm.Typed
---@private
function Inputs:standing_for(value, scope, input)
  local known = self.calls[scope] or {}
  input.type, input.zone = value.type, value.zone
  self.calls[scope], known[value.sql] = known, known[value.sql] or self:add(input)
  return { sql = known[value.sql].sql, type = value.type, zone = value.zone }
end

--- As functions.call. A format that shows only the day is given that, which has far fewer values.
---@param call lm.SqlCall
---@param scope lm.Scope
---@return lm.Typed
function Inputs:call(call, scope)
  local first, last = call.arguments[1], call.arguments[#call.arguments]
  if AGGREGATES[call.name] and #call.arguments <= 1 then
    local aggregate = { name = call.name, arguments = { first }, before = call.before, filter = call.filter }
    return self:standing_for(functions.call(call), scope, { aggregate = aggregate })
  elseif not (last and last.type == "timestamp" and self.named[last.sql]) then
    return functions.call(call)
  end
  local format = call.name == "strftime" and #call.arguments == 2 and first.literal
  local is_day = call.name == "date" and #call.arguments == 1
  if is_day or format and not format:find "%%[^YmdjwW]" then
    local day = self:standing_for(functions.plain("date", last), scope, { operation = { "day", last } })
    call.arguments[#call.arguments] = day
    return is_day and day or functions.call(call)
  end
  return functions.call(call)
end

--- A piece of SQL without its strings.
---@param value lm.Typed
---@return string
function Inputs.code(value)
  return (value.sql:gsub("'[^']*'", ""))
end

--- The inputs that a value names.
---@param value lm.Typed
---@return lm.PlanInput[]
function Inputs:of(value)
  local found, seen = {}, {}
  for name in Inputs.code(value):gmatch '"lm %d+"' do
    found[#found + 1], seen[name] = not seen[name] and self.named[name] or nil, true
  end
  return found
end

--- The columns that some values are computed from.
---@param values lm.Typed[]
---@param found? table<lm.PlanInput, true>
---@return table<lm.PlanInput, true>
function Inputs:columns(values, found)
  found = found or {}
  for _, value in ipairs(values) do
    for _, input in ipairs(self:of(value)) do
      if input.source then
        found[input] = true
      elseif input.aggregate then
        self:columns({ input.aggregate.filter }, self:columns(input.aggregate.arguments, found))
      else
        self:columns({ input.operation[2] }, found)
      end
    end
  end
  return found
end

return Inputs
