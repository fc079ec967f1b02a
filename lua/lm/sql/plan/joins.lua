--- A plan's FROM and WHERE: where each condition is tested, and in which order the sources are joined.
local Flow = require "lm.flow"
local Matching = require "lm.sql.plan.matching"
local Stage = require "lm.sql.plan.stage"
local all_of = require "lm.sql.plan.all_of"
local sources = require "lm.sql.plan.sources"
local tests = require "lm.sql.plan.tests"

---@class lm.PlanJoined: lm.PlanPart, lm.PlanSide
---@field place integer In the FROM.
---@field keeps_left boolean It is behind LEFT or FULL.
---@field on lm.Typed[] The conditions of an outer join.

--- A condition of WHERE or of an inner join that waits for its sources.
---@class lm.PlanPending
---@field test lm.Typed
---@field reads table<lm.PlanJoined, true>
---@field floor integer It is not tested before this many are joined, the last of which may add rows to the others.

---@param part lm.PlanJoined
---@return boolean
local function is_outer(part)
  return part.keeps_left or part.is_kept == true
end

--- The parts that a test reads, and the last of them, or else the first of all.
---@param plan lm.Plan
---@param parts table<integer|lm.Named, lm.PlanJoined>
---@param test lm.Typed
---@return table<lm.PlanJoined, true>
---@return lm.PlanJoined last
---@return boolean is_only It reads no other.
local function parts_read(plan, parts, test)
  local reads, last = {}, parts[1]
  for column in pairs(plan.inputs:columns { test }) do
    local part = Stage.need(parts[column.source])
    reads[part], last = true, part.place > last.place and part or last
  end
  return reads, last, not next(reads, (next(reads)))
end

--- The sources of a SELECT, with the conditions that each can test by itself, and the other conditions.
---@param plan lm.Plan
---@param arm lm.Arm
---@return lm.PlanJoined[]
---@return lm.PlanPending[]
local function parts_of(plan, arm)
  local parts, pending, floor, has_right = {}, {}, 0, false
  for place, source in ipairs(arm.scope.sources) do
    local part = { source = source, stored = plan.tables[source.place], place = place, own = {}, on = {} }
    part.keeps_left = (source.join:find "LEFT" or source.join:find "FULL") ~= nil
    part.is_kept = (source.join:find "RIGHT" or source.join:find "FULL") ~= nil
    parts[place], parts[source], has_right = part, part, has_right or part.is_kept
  end
  ---@param of? lm.PlanJoined It is of this part's ON.
  local function distribute(condition, of)
    for _, test in ipairs(tests.split(condition, "AND", {})) do
      local reads, last, is_only = parts_read(plan, parts, test)
      Stage.need(not of or last.place <= of.place or not (has_right or is_outer(of)))
      if of and is_outer(of) then
        table.insert(last == of and is_only and not of.is_kept and of.own or of.on, test)
      elseif is_only and not last.keeps_left and last.place >= floor then
        table.insert(last.own, test)
      else
        table.insert(pending, { test = test, reads = reads, floor = floor })
      end
    end
  end
  for place, part in ipairs(parts) do
    floor = part.is_kept and place or floor
    for _, condition in ipairs(part.source.on) do
      distribute(condition, part)
    end
  end
  distribute(arm.where)
  return table.move(parts, 1, #parts, 1, {}), pending
end

--- The pending tests that can be made once `part` is joined too, and the others.
---@param pending lm.PlanPending[]
---@param joined table<lm.PlanJoined, true>
---@param part lm.PlanJoined
---@return lm.Typed[]
---@return lm.PlanPending[]
local function ready_with(pending, joined, part)
  local ready, rest = {}, {}
  for _, one in ipairs(pending) do
    local is_ready = one.floor <= part.place
    for read in pairs(one.reads) do
      is_ready = is_ready and (read == part or joined[read])
    end
    table.insert(is_ready and ready or rest, is_ready and one.test or one)
  end
  return ready, rest
end

---@param plan lm.Plan
---@param part lm.PlanJoined The own side.
---@param conditions lm.Typed[]
---@return lm.PlanMatching
local function matching_of(plan, part, conditions)
  return Matching.new(plan.inputs, conditions, function(column)
    return column.source == part.source
  end)
end

--- How good it is to join a part next: the first is the largest, and then come small ones that have a key.
---@param part lm.PlanJoined
---@param pending lm.PlanPending[]
---@param joined table<lm.PlanJoined, true>
---@return number
local function merit(part, pending, joined)
  if not next(joined) then
    return part.stage.rows
  end
  local matching = matching_of(part.stage.plan, part, (ready_with(pending, joined, part)))
  return (matching.keys[1] and 2 or matching.mixed[1] and 1 or 0) + 1 / (2 + part.stage.rows)
end

--- Takes the part to join next. Only those before the first outer join may change places.
---@param parts lm.PlanJoined[]
---@param pending lm.PlanPending[]
---@param joined table<lm.PlanJoined, true>
---@param movable integer How many of the first may.
---@return lm.PlanJoined
local function take_next(parts, pending, joined, movable)
  local best, most = 1, -1
  for at = 1, movable do
    local own = merit(parts[at], pending, joined)
    if own > most then
      best, most = at, own
    end
  end
  return table.remove(parts, best)
end

--- The columns that some values, parts and pending tests need.
---@param plan lm.Plan
---@param values lm.Typed[]
---@param parts lm.PlanJoined[]
---@param pending lm.PlanPending[]
---@return table<lm.PlanInput, true>
local function needed_by(plan, values, parts, pending)
  local needed = plan.inputs:columns(values)
  for _, part in ipairs(parts) do
    plan.inputs:columns(part.on, plan.inputs:columns(part.own, needed))
    plan.inputs:columns({ { sql = part.source.each or "" } }, needed)
  end
  for _, one in ipairs(pending) do
    plan.inputs:columns({ one.test }, needed)
  end
  return needed
end

--- Whether a subquery gives the rows of a join one by one, which may be far more than its tables have.
---@param select? lm.Select
---@return boolean
local function gives_pairs(select)
  for _, arm in ipairs(select and select.arms or {}) do
    local first, second = table.unpack(arm.scope.sources)
    if not (arm.groups or arm.scope.aggregates) and (second or first and gives_pairs(first.select)) then
      return true
    end
  end
  return false
end

--- Whether SQLite comes to the first rows of a join sooner than a plan, which first indexes each side but one.
--- It does if a side is itself a join, if a plan has no key, or if it finds each of those sides by its own key and
--- tests nothing else.
---@param plan lm.Plan
---@param parts lm.PlanJoined[]
---@param pending lm.PlanPending[]
---@return boolean
local function starts_sooner(plan, parts, pending)
  local conditions, equalities, scanned = {}, 0, 0
  for i, one in ipairs(pending) do
    conditions[i] = one.test
  end
  for _, part in ipairs(parts) do
    if gives_pairs(part.source.select) then
      return true
    end
    conditions = all_of(conditions, part.on)
  end
  for _, test in ipairs(conditions) do
    equalities = equalities + (test.sides and 1 or 0)
  end
  for _, part in ipairs(parts) do
    local is_found = not part.own[1] and sources.has_key(plan, part, matching_of(plan, part, conditions).keys)
    scanned = scanned + (is_found and 0 or is_outer(part) and #parts or 1)
  end
  return equalities == 0 or equalities == #conditions and scanned <= 1
end

--- The rows that a SELECT goes on to group or to sort.
---@param plan lm.Plan
---@param arm lm.Arm
---@param values lm.Typed[] What will be computed from them.
---@param selection lm.PlanSelection
---@return lm.PlanStage
return function(plan, arm, values, selection)
  Stage.need(not arm.scope.nested)
  if not arm.scope.sources[1] then
    local stage = Stage.new(plan, Flow.of_rows("sql", {}, { {} }))
    tests.apply(stage, tests.split(arm.where, "AND", {}))
    return stage
  end
  local parts, pending = parts_of(plan, arm)
  Stage.need(not (selection.is_cut and parts[2] and starts_sooner(plan, parts, pending)))
  local wanted, movable = needed_by(plan, values, parts, pending), 0
  for _, part in ipairs(parts) do
    Stage.need(not sources.is_sought(plan, part))
    Stage.need(not part.source.each or part.place > 1 and not is_outer(part))
    movable = movable + (movable + 1 == part.place and not (is_outer(part) or part.source.each) and 1 or 0)
  end
  for _, part in ipairs(parts) do
    if not part.source.each then
      part.stage = sources.read(plan, part, wanted, selection)
    end
  end
  ---@type table<lm.PlanJoined, true>, lm.PlanStage
  local joined, stage = {}, nil
  for count = 1, #parts do
    local part = take_next(parts, pending, joined, movable + 1 - count)
    local ready, rest = ready_with(pending, joined, part)
    local after = is_outer(part) and ready or {}
    local later = plan.inputs:columns(after, needed_by(plan, values, parts, rest))
    part.is_last = not parts[1]
    local left = { stage = stage, is_kept = part.keeps_left, is_cut = selection.is_cut }
    if part.source.each then
      require "lm.sql.plan.each"(stage, part.source, wanted)
      after = table.move(ready, 1, #ready, #part.own + 1, part.own)
    else
      stage = stage and require "lm.sql.plan.join"(left, part, is_outer(part) and part.on or ready, later) or part.stage
    end
    tests.apply(stage, after)
    joined[part], pending = true, rest
  end
  return stage
end
