--- A flow, and which pieces of a query its slots hold. It adds the steps that compute others: the core's
--- own for what is common, and else a formula, which SQLite computes.
local Flow = require "lm.flow"
local Tokens = require "lm.sql.tokens"
local core = require "lm.core.sql"
local empty = require "lm.sql.plan.empty"
local errors = require "lm.errors"
local keys = require "lm.core.key"
local scalars = require "lm.sql.plan.scalars"
local steps = require "lm.core.step"
local tests = require "lm.sql.plan.tests"
local typed = require "lm.sql.typed"

---@class lm.PlanSlot
---@field slot integer
---@field type lm.Type
---@field declared_in? string It is a table's column, and this is that table's zone or "".

---@class lm.PlanStage
---@field plan lm.Plan
---@field flow lm.Flow
---@field held table<string, lm.PlanSlot> By `Stage.key`.
---@field rows integer A guess at how many it has.
local Stage = {}
Stage.__index = Stage

--- These quote text unless SQLite has marked it as JSON, and a slot keeps no such mark.
local EMBEDS_JSON = Tokens.set "json_array json_object json_quote json_set json_insert json_replace"

---@param sql string
---@return boolean
local function embeds_json(sql)
  for name in sql:gmatch "(json_%a+)%(" do
    if EMBEDS_JSON[name] then
      return true
    end
  end
  return false
end

--- Leaves the query to SQLite, unless `condition` holds.
---@generic T
---@param condition T?
---@return T
function Stage.need(condition)
  return condition or errors.raise(400, "sql: this query has no plan")
end

--- What a value is known by.
---@param value lm.Typed
---@return string
function Stage.key(value)
  local sql = value.sql
  while sql:find "^%b()$" do
    sql = sql:sub(2, -2)
  end
  return sql
end

---@param plan lm.Plan
---@param flow lm.Flow
---@return lm.PlanStage
function Stage.new(plan, flow)
  local self = setmetatable({ plan = plan, held = {}, rows = 1 }, Stage)
  self:continue(flow)
  return self
end

---@param flow lm.Flow
function Stage:continue(flow)
  self.flow = flow
  table.insert(self.plan.resources, flow)
end

--- The slots that SQLite needs to compute a value.
---@param value lm.Typed
---@return lm.FormulaInputs
function Stage:formula_inputs(value)
  local inputs, embeds = { timed_by = self.plan.timed_by }, embeds_json(value.sql)
  for i, input in ipairs(self.plan.inputs:of(value)) do
    local held = self.held[input.sql] or self:operand(input)
    Stage.need(not embeds or held.type ~= "text" or held.declared_in)
    inputs[i] = { name = input.sql, slot = held.slot, type = held.type, declared_in = held.declared_in }
  end
  return inputs
end

--- Adds a slot that SQLite computes.
---@param value lm.Typed
---@param type lm.Type
---@param place? integer It is this result of the query, and no step reads it.
---@return integer slot
function Stage:formula(value, type, place)
  local inputs = self:formula_inputs(value)
  -- Text may be too large for a batch, where SQLite would give fewer rows at a time.
  self.plan.may_fail = self.plan.may_fail or not place or type == "text"
  return self.flow:add(self.flow:own(core.formula(("SELECT %s FROM lm_batch"):format(value.sql), inputs, type, place)))
end

--- The spelling of a value in the first row, unless it is null. That ends the stage.
---@param value lm.Typed
---@return string?
function Stage:first(value)
  local slot = self:operand(value).slot
  for batch in self.flow:batches() do
    if batch:size() > 0 then
      return batch:printed(slot)[1]
    end
  end
end

--- The spelling of a value that is the same in all rows and not null.
---@param value lm.Typed
---@return string?
function Stage:constant(value)
  local varies = not value.type or value.type == "null"
  for _, input in ipairs(self.plan.inputs:of(value)) do
    varies = varies or not input.is_constant
  end
  if value.literal or varies then
    return value.literal ~= "" and value.literal or nil
  end
  return Stage.new(self.plan, Flow.of_rows("sql", {}, { {} })):first(value)
end

---@param value lm.Typed
---@return boolean
function Stage:holds(value)
  local held = self.held[Stage.key(value)]
  return held ~= nil and held.type == value.type
end

--- The `x` of coalesce(x, ''), and else the value itself. No cell holds empty text, but a null in its place makes
--- the same groups and results, and the same order if it counts as the least. That fails if `x` may be empty too.
---@param value lm.Typed
---@return lm.Typed
function Stage:with_null_for_empty(value)
  local first = not self:holds(value) and scalars.before_empty(value)
  return first and not empty.may_be(self.plan.inputs, first) and first or value
end

--- Whether `operand` has something better than a formula for a value.
---@param value lm.Typed
---@return boolean
function Stage:is_quick(value)
  local key, name = Stage.key(value), value.operation and value.operation[1]
  if name == "same" then
    return self:is_quick(value.operation[2])
  elseif name == "CASE" and not self.held[key] then
    -- Every branch is computed for every row, so none may be dear.
    local is_quick = value.type ~= nil and value.type ~= "null"
    for _, result in ipairs(value.operation[3]) do
      local is_plain = result.type == "null" or (result.literal or "") ~= "" or self:is_quick(result)
      is_quick = is_quick and is_plain and (result.type == value.type or result.type == "null")
    end
    return is_quick
  end
  local is_known = self.held[key] or self.plan.inputs.named[key] or name == "numeric"
  return is_known and true or scalars.is_safe(self, value)
end

--- Adds a slot with the first result whose condition holds, or with no conditions that is not null; else the last.
---@param conditions lm.Typed[]
---@param results lm.Typed[]
---@param type lm.Type
---@return integer slot
---@private
function Stage:choose(conditions, results, type)
  local chosen
  for i = #results, 1, -1 do
    local slot = results[i].type == "null" and self.flow:add((steps.constant(type))) or self:operand(results[i]).slot
    local test = conditions[i] and tests.mark(self, conditions[i]) or slot
    chosen = chosen and self.flow:add(core.choice(test, slot, chosen, type)) or slot
  end
  return chosen
end

--- Adds a comparison or a test for null, if its operands are at hand.
---@param value lm.Typed
---@return integer? slot
---@private
function Stage:truth(value)
  local name, left, right = table.unpack(value.operation or {})
  local compare = tests.of_slots(self, value)
  if compare then
    return compare()
  elseif (name == "IS " or name == "IS NOT ") and right.type == "null" and self:is_quick(left) then
    local if_any, if_null = self:operand(typed.constant(name ~= "IS ")), self:operand(typed.constant(name == "IS "))
    return self.flow:add(core.choice(self:operand(left).slot, if_any.slot, if_null.slot, "boolean"))
  end
end

---@param value lm.Typed
---@param type lm.Type
---@return integer slot
---@private
function Stage:compute(value, type)
  local input = self.plan.inputs.named[Stage.key(value)]
  local name, first, second = table.unpack(value.operation or {})
  if input and not self.held[input.sql] then
    local slot = Stage.need(input.compute)(self)
    require("lm.sql.plan.paging").restore(self)
    return slot
  elseif input and self.held[input.sql].type == "conflicts" and type == "text" then
    local text = self.flow:add(steps.cast(self.held[input.sql].slot, type))
    return self.flow:add(core.choice(text, text, self.flow:add((steps.constant(type, "{}"))), type))
  elseif name == "same" then
    return self:operand(first).slot
  elseif name == "numeric" then
    return self.flow:add(steps.cast(self:operand(first).slot, type))
  elseif name == "ones" then
    return self.flow:add(require("lm.core.derive").ones(self:operand(first).slot, true))
  elseif name == "CASE" and self:is_quick(value) then
    return self:choose(first, second, type)
  elseif scalars.has_steps(self, value) then
    return scalars.add(self, value, "fails")
  elseif value.literal and value.literal ~= "" then
    return self.flow:add((steps.constant(type, value.literal)))
  end
  return self:truth(value) or self:formula(value, type)
end

--- The slot that holds a value exactly.
---@param value lm.Typed
---@return lm.PlanSlot
function Stage:operand(value)
  local key, type = Stage.key(value), value.type or "text"
  local held = self.held[key]
  Stage.need(type ~= "null")
  if not held or held.type ~= type then
    self.held[key] = { slot = self:compute(value, type), type = type, declared_in = held and held.declared_in }
  end
  return self.held[key]
end

--- The slot of one of the query's results, which no step reads.
---@param value lm.Typed
---@param type lm.Type
---@param place integer
---@return integer slot
function Stage:result(value, type, place)
  value = self:with_null_for_empty(value)
  local held = self.held[Stage.key(value)]
  if held and held.type == type then
    return held.slot
  elseif value.type == type and scalars.has_steps(self, value) then
    return scalars.add(self, value, "null")
  end
  local slot = value.type == type and (self:is_quick(value) and self:operand(value).slot or self:truth(value))
  return slot or self:formula(value, type, place)
end

--- Makes the flow's columns the slots that some values need, and forgets the others.
---@param values lm.Typed[]
---@return lm.PlanSlot[] One for each column, for the caller to point at where that goes.
function Stage:keep(values)
  local kept, list, columns = {}, {}, {}
  local function keep(value)
    value = self:with_null_for_empty(value)
    local key = Stage.key(value)
    local held, input = self.held[key], self.plan.inputs.named[key]
    if held and not kept[key] then
      kept[key], list[#list + 1] = held, held
      columns[#list] = { name = key, type = held.type, slot = held.slot }
    elseif not held then
      for _, part in ipairs(input and (input.reads or {}) or self.plan.inputs:of(value)) do
        keep(part)
      end
    end
  end
  for _, value in ipairs(values) do
    keep(value)
  end
  self.held, self.flow.columns = kept, columns
  return list
end

--- Adds a slot of keys. With "exact" a null gives a null key, and with "rising" it is a value like any other.
---@param values lm.Typed[] With none, all rows have one key.
---@param folding "exact"|"rising"
---@return integer slot
function Stage:fold(values, folding)
  local parts = {}
  for i, value in ipairs(values) do
    parts[i] = { slot = self:operand(value).slot, folding = folding }
  end
  return self.flow:add(parts[1] and keys.step { parts = parts } or require("lm.match").same_key())
end

--- Adds what a term of ORDER BY reads.
---@param term lm.OrderTerm
---@return lm.OrderPart
function Stage:order_part(term)
  local falling, value = term.direction:find "DESC" ~= nil, self:with_null_for_empty(term.value)
  local nulls = value == term.value and (term.direction:match "FIRST" or term.direction:match "LAST")
  return {
    slot = self:operand(empty.kept(self.plan.inputs, value)).slot,
    folding = falling and "falling" or "rising",
    nulls_first = nulls == "FIRST" or not (nulls or falling),
  }
end

--- Reads the rows now, and goes on with them in order.
---@param order lm.OrderTerm[]
---@param kept lm.Typed[] All that will be computed from them.
---@param wanted? integer Only so many of the first need come.
function Stage:sort(order, kept, wanted)
  local parts = {}
  for i, term in ipairs(order) do
    parts[i] = self:order_part(term)
  end
  local held = self:keep(kept)
  self:continue(require "lm.top"(self.flow, parts, wanted))
  for i, one in ipairs(held) do
    one.slot = self.flow.columns[i].slot
  end
end

return Stage
