--- Opens one side of a join: the rows that take part, and their keys.
local errors = require "lm.errors"
local map = require "lm.manifest.map"
local match = require "lm.match"
local names = require "lm.names"
local ranges = require "lm.join.ranges"
local steps = require "lm.core.step"

local sides = {}

local MAX_PARTS = 999

--- Gives a side's rows, with their hidden `id` if they have one. It may give more columns than
--- asked for. `last` says that the side will not be read again.
---@alias lm.ReadSide fun(side: lm.JoinSide, selection: lm.Selection, last?: boolean): lm.Flow

--- The columns to read, each once.
---@param plan lm.JoinPlan
---@param side lm.JoinSide
---@param keys_only? boolean
---@return lm.StoredColumn[]
local function needed(plan, side, keys_only)
  if side.declared.where or not side.key then
    return side.table.columns
  end
  local wanted, columns = {}, {}
  local others = ranges.columns(plan.ranges, side.role, keys_only and {} or map.columns(side.mapped))
  for _, list in ipairs { side.key, others } do
    for _, column in ipairs(list) do
      wanted[column] = true
    end
  end
  for _, column in ipairs(side.table.columns) do
    columns[#columns + 1] = wanted[column] and column or nil
  end
  return columns
end

--- Adds what a key function returns. Their number and types are known only after the last row.
---@param flow lm.Flow
---@param fn function
---@param label string
---@return lm.Column[] parts
local function computed_key(flow, fn, label)
  local columns, count, nothing, single = flow.columns, 0, setmetatable({}, {}), {}
  local function as_row(row)
    local key, why = fn(row)
    if key == nil then
      return not why and nothing or nil, why
    elseif type(key) ~= "table" then
      single["part 1"], count = key, math.max(count, 1)
      return single
    end
    local parts = setmetatable({}, nothing)
    for position, value in pairs(key) do
      if math.type(position) ~= "integer" or position < 1 or position > MAX_PARTS then
        return nil, "a key is a value, or a list of values"
      end
      parts["part " .. position], count = value, math.max(count, position)
    end
    return parts
  end
  flow.columns = {}
  require("lm.call").rows(flow, { fn = as_row, wrapped = fn, arguments = { { row = columns } }, label = label })
  local parts = {}
  for i = 1, count do
    parts[i] = names.find(flow.columns, "part " .. i) or sides.blank(flow)
  end
  flow.columns = columns
  return parts
end

--- Adds a part of a key that has no values.
---@param flow lm.Flow
---@return lm.Column
function sides.blank(flow)
  return { name = "key", type = "text", slot = flow:add((steps.constant("text", nil))), blank = true }
end

--- Keeps the rows of `flow` that take part, and returns the columns of their key.
---@param plan lm.JoinPlan
---@param side lm.JoinSide
---@param flow lm.Flow
---@return lm.Column[] parts
function sides.prepare(plan, side, flow)
  local where = side.declared.where
  flow.zone = plan.zone
  if type(where) == "function" then
    require("lm.call").keep(flow, { fn = where })
  elseif where then
    require("lm.filter").apply(flow, where, ("%s: %s.where"):format(plan.where, side.role))
  end
  return side.key and match.columns(flow, side.key)
    or computed_key(flow, side.declared.key, ("%s.key of %s"):format(side.role, plan.declaration.name))
end

--- What to read of a side.
---@param plan lm.JoinPlan
---@param side lm.JoinSide
---@param keys_only? boolean
---@return lm.Selection
function sides.selection(plan, side, keys_only)
  return { columns = needed(plan, side, keys_only), hidden = { "id" } }
end

--- How each side's key is folded. A function that gave no key at all has no parts.
---@param plan lm.JoinPlan
---@param left { type: lm.Type }[]
---@param right { type: lm.Type }[]
---@return { left: lm.KeyRule[], right: lm.KeyRule[] }
function sides.rules(plan, left, right)
  if #left ~= #right and #left > 0 and #right > 0 then
    local message = "%s: left.key has %s, and right.key has %d; give as many in each"
    errors.raise(400, message, plan.where, names.count(#left, "part"), #right)
  end
  local rules, exact = { left = {}, right = {} }, plan.exact
  local loose = plan.declaration.loose
  for i = 1, math.max(#left, #right, plan.left.declared.key and 1 or 0) do
    local own, other = left[i] and left[i].type or "text", right[i] and right[i].type or "text"
    rules.left[i], rules.right[i] = match.rule(own, other, exact, loose), match.rule(other, own, exact, loose)
  end
  return rules
end

--- Adds a side's folded keys, after making `parts` as many as the rules.
---@param plan lm.JoinPlan
---@param flow lm.Flow
---@param parts lm.Column[]
---@param rules lm.KeyRule[]
---@return integer slot
function sides.key(plan, flow, parts, rules)
  for i = #parts + 1, #rules do
    parts[i] = sides.blank(flow)
  end
  return match.key(flow, parts, rules, plan.zone)
end

return sides
