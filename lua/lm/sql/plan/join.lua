--- Joins two stages: the smaller is indexed, and the rows of the other stream past it.
local Index = require "lm.sql.plan.index"
local Matching = require "lm.sql.plan.matching"
local Stage = require "lm.sql.plan.stage"
local all_of = require "lm.sql.plan.all_of"
local filters = require "lm.core.filter"
local names = require "lm.names"
local paging = require "lm.sql.plan.paging"
local settings = require "lm.settings"
local steps = require "lm.core.step"
local tests = require "lm.sql.plan.tests"

--- A right side of up to this many chunks is indexed even if it is the larger, which keeps the left's order.
local FEW_CHUNKS = 4

--- Under a LIMIT, a row may have this many matches where another join follows, which may index or drop them all.
local MOST_MATCHES = 16

---@class lm.PlanSide
---@field stage lm.PlanStage
---@field is_kept? boolean Its rows stay even if they match nothing.
---@field is_cut? boolean It is the left one, and only the first joined rows are wanted.
---@field is_last? boolean It is the right one, and no other is joined after it.

---@param side lm.PlanSide The own one.
---@param conditions lm.Typed[]
---@return lm.PlanMatching
local function matching_for(side, conditions)
  local is_own = {}
  for name in pairs(side.stage.held) do
    is_own[name] = true
  end
  return Matching.new(side.stage.plan.inputs, conditions, function(column)
    return is_own[column.sql] == true
  end)
end

--- Whether the left side is the better one to index.
---@param left lm.PlanSide
---@param right lm.PlanSide
---@param conditions lm.Typed[]
---@return boolean
local function indexes_left(left, right, conditions)
  local by_left, by_right = matching_for(left, conditions), matching_for(right, conditions)
  if not by_left.keys[1] and (by_left.ranges[1] == nil) ~= (by_right.ranges[1] == nil) then
    return by_left.ranges[1] ~= nil
  end
  return right.stage.rows > math.max(left.stage.rows, FEW_CHUNKS * settings.chunk_rows)
end

--- Those of some columns that a stage holds.
---@param stage lm.PlanStage
---@param wanted table<lm.PlanInput, true>
---@return lm.PlanInput[]
local function columns_in(stage, wanted)
  local columns, named = {}, stage.plan.inputs.named
  for _, name in ipairs(names.sorted(stage.held)) do
    columns[#columns + 1] = wanted[named[name]] and named[name] or nil
  end
  return columns
end

--- Leaves a stage only some columns, and after them its matches.
---@param stage lm.PlanStage
---@param columns lm.Typed[]
---@param matches integer
---@return integer matches
local function narrow(stage, columns, matches)
  for slot, held in ipairs(stage:keep(columns)) do
    held.slot = slot
  end
  stage.flow.hidden = { matches = matches }
  stage.flow:narrow { "matches" }
  return stage.flow.width
end

--- Has the indexed rows that matched nothing come last, with nulls for the slots that `narrow` left.
---@param flow lm.Flow
---@param unmet lm.Flow
local function append(flow, unmet)
  local slots, width = {}, unmet.width
  for i, column in ipairs(flow.columns) do
    slots[i] = unmet:add((steps.constant(column.type)))
  end
  slots[#slots + 1] = unmet:add((steps.constant "bytes"))
  for slot = 1, width do
    slots[#slots + 1] = slot
  end
  unmet:step(steps.select(slots))
  flow:follow(unmet)
end

--- The joined rows. They hold nothing but columns, since what is computed from a row may not be null for no row.
---@param left lm.PlanSide
---@param right lm.PlanSide
---@param conditions lm.Typed[]
---@param later table<lm.PlanInput, true> The columns that are needed afterwards.
---@return lm.PlanStage
return function(left, right, conditions, later)
  local seeking, indexed = left, right
  if indexes_left(left, right, conditions) then
    seeking, indexed = right, left
  end
  local stage, matching = seeking.stage, matching_for(indexed, conditions)
  for list, side in pairs { own = indexed, others = seeking } do
    if not side.is_kept then
      tests.apply(side.stage, matching[list])
      matching[list] = {}
    end
  end
  local brought = columns_in(indexed.stage, later)
  local index = Index.new(indexed.stage, matching, brought)
  Stage.need(index:is_apt() and (not left.is_cut or right.is_last or index.most <= MOST_MATCHES))
  -- With one match at most, the rows of an inner join are just what a sieve would test.
  local after = index.most <= 1 and not (left.is_kept or right.is_kept) and matching.unsettled or {}
  local own = columns_in(stage, stage.plan.inputs:columns(after, later))
  for _, column in ipairs(indexed.is_kept and own or {}) do
    -- Else the _conflicts of no row would read as those of a row that has none.
    stage:operand(column)
  end
  local function each(matches)
    matches = narrow(stage, all_of(own, { paging.FORMER }), matches)
    if not seeking.is_kept then
      stage.flow:step(filters.new { { slot = matches, operator = "!=", type = "text" } })
    end
    return matches
  end
  local search = { each = each, unsifted = after[1] ~= nil, is_cut = left.is_cut, is_needed = not seeking.is_kept }
  local matches = index:find(stage, search)
  brought = all_of(brought, after[1] and matching:operands "own" or {})
  local gather = (indexed.is_kept or brought[1]) and select(2, index:gather(stage, matches, brought, indexed.is_kept))
  paging.restore(stage)
  if indexed.is_kept then
    append(stage.flow, index:unmet(gather))
  end
  tests.apply(stage, after)
  stage.rows = math.max(stage.rows, index.rows)
  return stage
end
