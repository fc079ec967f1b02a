--- What a plan's slots hold: the columns of sources, aggregates, windows and subqueries. A query is
--- translated with a name in place of each, so that any piece of it can be computed by itself.
local empty = require "lm.sql.plan.empty"
local functions = require "lm.sql.functions"
local typed = require "lm.sql.typed"

---@class lm.PlanInput: lm.Typed Its `sql` is its name.
---@field source? lm.Named It is a column of this...
---@field place? integer ...and stands here.
---@field reads? lm.Typed[] What it is computed from, if it is no column.
---@field aggregate? lm.SqlCall
---@field window? lm.SqlCall
---@field compute? fun(stage: lm.PlanStage): integer Adds its slot.
---@field is_constant? boolean
---@field if_true? lm.PlanInput Is true where it is, and else may be false though it is null.

---@class lm.PlanInputs
---@field named table<string, lm.PlanInput>
---@field collations integer How many the query names that no steps stand for...
---@field folded integer ...and how many they do.
---@field meets_empty? boolean The plan is a second try, after one that failed on empty text.
---@field private count integer
---@field private calls table<lm.Scope, table<string, lm.PlanInput>>
local Inputs = {}
Inputs.__index = Inputs

local COMPARING = { count = true, min = true, max = true }
local CLOCKED = { date = true, time = true, strftime = true }

---@return lm.PlanInputs
function Inputs.new()
  return setmetatable({ named = {}, collations = 0, folded = 0, count = 0, calls = {} }, Inputs)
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

--- The value of a source's column, given that of its slot.
---@param column lm.SourceColumn
---@param value lm.Typed
---@return lm.Typed
function Inputs:read(column, value)
  local input = self.meets_empty and self.named[column.sql]
  local select = input and input.source and input.source.select
  return input and select and empty.is_in(self, select, input.place) and empty.undotted(value) or value
end

--- The one input that stands for a value wherever a SELECT has it.
---@param value lm.Typed
---@param scope lm.Scope
---@param input table
---@return lm.Typed
function Inputs:standing_for(value, scope, input)
  local known = self.calls[scope] or {}
  input.type, input.zone = value.type, value.zone
  self.calls[scope], known[value.sql] = known, known[value.sql] or self:add(input)
  return { sql = known[value.sql].sql, type = value.type, zone = value.zone }
end

--- What an aggregate takes from each row: null where its FILTER leaves that out.
---@param call lm.SqlCall
---@return lm.Typed
function Inputs.argument(call)
  local value = call.arguments[1] or typed.constant(1)
  value = call.filter and typed.only_where(call.filter, value) or value
  return (call.name == "sum" or call.name == "avg") and typed.as(value, "numeric") or value
end

--- What a SELECT of one arm computes from its rows: its results, and the terms of its order.
---@param select lm.Select
---@return lm.Typed[]
function Inputs.values_of(select)
  local values = { table.unpack(select.arms[1].results) }
  for _, term in ipairs(select.order or {}) do
    values[#values + 1] = term.value
  end
  return values
end

--- All that a call reads, its FILTER and its window too.
---@param call lm.SqlCall
---@return lm.Typed[]
local function reads_of(call)
  local reads, window = { table.unpack(call.arguments) }, call.window or { partition = {}, order = {} }
  reads[#reads + 1] = call.filter
  for _, term in ipairs(window.order) do
    reads[#reads + 1] = term.value
  end
  return table.move(window.partition, 1, #window.partition, #reads + 1, reads)
end

--- A window whose terms can be kept.
---@param window lm.SqlWindow
---@return lm.SqlWindow
function Inputs:kept(window)
  local own = setmetatable({ partition = empty.all_kept(self, window.partition), order = {} }, { __index = window })
  for i, term in ipairs(window.order) do
    own.order[i] = setmetatable({ value = empty.kept(self, term.value) }, { __index = term })
  end
  return own
end

--- As functions.call.
---@param call lm.SqlCall
---@param scope lm.Scope
---@return lm.Typed
function Inputs:call(call, scope)
  local is_quoted_apart = call.before ~= "DISTINCT " or (call.arguments[1] or {}).stored
  if call.name == "json_group_array" and not call.window and is_quoted_apart then
    local items = { name = "group_concat", arguments = { functions.plain("json_quote", call.arguments[1]) } }
    local joined = self:call(setmetatable(items, { __index = call }), scope)
    return { sql = ("('[' || ifnull(%s, '') || ']')"):format(joined.sql), type = "text" }
  elseif call.name == "json_group_object" then
    scope.lacks_plan = true
  elseif call.name == "random" then
    return require "lm.sql.plan.random"(self, scope)
  elseif COMPARING[call.name] and #call.arguments == 1 and empty.may_be(self, call.arguments[1]) then
    local dotted = empty.dotted(call.arguments[1])
    local result = self:call(setmetatable({ arguments = { dotted } }, { __index = call }), scope)
    return call.name == "count" and result or empty.undotted(result)
  elseif call.window or functions.is_aggregate(call) then
    local written = setmetatable({ arguments = { table.unpack(call.arguments) } }, { __index = call })
    written.window = call.window and self:kept(call.window)
    local input = { reads = reads_of(written), [call.window and "window" or "aggregate"] = written }
    return self:standing_for(functions.call(call), scope, input)
  end
  return CLOCKED[call.name] and require "lm.sql.plan.clocks"(self, call, scope) or functions.call(call)
end

--- Notes that a value names a collation.
---@param value lm.Typed
---@param plain lm.Typed The same without it.
---@param collation string
---@return lm.Typed value
function Inputs:collated(value, plain, collation)
  self.collations = self.collations + 1
  value.uncollated = collation:upper() == "NOCASE" and plain or nil
  return value
end

--- Values that compare by their bytes as some texts do, one of which has COLLATE NOCASE. Others stay as they are.
---@param scope lm.Scope
---@param ... lm.Typed
---@return lm.Typed ...
function Inputs:without_case(scope, ...)
  local folded, named = {}, 0
  for i, value in ipairs { ... } do
    local text = value.uncollated or value
    if text.type ~= "text" then
      return ...
    end
    local function compute(stage)
      stage.plan.may_fail = true
      return stage.flow:add(require("lm.core.sql").scalar("nocase", { stage:operand(text).slot }))
    end
    named = named + (value.uncollated and 1 or 0)
    folded[i] = text.literal and typed.constant(text.literal:lower())
      or self:standing_for(typed.call("nocase", "text", text), scope, { reads = { text }, compute = compute })
  end
  self.collations, self.folded = self.collations - named, self.folded + named
  return table.unpack(folded)
end

--- Notes a value that has a comparison without case in it. If it is text, SQLite gives it that collation too.
---@param value lm.Typed
function Inputs:note_around_folded(value)
  self.collations = self.collations + ((value.type or "text") == "text" and 1 or 0)
end

--- What stands for a subquery in an expression.
---@param kind "scalar"|"among"|"exists"
---@param ... any For that function of `subqueries`.
---@return lm.Typed
function Inputs:subquery(kind, ...)
  local input = self:add(require("lm.sql.plan.subqueries")[kind](...))
  return { sql = input.sql, type = input.type, zone = input.zone }
end

--- The inputs that a value names.
---@param value lm.Typed
---@return lm.PlanInput[]
function Inputs:of(value)
  local found, seen = {}, {}
  for name in value.sql:gsub("'[^']*'", ""):gmatch '"lm %d+"' do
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
      found[input] = input.source and true
      self:columns(input.reads or {}, found)
    end
  end
  return found
end

--- The aggregates or the windows that some values are computed from, each once.
---@param kind "aggregate"|"window"
---@param values lm.Typed[]
---@param found? table
---@return lm.PlanInput[]
function Inputs:all(kind, values, found)
  found = found or {}
  for _, value in ipairs(values) do
    for _, input in ipairs(self:of(value)) do
      if not input[kind] then
        self:all(kind, input.reads or {}, found)
      elseif not found[input] then
        found[#found + 1], found[input] = input, true
      end
    end
  end
  return found
end

return Inputs
