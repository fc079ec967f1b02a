--- What is wrong with a join's rows, found before any is written.
local errors = require "lm.errors"
local find = require "lm.join.find"
local joins = require "lm.core.join"
local names = require "lm.names"

local refusals = {}

local SHOWN = 5

--- Some of an index's columns, as a message shows one row's.
---@param index lm.HashIndex
---@param row integer
---@param slots integer[]
---@return string
local function spelled(index, row, slots)
  local batch <close> = index:rows { row }
  local shown = {}
  for i, slot in ipairs(slots) do
    local value = batch:printed(slot)[1]
    shown[i] = value and errors.show(value) or "null"
  end
  return #shown == 1 and shown[1] or "(" .. table.concat(shown, ", ") .. ")"
end

--- Refuses a key that two of the index's rows have.
---@param plan lm.JoinPlan
---@param side lm.JoinSide
---@param index lm.HashIndex
---@param key integer[] Where the index holds the key's parts.
function refusals.repeated(plan, side, index, key)
  local rows, sizes = index:groups(2)
  local shown = {}
  for i = 1, math.min(#rows, SHOWN) do
    shown[i] = ("%s (%s)"):format(spelled(index, rows[i], key), names.count(sizes[i], "row"))
  end
  if #rows > 0 then
    local message = "%s: %s.unique: %s repeats %s: %s%s; remove the extra rows, or leave out `unique`"
    local keys, more = names.count(#rows, "key"), #rows > SHOWN and ", ..." or ""
    errors.raise(400, message, plan.where, side.role, side.table.name, keys, table.concat(shown, ", "), more)
  end
end

--- Reads `flow` to add the rows of many-to-many matches to `plan.growth`, and refuses too many. Counting
--- a key's matches costs nothing, but those of ranges are found one by one, so that stops at the limit.
---@param plan lm.JoinPlan
---@param flow lm.Flow
---@param sought lm.Sought
---@param index lm.HashIndex
---@param telling integer[] Where the index holds the key's parts and the bounds.
function refusals.growth(plan, flow, sought, index, telling)
  local limit, ranged = plan.declaration.max_rows, #plan.ranges > 0
  local enough = ranged and limit - plan.growth.rows or math.maxinteger
  local growth <close> = joins.growth(index, find(flow, index, sought, "one"), enough)
  for batch in flow:batches() do
    batch:run(growth)
    if growth:counts() > enough then
      break
    end
  end
  plan.growth.rows = plan.growth.rows + growth:counts()
  if plan.growth.rows <= limit then
    return
  end
  local total = (ranged or plan.in_parts) and "more than" or names.count(growth:counts(), "row") .. ", more than"
  local lines =
    { ("%s: many-to-many matches would give %s the limit of %s"):format(plan.where, total, names.count(limit, "row")) }
  for _ = 1, SHOWN do
    local row, lefts, pairs = joins.largest(growth)
    if not row then
      break
    end
    local rights = ranged and "and the ranges that overlap it" or "x " .. names.count(pairs // lefts, "right row")
    local format = ranged and "%s %s: at least %s" or "%s: %s %s"
    local key, left = spelled(index, row, telling), names.count(lefts, "left row")
    lines[#lines + 1] = format:format(key, ranged and rights or left, ranged and left or rights)
  end
  lines[#lines + 1] = "Add to the key, use the kind first or list, or raise "
    .. (plan.is_direct and "--max-rows." or "max_rows.")
  errors.raise(400, "%s", table.concat(lines, "\n  "))
end

return refusals
