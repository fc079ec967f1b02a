--- The right side of a join with a database: its rows for the keys that the left side has.
local Flow = require "lm.flow"
local keys = require "lm.core.key"
local match = require "lm.match"
local settings = require "lm.settings"
local sides = require "lm.join.sides"

--- An index of the left side's keys, which holds their parts.
---@param plan lm.JoinPlan
---@param read lm.ReadSide
---@return lm.HashIndex
local function left_keys(plan, read)
  local flow <close> = read(plan.left, sides.selection(plan, plan.left, true))
  local parts = sides.prepare(plan, plan.left, flow)
  local key = sides.key(plan, flow, parts, sides.rules(plan, parts, plan.right.key).left)
  return (match.index(flow, key, parts))
end

---@param plan lm.JoinPlan
---@param database lm.RemoteTable
---@param read lm.ReadSide
---@return lm.Flow
return function(plan, database, read)
  local key = assert(plan.right.key)
  database:check_key(key)
  database.zone, database.exact = plan.zone, plan.exact
  local index = left_keys(plan, read)
  local firsts, done, positions = index:groups(1), 0, {}
  for i in ipairs(key) do
    positions[i] = { name = i, slot = i }
  end
  local flow = Flow.new(database.name, database.columns, function()
    local some = table.move(firsts, done + 1, math.min(#firsts, done + settings.chunk_rows), 1, {})
    local batch <close>, identities, asked, rows = index:rows(some), {}, {}, {}
    done = done + #some
    for _, probe in ipairs(batch:records(positions)) do
      local identity, parts = database:key(key, probe)
      identities[#identities + 1], asked[#asked + 1] = identity, identity and parts
    end
    local found = database:rows_of(key, asked)
    for _, identity in ipairs(identities) do
      table.move(found[identity], 1, #found[identity], #rows + 1, rows)
    end
    return some[1] and Flow.batch_of(database.columns, rows)
  end)
  flow:own(index)
  flow.hidden.id = flow:add(keys.number_rows(0))
  return flow
end
