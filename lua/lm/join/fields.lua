--- The fields that joins, an entity's lookups, the lookup hook and indexes declare alike.
local field = require "lm.manifest.field"
local map = require "lm.manifest.map"
local names = require "lm.names"

local fields = {}

--- Half of what the core takes, since a range may be split in two.
local MAX_RANGES = 16

---@param value? lm.Field
---@return lm.Shape
local function ranges(value)
  local parts = {
    { "low", field.column, "The column of lowest values, which are inside. A null bound is open." },
    { "high", field.column, "The column of highest values, which are inside." },
    { "below", field.column, "In place of `high`: the column of the first values that are outside." },
  }
  local shape = field.list(field.record(value and { value, table.unpack(parts) } or parts))
  local as_list = assert(shape.refine)
  function shape.refine(given, path, checker)
    local list = as_list(given, path, checker)
    for _, range in ipairs(list) do
      if range.high and range.below then
        checker.report(path, "has both high and below; give one")
      elseif not (range.low or range.high or range.below) then
        checker.report(path, "has no bounds; give low, and high or below")
      end
    end
    if #list > MAX_RANGES then
      checker.report(path, ("has more than %d ranges, which is the limit"):format(MAX_RANGES))
    end
    return list
  end
  return shape
end

--- Ranges whose values are given when they are searched.
fields.bounds = ranges()

---@type lm.Field
fields.range = {
  "range",
  ranges { "value", field.column, "The column whose value must lie in the range.", required = true },
  "Ranges that must all hold. Keys are optional beside them.",
}

---@type lm.Field
fields.loose = {
  "loose",
  field.list(field.choice { "case", "accents", "spaces", "zeros" }),
  "Differences between keys to overlook; `zeros` are leading ones. The values stay as they are.",
}

--- A stored table, or one in a database that is asked for the keys met.
fields.table = field.either(field.table, field.declared("source", "lm.sqlite or lm.postgres"))

---@type lm.Field
fields.cache = { "cache", field.integer(0), "For a database: how many keys and rows to remember. Default: 100,000." }

---@param table string|lm.Declaration
---@return boolean
function fields.is_database(table)
  return type(table) == "table" and table._as == "source"
end

--- Reports what a database cannot be asked.
---@param table string|lm.Declaration
---@param path string
---@param declared { range: table?, loose: string[]? }
---@param report lm.Report
function fields.check_table(table, path, declared, report)
  if not fields.is_database(table) then
    return
  elseif table._kind ~= "sqlite" and table._kind ~= "postgres" then
    report(path, ("got lm.%s; land it with a connector first, or use lm.sqlite or lm.postgres"):format(table._kind))
  elseif declared.range or declared.loose then
    report(
      declared.range and "range" or "loose",
      "does not go with a database, which is asked by key; land the table with a connector first"
    )
  end
end

--- What an entity's lookups and the lookup hook have after `table`.
---@type lm.Field[]
fields.lookup = {
  { "from", field.columns, "The columns whose values are looked up." },
  { "to", field.columns, "The lookup table's columns that they are matched with." },
  fields.range,
  fields.loose,
  { "map", map.shape, "Its columns to bring, and their new names. Default: all, as they are." },
}

---@param lookup table With those fields.
---@param report lm.Report
function fields.check_lookup(lookup, report)
  if not lookup.from and (lookup.to or not lookup.range) then
    report("from", "is missing; give the columns whose values are looked up")
  elseif lookup.from and not lookup.to then
    report("to", "is missing; give the lookup table's columns that `from` is matched with")
  elseif lookup.from and #lookup.from ~= #lookup.to then
    local message = "has %s, and `from` has %d; give as many in each"
    report("to", message:format(names.count(#lookup.to, "column"), #lookup.from))
  end
end

return fields
