--- How a derived table's sources, keys and columns are declared.
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local map = require "lm.manifest.map"
local names = require "lm.names"

local fields = {}

--- An item of `columns`, `by` or `partition` in its normal form.
---@class lm.Derivation
---@field name string
---@field path string Where it is declared.
---@field operation? string One of OPERATIONS. Absent for a key that is a column as it is.
---@field operand? string|function|true
---@field type? lm.Type
---@field separator? string

local OPERATIONS = { "fn", "sum", "count", "min", "max", "avg", "list", "join", "rank", "previous", "running" }
local AGGREGATES = { sum = true, count = true, min = true, max = true, avg = true, list = true }
local RELATIVES = { rank = true, previous = true, running = true }
local TYPED = { fn = true, min = true, max = true, list = true, previous = true }

local TRUE = field.shape("true", function(value)
  return value == true
end)
local OPERAND = field.either(field.column, field.func)
local FORMULA = { "fn", field.func, "A formula: takes the row, and returns the value." }
local TYPE = { "type", field.type, "The type of a function's results. Default: the narrowest that holds them all." }
local SEPARATOR = field.shape("text", function(value)
  return type(value) == "string" and utf8.len(value) ~= nil
end)

local COLUMN = field.record {
  FORMULA,
  { "sum", OPERAND, "The exact sum of a column, or of a function of each row." },
  { "count", field.either(TRUE, OPERAND), "How many rows there are, or how many have a value." },
  { "min", OPERAND, "The smallest value." },
  { "max", OPERAND, "The largest value." },
  { "avg", OPERAND, "The sum divided by the count of values." },
  { "list", OPERAND, "All the values, as a list." },
  { "join", OPERAND, "A group's values, or a row's list, as one text." },
  { "rank", TRUE, "The row's place in `order`, from 1. Rows that tie share one." },
  { "previous", OPERAND, "The value in the row before." },
  { "running", OPERAND, "The sum up to and including this row." },
  { "separator", SEPARATOR, "What `join` puts between values. Default: a comma and a space." },
  TYPE,
}

---@param record lm.Shape
---@param name string
---@param value any
---@param path string
---@param checker lm.Checker
---@return lm.Derivation
local function derivation(record, name, value, path, checker)
  local sound, found = true, {}
  local function report(at, message)
    sound = false
    checker.report(at, message)
  end
  local given = field.check(field.either(field.func, record), value, path, { report = report })
  given = type(given) == "function" and { fn = given } or given or {}
  for _, operation in ipairs(OPERATIONS) do
    found[#found + 1] = given[operation] and operation or nil
  end
  local operation = found[1]
  if sound and #found ~= 1 then
    local choices = record == COLUMN and "one of: " .. table.concat(OPERATIONS, ", ") or "fn"
    report(path, ("has %s; give %s"):format(operation and table.concat(found, " and ") or "nothing to do", choices))
  elseif sound and given.separator and operation ~= "join" then
    report(path .. ".separator", ("does not go with `%s`; use `join`"):format(operation))
  elseif sound and given.type and not (TYPED[operation] and type(given[operation]) == "function") then
    report(path .. ".type", "is only for the function of `fn`, `min`, `max`, `list` or `previous`; leave it out")
  end
  local one = { name = name, path = path, operation = operation, operand = given[operation] }
  one.type, one.separator = given.type, given.separator
  return one
end

--- Named things, as a map has them: a list of one-pair tables, which keeps its order, or pairs.
---@param wants string
---@param record lm.Shape
---@param plain boolean Whether a column's name is an item too.
---@return lm.Shape
local function derivations(wants, record, plain)
  return field.shape(wants, function(value)
    return type(value) == "table" and not value._as or plain and field.column.fits(value)
  end, function(value, path, checker)
    value = type(value) == "table" and value or { value }
    local list, formulas = {}, {}
    for _, key in ipairs(field.keys_in_order(value)) do
      local name, item, at, listed = key, value[key], path, type(key) == "number"
      if listed then
        at = ("%s[%s]"):format(path, key)
        if type(item) == "table" and next(item) and not next(item, (next(item))) then
          name, item = next(item)
        end
      end
      if field.column.fits(name) then
        local one = derivation(record, name, item, at .. "." .. name, checker)
        -- Pairs have no order, so their formulas come last, where they see all the rest.
        table.insert(not listed and one.operation == "fn" and formulas or list, one)
      elseif plain and field.column.fits(item) then
        list[#list + 1] = { name = item, path = path }
      else
        checker.report(at, ("got %s; use %s"):format(errors.show(item), wants))
      end
    end
    return table.move(formulas, 1, #formulas, #list + 1, list)
  end)
end

fields.keys = derivations("column names, or { name = function }", field.record { FORMULA, TYPE }, true)
fields.columns = derivations('pairs such as total = { sum = "amount" }, or a list of one-pair tables', COLUMN, false)
fields.columns.item = COLUMN
fields.columns.annotation = "table<string, function|ITEM>|table<string, function|ITEM>[]"

local SOURCE = field.record {
  { "table", field.table, "A table to read.", required = true },
  { "map", map.shape, "Its columns to take, and their names. Default: all, as they are." },
}
local source = field.shape("a table, or " .. SOURCE.wants, field.either(field.table, SOURCE).fits, function(value, ...)
  return field.table.fits(value) and { table = value } or field.check(SOURCE, value, ...)
end)
source.fields, source.alternatives = SOURCE.fields, { field.table, SOURCE }
fields.sources = field.list(source)

fields.where = field.either(require("lm.query").conditions, field.func)

--- Whether the table has a row for each group, a row for each row in another order, or the rows as they come.
---@param declaration lm.Declaration
---@return "grouped"|"ordered"|"plain"
function fields.kind(declaration)
  local grouped = declaration.by
  for _, one in ipairs(declaration.columns or {}) do
    grouped = grouped or AGGREGATES[one.operation]
  end
  return grouped and "grouped" or (declaration.partition or declaration.order) and "ordered" or "plain"
end

--- The items of `by` or `partition`.
---@param declaration lm.Declaration
---@return lm.Derivation[]
function fields.key(declaration)
  return declaration.by or declaration.partition or {}
end

---@param declaration lm.Declaration
---@param report lm.Report
function fields.check(declaration, report)
  local kind, columns, taken, lists = fields.kind(declaration), declaration.columns or {}, {}, false
  for _, list in ipairs { fields.key(declaration), columns } do
    for _, one in ipairs(list) do
      if taken[names.caseless(one.name)] then
        report(one.path, ("%s is named twice; give each column its own name"):format(errors.show(one.name)))
      end
      taken[names.caseless(one.name)] = true
    end
  end
  for _, one in ipairs(columns) do
    lists = lists or one.operation == "list" or one.operation == "join"
    if RELATIVES[one.operation] and kind == "grouped" then
      report(one.path, ("`%s` does not go with groups; derive a second table from this one"):format(one.operation))
    elseif RELATIVES[one.operation] and not declaration.order then
      report(one.path, ('`%s` needs the rows in an order; add one, as in order = "date"'):format(one.operation))
    end
  end
  if kind == "grouped" and declaration.partition then
    report("partition", "does not go with groups; use `by` for one row a group")
  elseif kind == "grouped" and declaration.order and not lists then
    report("order", "orders a group's `list` or `join`, and there is none; groups come in the order of `by`")
  elseif kind == "grouped" and not next(taken) then
    report("by", "is empty, and so is `columns`; give a key or an aggregate")
  end
end

return fields
