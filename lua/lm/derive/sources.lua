--- Reads a derived table's inputs as one table, filtered, and gives its rows their keys.
local call = require "lm.call"
local errors = require "lm.errors"
local fields = require "lm.derive.fields"
local filter = require "lm.filter"
local keys = require "lm.core.key"
local map = require "lm.manifest.map"
local names = require "lm.names"
local steps = require "lm.core.step"
local values = require "lm.core.value"

local sources = {}

---@class lm.AppendedColumn
---@field name string
---@field type lm.Type
---@field blank? boolean
---@field first string The table that gave it its type.
---@field held table<integer, lm.StoredColumn> By the number of the input.

---@param plan lm.DerivePlan
---@param columns lm.AppendedColumn[]
---@param number integer
---@param mapped lm.Mapped
local function add_column(plan, columns, number, mapped)
  local path, stored, own = ("from[%d]"):format(number), plan.inputs[number], mapped.column
  local column, type = names.find(columns, mapped.name), own.type == "conflicts" and "text" or own.type
  if not column or column.held[number] and column.name ~= mapped.name then
    column = { name = mapped.name, type = type, blank = true, first = stored.name, held = {} }
    columns[#columns + 1] = column
  end
  if column.held[number] then
    plan:report(path, "%s and %s are both mapped to %s; keep one", column.held[number].name, own.name, column.name)
  elseif column.blank then
    column.type, column.blank, column.first = type, own.blank, stored.name
  elseif type ~= column.type and not own.blank then
    local common = values.common_type(column.type, type)
    if common == "text" then
      local message = "%s is %s in %s and %s in %s; give it one type with a hook, or another name in `map`"
      plan:report(path, message, column.name, column.type, column.first, type, stored.name)
    end
    column.type = common
  end
  column.held[number] = own
end

--- Those of the columns that a grouped table names; all, if a function might look at any.
---@param declaration lm.Declaration
---@param columns lm.AppendedColumn[]
---@return lm.AppendedColumn[]
local function needed(declaration, columns)
  local named, used, kept = { table.unpack(declaration.order or {}) }, {}, {}
  if type(declaration.where) == "function" then
    return columns
  end
  for _, condition in ipairs(filter.parse(declaration.where, columns, "where")) do
    named[#named + 1] = condition.column
  end
  for _, one in ipairs(fields.key(declaration)) do
    named[#named + 1] = one.operand or one.name
  end
  for _, one in ipairs(declaration.columns or {}) do
    named[#named + 1] = one.operation ~= "fn" and one.operand ~= true and one.operand or nil
  end
  for _, name in ipairs(named) do
    if type(name) == "function" then
      return columns
    end
    used[names.find(columns, name) or names.find(columns, name:sub(2)) or false] = true
  end
  for _, column in ipairs(columns) do
    kept[#kept + 1] = used[column] and column or nil
  end
  return kept[1] and kept or columns
end

--- The columns of all the inputs, matched by name.
---@param plan lm.DerivePlan
---@return lm.AppendedColumn[]
function sources.columns(plan)
  local columns = {}
  for number, stored in ipairs(plan.inputs) do
    local all = map.resolve(plan.declaration.from[number].map, stored, function(message)
      plan:report(("from[%d].map"):format(number), "%s", message)
    end)
    for _, mapped in ipairs(all) do
      add_column(plan, columns, number, mapped)
    end
  end
  return plan.kind == "grouped" and not plan.mistakes and needed(plan.declaration, columns) or columns
end

--- Replaces the ids of one input's rows by ids that rise through all the inputs.
---@param plan lm.DerivePlan
---@param flow lm.Flow
---@param number integer
---@return lm.Flow flow
function sources.renumber(plan, flow, number)
  if #plan.inputs > 1 and flow.hidden.id then
    flow.hidden.id = flow:add(keys.step { parts = {}, id = flow.hidden.id, source = number })
  end
  return flow
end

--- The input's number and the row's own id, from an id that `renumber` made.
---@param id string
---@return integer
---@return string
function sources.split_id(id)
  local is_short = id:byte(2) < 0x80 -- Its top bit says that the number takes two bytes.
  local number, after = string.unpack(is_short and "B" or ">I2", id, 2)
  return number & 0x3FFF, id:sub(after)
end

--- Some rows of one input, with all the columns.
---@param plan lm.DerivePlan
---@param columns lm.AppendedColumn[]
---@param number integer
---@param rows lm.StoredTable
---@param hidden string[]
---@return lm.Flow
function sources.read(plan, columns, number, rows, hidden)
  local own, slots = {}, {}
  for i, column in ipairs(columns) do
    own[#own + 1] = column.held[number]
    slots[i] = column.held[number] and #own or false
  end
  local flow = plan.job:read(rows, { columns = own, hidden = own[1] and hidden or { "id" } })
  local read = flow.columns
  flow.columns, flow.zone = {}, plan.declaration.zone or plan.inputs[1].zone
  for i, column in ipairs(columns) do
    local from = slots[i] and read[slots[i]]
    local slot = from and from.type == column.type and from.slot
      or flow:add(from and steps.cast(from.slot, column.type, flow.zone) or steps.constant(column.type, nil))
    flow.columns[i] = { name = column.name, type = column.type, slot = slot }
  end
  return flow
end

--- Keeps the rows that meet `where`, and computes the keys that are formulas.
---@param plan lm.DerivePlan
---@param flow lm.Flow
function sources.prepare(plan, flow)
  local where = plan.declaration.where
  if type(where) == "function" then
    call.keep(flow, plan:call(flow, where, "where"))
  elseif where then
    local sound, failure = pcall(filter.apply, flow, where, plan:label "where")
    if not sound and plan.mistakes and errors.is(failure) then
      table.insert(plan.mistakes, (failure --[[@as lm.Error]]).message)
    elseif not sound then
      error(failure, 0)
    end
  end
  for _, one in ipairs(fields.key(plan.declaration)) do
    if one.operation then
      plan:add(flow, one)
    end
  end
end

--- The rows of all the inputs in turn, prepared. A table that is not grouped has their hidden `id`.
---@param plan lm.DerivePlan
---@param parts lm.StoredTable[] Each input, or some of its rows.
---@return lm.Flow
function sources.append(plan, parts)
  local columns, hidden, flow = sources.columns(plan), plan.kind == "grouped" and {} or { "id" }, nil
  for number, rows in ipairs(parts) do
    local one = sources.renumber(plan, sources.read(plan, columns, number, rows, hidden), number)
    one:narrow(hidden)
    flow = flow and flow:follow(one) or one
  end
  for i, column in ipairs(columns) do
    flow.columns[i].blank = column.blank
  end
  flow.name = #parts > 1 and "`from`" or flow.name
  sources.prepare(plan, flow)
  return flow
end

--- The columns that tell groups or partitions apart.
---@param plan lm.DerivePlan
---@param flow lm.Flow
---@return lm.Column[]
function sources.key_columns(plan, flow)
  local columns = {}
  for i, one in ipairs(fields.key(plan.declaration)) do
    columns[i] = plan:column(flow, one.name, one.path)
    if columns[i].type:find "%]$" then
      plan:report(one.path, "%s is a list, which cannot be a key; `join` it into text first", columns[i].name)
    end
  end
  return columns
end

--- Adds the key of each row's group or partition, which is never null. A partition's key, like one
--- with no columns, ends in a null part: then no key is the start of another.
---@param plan lm.DerivePlan
---@param flow lm.Flow
---@param columns lm.TypedSlot[] Its `key_columns`.
---@return integer slot
function sources.key(plan, flow, columns)
  local parts = {}
  for i, column in ipairs(columns) do
    parts[i] = { slot = column.slot, folding = plan.declaration.fold or "number" }
  end
  if plan.kind == "ordered" or #parts == 0 then
    parts[#parts + 1] = { slot = flow:add(steps.constant("text", nil)), folding = "number" }
  end
  return flow:add(keys.step { parts = parts, nulls = true })
end

return sources
