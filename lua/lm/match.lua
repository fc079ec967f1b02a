--- Decides how the two sides of a lookup are folded, and indexes one side by its keys.
local indexes = require "lm.core.index"
local keys = require "lm.core.key"
local sort = require "lm.sort"
local steps = require "lm.core.step"

local match = {}

local DATED = { date = true, timestamp = true }

--- How one side of a match sees a column: the type it is cast to first, if any, and its folding.
---@class lm.KeyRule
---@field folding lm.Folding
---@field cast? lm.Type
---@field loose? string[]

--- The rule by which a column of type `own` meets one of type `other`.
---@param own lm.Type
---@param other lm.Type
---@param exact? boolean Plain numbers match as written.
---@param loose? string[] What is overlooked in text.
---@return lm.KeyRule
function match.rule(own, other, exact, loose)
  if DATED[own] and DATED[other] then
    return { folding = own == other and "number" or "day" }
  end
  local spelled = DATED[own] or own == "conflicts" or own:find "%]$"
  return { folding = exact and "exact" or "number", cast = spelled and "text" or nil, loose = loose }
end

--- The hook that makes text into each type.
local HOOKS = { bigint = "parse_number", numeric = "parse_number", date = "parse_date", timestamp = "parse_date" }
HOOKS.boolean = "parse_boolean"

--- Why the values of two columns cannot be compared, if they cannot.
---@param a { name: string, type: lm.Type }
---@param a_table string
---@param b { name: string, type: lm.Type }
---@param b_table string
---@return string?
function match.mismatch(a, a_table, b, b_table)
  if (HOOKS[a.type] or a.type) == (HOOKS[b.type] or b.type) then
    return nil
  end
  local advice = "compare columns of one type"
  if a.type == "text" and HOOKS[b.type] or b.type == "text" and HOOKS[a.type] then
    local name, owner = a.type == "text" and a.name or b.name, a.type == "text" and a_table or b_table
    advice = ("type it in %s with lm.hooks.%s { column = %q }"):format(owner, HOOKS[a.type] or HOOKS[b.type], name)
  end
  return ("%s.%s is %s and %s.%s is %s; %s"):format(a_table, a.name, a.type, b_table, b.name, b.type, advice)
end

--- A step that adds the key which all rows have where only ranges are matched.
---@return lm.Step
function match.same_key()
  return (steps.constant("bytes", "*"))
end

--- Adds a slot of keys to `flow`. With no columns, all rows have the same key.
---@param flow lm.Flow
---@param columns lm.Column[]
---@param rules lm.KeyRule[]
---@param zone? string
---@return integer slot
function match.key(flow, columns, rules, zone)
  if #columns == 0 then
    return flow:add(match.same_key())
  end
  local parts = {}
  for i, column in ipairs(columns) do
    local rule = rules[i]
    local slot = rule.cast and flow:add(steps.cast(column.slot, rule.cast)) or column.slot
    parts[i] = { slot = slot, folding = rule.folding, loose = rule.loose }
  end
  return flow:add(keys.step { parts = parts, zone = zone })
end

--- The slots of one range's bounds, which are of one type.
---@class lm.Bounds
---@field type lm.Type
---@field low integer
---@field high integer
---@field below? boolean

--- Reads `flow` into an index that holds `columns`, and after them the bounds.
---@param flow lm.Flow
---@param key integer
---@param columns { type: lm.Type, slot: integer }[]
---@param bounds? lm.Bounds[]
---@param first? boolean Only the first row whose ranges hold a value is wanted.
---@return lm.HashIndex
---@return integer width How many columns it holds.
function match.index(flow, key, columns, bounds, first)
  local source, types, placed = { flow = flow, key = key, slots = {}, columns = {} }, {}, {}
  local function hold(type, slot)
    types[#types + 1] = type
    source.slots[#types], source.columns[#types] = slot, #types
    return #types
  end
  for _, column in ipairs(columns) do
    hold(column.type, column.slot)
  end
  for i, range in ipairs(bounds or {}) do
    placed[i] = { low = hold(range.type, range.low), high = hold(range.type, range.high), below = range.below }
  end
  local heap <close> = sort.load(types, { source })
  return indexes.new(heap, placed, first), #types
end

--- The flow's columns that have the names of `wanted`.
---@param flow lm.Flow
---@param wanted { name: string }[]
---@return lm.Column[]
function match.columns(flow, wanted)
  local columns = {}
  for i, column in ipairs(wanted) do
    columns[i] = flow:column(column.name)
  end
  return columns
end

return match
