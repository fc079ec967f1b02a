--- A source written in Lua.
local core = require "lm.core.rows"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"
local settings = require "lm.settings"

--- A function of the user's has failed. That is their mistake, so it has no traceback.
---@param source lm.Declaration
---@param row? integer
---@param failure any
local function fail(source, row, failure)
  local cause = errors.is(failure) and failure.message or tostring(failure)
  errors.raise(400, "%s: fn failed%s: %s", declare.where(source), row and " at row " .. row or "", cause)
end

--- Finds the column for a key of a row: its position, or its name in any case.
---@param source lm.Declaration
---@param key any
---@param row integer
---@return integer position
local function locate(source, key, row)
  local columns = source.columns
  local position = columns[key] and key or type(key) == "string" and select(2, names.find(columns, key))
  if not position then
    local where = ("%s: row %d"):format(declare.where(source), row)
    if type(key) == "string" then
      local advice = names.advice(key, names.of(columns))
      errors.raise(400, "%s has the field %s, which is not in columns; %s", where, errors.show(key), advice)
    end
    errors.raise(400, "%s has a value at [%s], but there are %d columns", where, errors.show(key), #columns)
  end
  return position --[[@as integer]]
end

---@param value any
---@return string
local function show(value)
  return type(value) == "string" and errors.show(value):sub(2, -2) or errors.show(value)
end

--- The row in what a step of the iterator gave; nil after the last. It is a copy, since the core reads
--- a table raw and this one may list its fields in another way.
---@param source lm.Declaration
---@param first any
---@param second any
---@param stepped boolean Else `first` is a failure.
---@param line integer
---@return table?
local function judge(source, first, second, stepped, line)
  local row, copy = (type(first) == "table" or second == nil) and first or second, {}
  if not stepped or first == nil and second ~= nil then
    fail(source, line, stepped and second or first)
  elseif first == nil then
    return nil
  elseif type(row) ~= "table" then
    errors.raise(400, "%s: row %d is %s; give a table", declare.where(source), line, errors.show(row))
  end
  for key, value in pairs(row) do
    copy[key] = value
  end
  return copy
end

---@param source lm.Declaration
---@param loose lm.Loose
local function gather(source, loose)
  local started, iterator, state, control, _closing <close> = pcall(source.fn)
  if not started then
    fail(source, nil, iterator)
  elseif type(iterator) ~= "function" then
    local advice = "return an iterator, such as ipairs(rows) or coroutine.wrap(...)"
    errors.raise(400, "%s: fn returned %s; %s", declare.where(source), errors.show(iterator), advice)
  end
  local walk = { iterator = iterator, state = state, control = control, line = 0, names = names.of(source.columns) }
  walk.show = show
  function walk.judge(...)
    return judge(source, ...)
  end
  function walk.locate(...)
    return locate(source, ...)
  end
  loose:drain(function()
    if walk.line > 0 and walk.control == nil then
      return nil
    end
    local batch, twice, line = core.read(walk, settings.chunk_rows, settings.chunk_bytes)
    if twice then
      errors.raise(400, "%s: row %d gives %s twice", declare.where(source), line, errors.show(walk.names[twice]))
    end
    return batch
  end)
end

---@type lm.SourceDefinition
return {
  summary = "Takes rows from a Lua iterator.",
  example = 'lm.rows { columns = { "id", { amount = "numeric" } }, fn = function() return ipairs(orders) end }',
  fields = {
    {
      "columns",
      require("lm.call").columns,
      "Each a name, or one pair that gives its type. Otherwise the values decide.",
      required = true,
    },
    { "fn", field.func, "Returns an iterator over rows: lists, or tables keyed by column name.", required = true },
  },

  check = function(source, report)
    local seen = {}
    for _, column in ipairs(source.columns) do
      if seen[names.caseless(column.name)] then
        report("columns", ("has %s twice"):format(errors.show(column.name)))
      end
      seen[names.caseless(column.name)] = true
    end
  end,

  open = function(source, context)
    local loose <close> = require("lm.read.loose").new(context.connector.name)
    gather(source, loose)
    for _, column in ipairs(source.columns) do
      local gathered = loose:column(column.name)
      gathered.type = column.type or gathered.type
    end
    return loose:flow(require "lm.land.zones"(context.connector))
  end,
}
