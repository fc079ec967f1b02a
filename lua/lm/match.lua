--- Decides how the two sides of a lookup are folded, and indexes one side by its keys.
local Flow = require "lm.flow"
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

--- The rule by which a column of type `own` meets one of type `other`.
---@param own lm.Type
---@param other lm.Type
---@param exact? boolean Plain numbers match as written.
---@return lm.KeyRule
function match.rule(own, other, exact)
  if DATED[own] and DATED[other] then
    return { folding = own == other and "number" or "day" }
  end
  local spelled = DATED[own] or own == "conflicts" or own:find "%]$"
  return { folding = exact and "exact" or "number", cast = spelled and "text" or nil }
end

--- Adds a slot of keys to `flow`.
---@param flow lm.Flow
---@param columns lm.Column[]
---@param rules lm.KeyRule[]
---@param zone? string
---@return integer slot
function match.key(flow, columns, rules, zone)
  local parts = {}
  for i, column in ipairs(columns) do
    local rule = rules[i]
    local slot = rule.cast and flow:add(steps.cast(column.slot, rule.cast)) or column.slot
    parts[i] = { slot = slot, folding = rule.folding }
  end
  return flow:add(keys.step { parts = parts, zone = zone })
end

--- Reads `flow` into a hash index that holds `columns`.
---@param flow lm.Flow
---@param key integer
---@param columns lm.Column[]
---@return lm.HashIndex
function match.index(flow, key, columns)
  local types, positions = {}, {}
  for i, column in ipairs(columns) do
    types[i], positions[i] = column.type, i
  end
  local heap <close> =
    sort.load(types, { { flow = flow, key = key, slots = Flow.slots(columns), columns = positions } })
  return indexes.new(heap)
end

return match
