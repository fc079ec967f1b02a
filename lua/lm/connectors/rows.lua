--- A source written in Lua.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"
local settings = require "lm.settings"

local FIRST = 3 -- A loose batch's slot for its first column.

local typed_name = field.shape('one pair such as { amount = "numeric" }', function(value)
  return type(value) == "table" and type(next(value)) == "string" and next(value, (next(value))) == nil
end, field.pairs(field.type).refine)

---@param source lm.Declaration
---@return { name: string, type: lm.Type? }[]
local function columns_of(source)
  local columns = {}
  for i, item in ipairs(source.columns) do
    columns[i] = type(item) == "string" and { name = item } or { name = next(item), type = item[next(item)] }
  end
  return columns
end

--- Calls a function of the user's. Its failure is theirs, so it has no traceback.
---@param source lm.Declaration
---@param row? integer
---@param fn function
---@param ... any
---@return any ...
local function attempt(source, row, fn, ...)
  local results = table.pack(pcall(fn, ...))
  if not results[1] then
    local cause = errors.is(results[2]) and results[2].message or tostring(results[2])
    errors.raise(400, "%s: fn failed%s: %s", declare.where(source), row and " at row " .. row or "", cause)
  end
  return table.unpack(results, 2, results.n)
end

--- Finds the column for each key that a row may have: its position, or its name in any case.
---@param source lm.Declaration
---@param columns { name: string }[]
---@return fun(key: any, row: integer): integer
local function locator(source, columns)
  local known = {}
  return function(key, row)
    known[key] = known[key] or columns[key] and key or type(key) == "string" and select(2, names.find(columns, key))
    if not known[key] then
      local where = ("%s: row %d"):format(declare.where(source), row)
      if type(key) == "string" then
        local advice = names.advice(key, names.of(columns))
        errors.raise(400, "%s has the field %s, which is not in columns; %s", where, errors.show(key), advice)
      end
      errors.raise(400, "%s has a value at [%s], but there are %d columns", where, errors.show(key), #columns)
    end
    return known[key]
  end
end

--- Rows on their way into one loose batch.
---@class lm.RowsDraft
---@field lines integer[]
---@field columns (lm.LooseColumn | { cells: table<integer, string>, row: integer? })[]
---@field faults lm.LooseFault[]
---@field bytes integer

---@param columns { name: string }[]
---@return lm.RowsDraft
local function new_draft(columns)
  local draft = { lines = {}, columns = {}, faults = {}, bytes = 0 }
  for i, column in ipairs(columns) do
    draft.columns[i] = { name = column.name, slot = FIRST + i - 1, cells = {}, met = {} }
  end
  return draft
end

---@param draft lm.RowsDraft
---@param position integer
---@param value any
local function put_value(draft, position, value)
  local values, column, row = require "lm.core.value", draft.columns[position], #draft.lines
  local text, reason
  if type(value) == "table" then
    reason = "is not one value; give each part a column of its own"
  else
    text, reason = values.printed(value)
  end
  if reason then
    text = type(value) == "string" and errors.show(value):sub(2, -2) or errors.show(value)
    table.insert(draft.faults, { row = row, slot = column.slot, reason = reason })
  elseif text then
    local own = assert(values.type(value))
    column.type = own == column.type and own or values.common_type(column.type or own, own)
    column.met[own] = true
    if own == "text" and require("lm.core.loose").may_be_grouped(text) then
      column.met.grouped = true
    end
  end
  column.cells[row], column.row, draft.bytes = text, row, draft.bytes + #(text or "")
end

---@param draft lm.RowsDraft
---@param loose lm.Loose
local function finish(draft, loose)
  local batch = require("lm.core.batch").new(#draft.lines):add(draft.lines, "bigint"):add({}, "text")
  for _, column in ipairs(draft.columns) do
    batch:add(column.cells, "text")
  end
  loose:put(batch, draft.columns, draft.faults)
end

---@param source lm.Declaration
---@return function, any, any, any For a generic `for`, which gives each row's number and the row.
local function iterate(source)
  local iterator, state, control, closing = attempt(source, nil, source.fn)
  if type(iterator) ~= "function" then
    local advice = "return an iterator, such as ipairs(rows) or coroutine.wrap(...)"
    errors.raise(400, "%s: fn returned %s; %s", declare.where(source), errors.show(iterator), advice)
  end
  return function(_, done)
    local second
    control, second = attempt(source, done + 1, iterator, state, control)
    local row = (type(control) == "table" or second == nil) and control or second -- ipairs gives the index first.
    if control == nil and second ~= nil then
      errors.raise(400, "%s: fn failed at row %d: %s", declare.where(source), done + 1, tostring(second))
    elseif control ~= nil and type(row) ~= "table" then
      errors.raise(400, "%s: row %d is %s; give a table", declare.where(source), done + 1, errors.show(row))
    end
    return row and done + 1, row
  end,
    nil,
    0,
    closing
end

---@type lm.SourceDefinition
return {
  summary = "Takes rows from a Lua iterator.",
  example = 'lm.rows { columns = { "id", { amount = "numeric" } }, fn = function() return ipairs(orders) end }',
  fields = {
    {
      "columns",
      field.list(field.either(field.column, typed_name)),
      "Each a name, or one pair that gives its type. Otherwise the values decide.",
      required = true,
    },
    { "fn", field.func, "Returns an iterator over rows: lists, or tables keyed by column name.", required = true },
  },

  check = function(source, report)
    local seen = {}
    for _, column in ipairs(columns_of(source)) do
      if seen[names.caseless(column.name)] then
        report("columns", ("has %s twice"):format(errors.show(column.name)))
      end
      seen[names.caseless(column.name)] = true
    end
  end,

  open = function(source, context)
    local columns, name = columns_of(source), context.connector.name
    local loose <close> = require("lm.read.loose").new(name)
    local locate, draft = locator(source, columns), new_draft(columns)
    for line, row in iterate(source) do
      if #draft.lines == settings.chunk_rows or draft.bytes >= settings.chunk_bytes then
        finish(draft, loose)
        draft = new_draft(columns)
      end
      table.insert(draft.lines, line)
      for key, value in pairs(row) do
        local position = locate(key, line)
        if draft.columns[position].row == #draft.lines then
          local twice = errors.show(columns[position].name)
          errors.raise(400, "%s: row %d gives %s twice", declare.where(source), line, twice)
        end
        put_value(draft, position, value)
      end
    end
    if #draft.lines > 0 then
      finish(draft, loose)
    end
    for _, column in ipairs(columns) do
      local gathered = loose:column(column.name)
      gathered.type = column.type or gathered.type
    end
    return loose:flow(context.connector.zone)
  end,
}
