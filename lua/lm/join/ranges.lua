--- Works out in which type each range is compared, and gives both sides that type.
local match = require "lm.match"
local names = require "lm.names"
local steps = require "lm.core.step"
local values = require "lm.core.value"

local ranges = {}

---@alias lm.Described { name: string, columns: lm.StoredColumn[] } A table, or a flow.

---@class lm.Range
---@field number integer Of the declared range that it stands for.
---@field type lm.Type
---@field value? lm.StoredColumn
---@field low? lm.StoredColumn
---@field high? lm.StoredColumn
---@field below boolean

local NUMBERS = { bigint = true, numeric = true }

--- A date meets times as its midnight, and a time meets dates as its day.
---@param bound lm.StoredColumn
---@param value? lm.StoredColumn
---@return lm.Type
local function compared_as(bound, value)
  return NUMBERS[bound.type] and values.common_type(bound.type, value and value.type or "numeric") or bound.type
end

--- Checks declared ranges. One whose two bounds differ in type becomes two, each open at one end.
---@param declared table[]?
---@param left? lm.Described Absent where the values come from Lua.
---@param right lm.Described
---@param report lm.Report
---@return lm.Range[]
function ranges.plan(declared, left, right, report)
  local planned = {}
  local function find(owner, name)
    return name
      and (names.find(owner.columns, name) or report("range", names.no_column(owner.columns, name, owner.name)))
  end
  for number, range in ipairs(declared or {}) do
    local value, last = left and find(left, range.value), nil
    for _, side in ipairs { "low", "high" } do
      local bound = find(right, range[side] or side == "high" and range.below or nil)
      local mismatch = left and value and bound and match.mismatch(value, left.name, bound, right.name)
      if mismatch or bound and (bound.type == "conflicts" or bound.type:find "%]$") then
        report("range", mismatch or ("%s.%s holds lists, which have no order"):format(right.name, bound.name))
      elseif bound then
        local type = compared_as(bound, value)
        if not last or last.type ~= type then
          last = { number = number, type = type, value = value, below = range.below ~= nil }
          planned[#planned + 1] = last
        end
        last[side] = bound
      end
    end
  end
  return planned
end

--- Adds the columns that the ranges read on one side to `list`.
---@param planned lm.Range[]
---@param side "left"|"right"
---@param list lm.StoredColumn[]
---@return lm.StoredColumn[] list
function ranges.columns(planned, side, list)
  for _, range in ipairs(planned) do
    for _, part in ipairs(side == "left" and { "value" } or { "low", "high" }) do
      list[#list + 1] = range[part]
    end
  end
  return list
end

---@param flow lm.Flow
---@param column? lm.StoredColumn
---@param type lm.Type
---@param zone? string
---@return integer slot
local function typed(flow, column, type, zone)
  return flow:add(column and steps.cast(flow:column(column.name).slot, type, zone) or steps.constant(type, nil))
end

--- Adds the bounds to the flow that is to be indexed.
---@param flow lm.Flow
---@param planned lm.Range[]
---@return lm.Bounds[]
function ranges.bounds(flow, planned)
  local bounds = {}
  for i, range in ipairs(planned) do
    local low, high = typed(flow, range.low, range.type), typed(flow, range.high, range.type)
    bounds[i] = { type = range.type, low = low, high = high, below = range.below }
  end
  return bounds
end

--- Adds the values to the flow that searches.
---@param flow lm.Flow
---@param planned lm.Range[]
---@param zone? string
---@return integer[] slots
function ranges.values(flow, planned, zone)
  local slots = {}
  for i, range in ipairs(planned) do
    slots[i] = typed(flow, range.value, range.type, zone)
  end
  return slots
end

return ranges
