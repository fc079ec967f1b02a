--- A lookup adds columns and never rows. This is what an entity's `joins` and the lookup hook share.
local map = require "lm.manifest.map"
local match = require "lm.match"
local names = require "lm.names"
local ranges = require "lm.join.ranges"
local steps = require "lm.core.step"

local lookup = {}

---@class lm.Lookup
---@field table lm.StoredTable
---@field declared table With `from`, `to`, `range` and `map`.
---@field from lm.StoredColumn[]
---@field to lm.StoredColumn[]
---@field ranges lm.Range[]
---@field mapped lm.Mapped[]

--- The columns of those names, with a report for each one missing.
---@param owner lm.Described
---@param wanted string[]?
---@param path string
---@param report lm.Report
---@return lm.StoredColumn[]
function lookup.find_all(owner, wanted, path, report)
  local found = {}
  for _, name in ipairs(wanted or {}) do
    found[#found + 1] = names.find(owner.columns, name)
      or report(path, names.no_column(owner.columns, name, owner.name))
  end
  return found
end

--- With no map, a key column that has the name it is looked up by is not brought again.
---@param declared table
---@param own lm.Described The rows that look up.
---@param stored lm.StoredTable
---@param report lm.Report
---@return lm.Lookup
function lookup.plan(declared, own, stored, report)
  local planned, is_key = { table = stored, declared = declared, mapped = {} }, {}
  planned.from = lookup.find_all(own, declared.from, "from", report)
  planned.to = lookup.find_all(stored, declared.to, "to", report)
  planned.ranges = ranges.plan(declared.range, own, stored, report)
  for i, column in ipairs(planned.to) do
    is_key[column] = not declared.map and planned.from[i] and names.find({ planned.from[i] }, column.name)
  end
  local mapped = map.resolve(declared.map, stored, function(message)
    report("map", message)
  end)
  for _, one in ipairs(mapped) do
    planned.mapped[#planned.mapped + 1] = not is_key[one.column] and one or nil
  end
  return planned
end

--- The type that a mapped column has once it is brought.
---@param one lm.Mapped
---@return lm.Type
function lookup.type(one)
  return one.column.type == "conflicts" and "text" or one.column.type
end

---@class lm.LookupOptions
---@field rules lm.KeyRule[] For the key on this side.
---@field zone? string
---@field first? boolean

--- The columns of the lookup table to read, the mapped ones first.
---@param planned lm.Lookup
---@return lm.StoredColumn[]
function lookup.needed(planned)
  local needed = table.move(planned.to, 1, #planned.to, #planned.mapped + 1, map.columns(planned.mapped))
  return ranges.columns(planned.ranges, "right", needed)
end

--- Reads the lookup table now. The index holds the mapped columns first.
---@param planned lm.Lookup
---@param read lm.ReadTable
---@param options lm.LookupOptions
---@return lm.HashIndex
---@return integer width
function lookup.index(planned, read, options)
  local flow <close> = read(planned.table, { columns = lookup.needed(planned) })
  local kept = {}
  for i, one in ipairs(planned.mapped) do
    kept[i] = { type = lookup.type(one), slot = flow:add(steps.cast(flow.columns[i].slot, lookup.type(one))) }
  end
  local key = match.key(flow, match.columns(flow, planned.to), options.rules, options.zone)
  return match.index(flow, key, kept, ranges.bounds(flow, planned.ranges), options.first)
end

--- Adds to `flow` what its rows look up.
---@param planned lm.Lookup
---@param flow lm.Flow
---@param options lm.LookupOptions
---@return lm.Sought
function lookup.sought(planned, flow, options)
  local key = match.key(flow, match.columns(flow, planned.from), options.rules, options.zone)
  return { key = key, values = ranges.values(flow, planned.ranges, options.zone) }
end

return lookup
