--- Pairs the rows of a join whose right side does not fit in memory, a range of keys at a time.
local parts = require "lm.spill.parts"
local sides = require "lm.join.sides"

--- A side as a part gives it: only rows that take part, with their key among their columns.
---@param side lm.JoinSide
---@param flow lm.Flow
---@param key lm.Column[]
---@return lm.JoinSide
local function prepared(side, flow, key)
  local columns = {}
  for i, part in ipairs(key) do
    columns[i] = side.key and part or { name = "\0" .. i, type = part.type, slot = part.slot, blank = part.blank }
    flow.columns[#flow.columns + 1] = not side.key and columns[i] or nil
  end
  local declared = { key = true, unique = side.declared.unique }
  return setmetatable({ key = columns, declared = declared }, { __index = side })
end

---@param plan lm.JoinPlan
---@param read lm.ReadSide
---@param paired fun(plan: lm.JoinPlan, read: lm.ReadSide): lm.Flow, lm.JoinStats, lm.JoinLayout?
---@return lm.Flow
---@return lm.JoinStats
---@return lm.JoinLayout?
return function(plan, read, paired)
  local opened, keys, part_plan = {}, {}, setmetatable({ in_parts = true }, { __index = plan })
  for _, role in ipairs { "left", "right" } do
    opened[role] = { flow = read(plan[role], sides.selection(plan, plan[role])) }
    keys[role] = sides.prepare(plan, plan[role], opened[role].flow)
  end
  local _left <close> = opened.left.flow
  local _right <close> = opened.right.flow
  local rules = sides.rules(plan, keys.left, keys.right)
  for role, side in pairs(opened) do
    side.key = sides.key(plan, side.flow, keys[role], rules[role])
    part_plan[role] = prepared(plan[role], side.flow, keys[role])
  end

  local each, layout = {}, nil
  local flow = parts.match(opened.left, opened.right, function(left, right)
    local rows
    rows, each[#each + 1], layout = paired(part_plan, function(side)
      return side.role == "left" and left() or right()
    end)
    return rows
  end)
  local totals = {}
  for _, stats in ipairs(each) do
    for name, count in pairs(stats) do
      totals[name] = (totals[name] or 0) + count
    end
  end
  return flow, totals, layout
end
