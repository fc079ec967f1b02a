--- A map picks a table's columns and names them: `{ a = "x" }`, or in order `{ "b", { a = "x" } }`.
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"

local map = {}

--- A map in its normal form. Pairs have no order of their own, and follow the listed entries.
---@alias lm.Map { from: string, to: string, unordered: boolean? }[]

---@class lm.Mapped
---@field column lm.StoredColumn
---@field name string

local WANTS = 'pairs of column = "new name", or a list of names and one-pair tables'

map.shape = field.shape(WANTS, function(value)
  return type(value) == "table" and not value._as
end, function(value, path, checker)
  local entries = {}
  local function add(from, to, at, unordered)
    if field.column.fits(from) and field.column.fits(to) then
      entries[#entries + 1] = { from = from, to = to, unordered = unordered }
    else
      checker.report(at, ("got %s; use %s"):format(errors.show(to), WANTS))
    end
  end
  for _, key in ipairs(field.keys_in_order(value)) do
    local item = value[key]
    if type(key) ~= "number" then
      add(key, item, path .. "." .. tostring(key), true)
    elseif type(item) == "table" and next(item) and not next(item, (next(item))) then
      local from, to = next(item)
      add(from, to, ("%s[%s]"):format(path, key))
    else
      add(item, item, ("%s[%s]"):format(path, key))
    end
  end
  if not next(value) then
    checker.report(path, "is empty; leave it out to take every column")
  end
  return entries
end)

--- The columns that a map takes from a table, in order. No map takes all but its conflicts.
---@param entries lm.Map?
---@param stored lm.StoredTable
---@param report fun(message: string)
---@return lm.Mapped[]
function map.resolve(entries, stored, report)
  local mapped, unordered, find = {}, {}, names.finder(stored.columns)
  for _, entry in ipairs(entries or {}) do
    local column = find(entry.from)
    if not column then
      report(names.no_column(stored.columns, entry.from, stored.name))
    else
      unordered[column] = unordered[column] or {}
      table.insert(entry.unordered and unordered[column] or mapped, { column = column, name = entry.to })
    end
  end
  for _, column in ipairs(stored.columns) do
    if not entries and column.type ~= "conflicts" then
      mapped[#mapped + 1] = { column = column, name = column.name }
    end
    for _, one in ipairs(unordered[column] or {}) do
      mapped[#mapped + 1] = one
    end
  end
  return mapped
end

--- The table's columns in a resolved map, in order.
---@param mapped lm.Mapped[]
---@return lm.StoredColumn[]
function map.columns(mapped)
  local columns = {}
  for i, one in ipairs(mapped) do
    columns[i] = one.column
  end
  return columns
end

--- What a column was called before a map.
---@param entries lm.Map?
---@param name string
---@return string
function map.original(entries, name)
  for _, entry in ipairs(entries or {}) do
    if entry.to == name then
      return entry.from
    end
  end
  return name
end

return map
