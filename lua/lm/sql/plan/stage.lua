--- A flow, and which pieces of a query its slots hold. It adds the steps that compute others: the core's
--- own for what is common, and else a formula, which SQLite computes.
local Inputs = require "lm.sql.plan.inputs"
local batches = require "lm.core.batch"
local core = require "lm.core.sql"
local errors = require "lm.errors"
local steps = require "lm.core.step"
local tests = require "lm.sql.plan.tests"

---@class lm.PlanSlot
---@field slot integer
---@field type lm.Type
---@field declared_in? string It is a table's column, and this is that table's zone or "".

---@class lm.PlanStage
---@field plan lm.Plan
---@field flow lm.Flow
---@field held table<string, lm.PlanSlot> By `Stage.key`.
local Stage = {}
Stage.__index = Stage

local ARITHMETIC = { ["+"] = true, ["-"] = true, ["*"] = true }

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
  local self = setmetatable({ plan = plan, held = {} }, Stage)
  self:continue(flow)
  return self
end

---@param flow lm.Flow
function Stage:continue(flow)
  self.flow = flow
  table.insert(self.plan.flows, flow)
end

--- Adds a slot that SQLite computes.
---@param value lm.Typed
---@param type lm.Type
---@param place? integer It is this result of the query, and no step reads it.
---@return integer slot
function Stage:formula(value, type, place)
  local inputs = {}
  Stage.need(not Inputs.code(value):find "SELECT" and not Inputs.code(value):find "VALUES")
  for i, input in ipairs(self.plan.inputs:of(value)) do
    local held = self.held[input.sql] or self:operand(input)
    inputs[i] = { name = input.sql, slot = held.slot, type = held.type, declared_in = held.declared_in }
  end
  self.plan.may_fail = self.plan.may_fail or not place
  return self.flow:add(self.flow:own(core.formula(value.sql, inputs, type, place)))
end

--- The spelling of a value that is the same in all rows and not null.
---@param value lm.Typed
---@return string?
function Stage:constant(value)
  if value.literal or self.plan.inputs:of(value)[1] or not value.type or value.type == "null" then
    return value.literal ~= "" and value.literal or nil
  end
  Stage.need(not Inputs.code(value):find "SELECT")
  local step <close> = core.formula(value.sql, {}, value.type)
  local batch <close> = batches.new(1)
  return batch:run(step):printed(1)[1]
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
  return (self.held[key] or self.plan.inputs.named[key] or name == "numeric" or ARITHMETIC[name]) ~= nil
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

---@param value lm.Typed
---@param type lm.Type
---@return integer slot
---@private
function Stage:compute(value, type)
  local input = self.plan.inputs.named[Stage.key(value)]
  local name, first, second = table.unpack((input or value).operation or {})
  Stage.need(not input or name or self.held[input.sql])
  if name == "same" then
    return self:operand(first).slot
  elseif name == "numeric" or name == "day" then
    self.plan.may_fail = self.plan.may_fail or name == "day"
    return self.flow:add(steps.cast(self:operand(first).slot, type, first.zone))
  elseif ARITHMETIC[name] then
    self.plan.may_fail = true
    return self.flow:add(core.arithmetic(name, self:operand(first).slot, self:operand(second).slot))
  elseif name == "CASE" and self:is_quick(value) then
    return self:choose(first, second, type)
  elseif value.literal and value.literal ~= "" then
    return self.flow:add((steps.constant(type, value.literal)))
  end
  return self:formula(value, type)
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

--- Makes the flow's columns the slots that some values need, and forgets the others.
---@param values lm.Typed[]
---@return lm.PlanSlot[] One for each column, for the caller to point at where that goes.
function Stage:keep(values)
  local kept, list, columns = {}, {}, {}
  local function keep(value)
    local key = Stage.key(value)
    local held, input = self.held[key], self.plan.inputs.named[key]
    if held and not kept[key] then
      kept[key], list[#list + 1] = held, held
      columns[#list] = { name = key, type = held.type, slot = held.slot }
    elseif not held then
      for _, part in ipairs(input and { input.operation and input.operation[2] } or self.plan.inputs:of(value)) do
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

return Stage
