--- One attempt at a derived table's rows, from whole tables or from parts of them: what it reads,
--- how it finds and computes columns, and what it has found wrong.
local call = require "lm.call"
local core = require "lm.core.derive"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local fields = require "lm.derive.fields"
local names = require "lm.names"
local steps = require "lm.core.step"

--- The type that each function without a declared one turned out to have, by its path.
---@alias lm.FoundTypes table<string, lm.Type|"blank">

---@class lm.DeriveStats
---@field rows_in integer

---@class lm.DerivePlan
---@field job lm.Job
---@field declaration lm.Declaration
---@field kind "grouped"|"ordered"|"plain"
---@field inputs lm.StoredTable[]
---@field types lm.FoundTypes
---@field given_types? lm.FoundTypes To be used, not found again.
---@field mistakes? string[] Where mistakes are gathered. Without it, the first is raised.
---@field private subjects { path: string, columns: lm.Column[] }[] By the tag of a fault.
local Plan = {}
Plan.__index = Plan

local SHOWN_COLUMNS = 8

---@param job lm.Job
---@return lm.DerivePlan
function Plan.new(job)
  local declaration, inputs = job.declaration, {}
  for i, source in ipairs(declaration.from) do
    inputs[i] = job:input(source.table)
  end
  local plan = { job = job, declaration = declaration, kind = fields.kind(declaration), inputs = inputs }
  plan.types, plan.subjects = {}, {}
  return setmetatable(plan, Plan)
end

--- What messages call a field.
---@param path string
---@return string
function Plan:label(path)
  return ("%s %s: %s"):format(declare.where(self.declaration), self.declaration.name, path)
end

---@param path string
---@param format string
---@param ... any
function Plan:report(path, format, ...)
  local mistakes = self.mistakes or {}
  mistakes[#mistakes + 1] = self:label(path) .. ": " .. format:format(...)
  errors.raise_all(self.mistakes and {} or mistakes)
end

--- A column of nulls. After a mistake it lets the checks go on, and is not blamed again.
---@param flow lm.Flow
---@param name string
---@return lm.Column
local function blank(flow, name)
  return { name = name, type = "text", slot = flow:add(steps.constant("text", nil)), blank = true }
end

---@param flow lm.Flow
---@param name string
---@param path string
---@return lm.Column
function Plan:column(flow, name, path)
  local column = names.find(flow.columns, name)
  if not column then
    self:report(path, "%s", names.no_column(flow.columns, name, flow.name))
  end
  return column or blank(flow, name)
end

--- Makes `column` the flow's column of that name.
---@param flow lm.Flow
---@param name string
---@param column lm.Column
function Plan.put(flow, name, column)
  flow:put(name, column.type, column.slot)
  flow:column(name).blank = column.blank
end

--- Has the faults of the flow's last step stop the run, showing their row.
---@param flow lm.Flow
---@param path string
---@private
function Plan:settle(flow, path)
  table.insert(self.subjects, { path = path, columns = { table.unpack(flow.columns, 1, SHOWN_COLUMNS) } })
  flow:step(steps.settle(#self.subjects, false))
  function flow.on_faults(faults)
    local fault, cells = faults[1], {}
    local subject = self.subjects[fault.tag]
    for i, column in ipairs(subject.columns) do
      local cell = fault.cells[column.slot]
      cells[i] = ("%s = %s"):format(column.name, cell and errors.show(cell) or "nil")
    end
    errors.raise(400, "%s: the row { %s } %s", self:label(subject.path), table.concat(cells, ", "), fault.reason)
  end
end

---@param flow lm.Flow
---@param fn function
---@param path string
---@return lm.Call
function Plan:call(flow, fn, path)
  return {
    fn = fn,
    pure = self.declaration.pure,
    settle = function()
      self:settle(flow, path)
    end,
  }
end

--- What a derivation works on: a column, or the results of its function.
---@param flow lm.Flow
---@param one lm.Derivation
---@param wanted? lm.Type For a function's results.
---@return lm.Column
function Plan:operand(flow, one, wanted)
  local operand, known = one.operand or one.name, self.given_types and self.given_types[one.path]
  if type(operand) ~= "function" then
    return self:column(flow, operand --[[@as string]], one.path)
  end
  wanted = wanted or one.type or known == "blank" and "text" or known
  local slot, found, is_blank = call.value(flow, self:call(flow, operand, one.path), wanted)
  self.types[one.path] = not wanted and (is_blank and "blank" or found) or nil
  return { name = one.name, type = found, slot = slot, blank = is_blank }
end

--- The same as decimals.
---@param flow lm.Flow
---@param one lm.Derivation
---@return integer slot
function Plan:decimals(flow, one)
  local column = self:operand(flow, one, "numeric")
  if column.type ~= "numeric" and column.type ~= "bigint" and not column.blank then
    local advice = ("; type it with lm.hooks.parse_number { column = %q }"):format(column.name)
    advice = column.type == "text" and advice or ""
    self:report(one.path, "`%s` needs numbers, and %s is %s%s", one.operation, column.name, column.type, advice)
  end
  return flow:add(steps.cast(column.slot, "numeric"))
end

--- A list's items as one text.
---@param flow lm.Flow
---@param one lm.Derivation
---@param list lm.Column
---@return lm.Column
function Plan:joined(flow, one, list)
  if not (list.type:find "%]$" or list.blank) then
    self:report(one.path, "%s is not a list; to join the values of many rows, group them with `by`", list.name)
  end
  local slot = flow:add(core.join(list.slot, one.separator or ", "))
  self:settle(flow, one.path)
  return { name = one.name, type = "text", slot = slot }
end

--- Adds the column of a formula or of a `join`, which needs no other row.
---@param flow lm.Flow
---@param one lm.Derivation
function Plan:add(flow, one)
  local column = self:operand(flow, one)
  Plan.put(flow, one.name, one.operation == "join" and self:joined(flow, one, column) or column)
end

--- The key parts for `order`.
---@param flow lm.Flow
---@return lm.KeyPart[]
function Plan:order(flow)
  local known = {}
  for _, name in ipairs(self.declaration.order or {}) do
    local plain = names.find(flow.columns, name) and name or name:gsub("^%-", "")
    known[#known + 1] = names.find(flow.columns, self:column(flow, plain, "order").name) and name or nil
  end
  return require("lm.sort").parts(flow, known, self:label "order")
end

---@return lm.DeriveStats
function Plan:stats()
  local rows = 0
  for _, stored in ipairs(self.inputs) do
    rows = rows + stored.rows
  end
  return { rows_in = rows }
end

return Plan
