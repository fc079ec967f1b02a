--- The rows of a stage in a hash index, in which those of another find the ones that they match.
local Flow = require "lm.flow"
local Stage = require "lm.sql.plan.stage"
local all_of = require "lm.sql.plan.all_of"
local budget = require "lm.spill.budget"
local core = require "lm.core.sql"
local filters = require "lm.core.filter"
local find = require "lm.join.find"
local joins = require "lm.core.join"
local match = require "lm.match"
local paging = require "lm.sql.plan.paging"
local settings = require "lm.settings"
local steps = require "lm.core.step"
local tests = require "lm.sql.plan.tests"
local wildcards = require "lm.sql.plan.wildcards"

---@class lm.PlanIndex
---@field rows integer
---@field most integer No row has more matches.
---@field private matching lm.PlanMatching
---@field private index lm.HashIndex
---@field private width integer
---@field private is_arranged? boolean Its rows are as `paging.arrange` puts them.
---@field private held table<string, lm.PlanSlot> By `Stage.key`. A slot is a place in the index.
local Index = {}
Index.__index = Index

--- Rows with no key are all tried, where SQLite might find a way to look them up. That is done for this many...
local FEW_ROWS = 16
--- ...and for this many if their conditions only compare.
local MOST_TRIED = 4096

local FEW_MATCHES = 64

--- Rows of which only the keys matter are thinned out, if they fill this many chunks.
local WORTH_THINNING = 64

--- Adds a slot of keys, which is null where a row can match nothing. One text or decimal is its own key.
---@param stage lm.PlanStage
---@param values lm.PlanKey[]
---@param conditions lm.Typed[]
---@param known integer[] More slots that must not be null.
---@return integer slot
local function key_of(stage, values, conditions, known)
  local flow, only = stage.flow, #values == 1 and not values[1].meets_null and stage:operand(values[1])
  local is_spelled = only and (only.type == "text" or only.type == "numeric")
  local key, condition =
    only and is_spelled and only.slot or stage:fold(values, "rising"), tests.joined(conditions, "AND")
  for _, value in ipairs(is_spelled and {} or values) do
    known[#known + 1] = not value.meets_null and stage:operand(value).slot or nil
  end
  known[#known + 1] = condition and tests.mark(stage, condition)
  local null = known[1] and flow:add((steps.constant "bytes"))
  for _, slot in ipairs(known) do
    key = flow:add(core.choice(slot, key, null, "bytes"))
  end
  return key
end

--- Adds the slots of one side's keys: one, or one for each way.
---@param stage lm.PlanStage
---@param matching lm.PlanMatching
---@param side "keys"|"sought"
---@param known integer[]
---@return integer[]
local function keys_of(stage, matching, side, known)
  local slots, conditions = {}, side == "keys" and matching.own or matching.others
  for i = 1, math.max(1, #matching.ways) do
    local values = all_of(matching[side], matching.ways[i] and matching.ways[i][side] or {})
    slots[i] = key_of(stage, values, conditions, { table.unpack(known) })
  end
  return slots
end

--- Drops most repeats of the keys in a slot, and all else.
---@param stage lm.PlanStage
---@param key integer
---@return integer slot
local function thin_out(stage, key)
  local flow = stage.flow
  flow:step(filters.new { { slot = key, operator = "!=", type = "text" } })
  local by = { slot = key, type = "bytes" }
  require("lm.group").thin_out(flow, { by }, {}, stage.rows)
  return by.slot
end

--- Reads the stage now. Its rows that do not meet the matching's own conditions are held, but match nothing.
---@param stage lm.PlanStage
---@param matching lm.PlanMatching
---@param values? lm.Typed[] What `gather` can bring. With nil, it only tells whether a row has any match.
---@return lm.PlanIndex
function Index.new(stage, matching, values)
  local self = setmetatable({ matching = matching, held = {} }, Index)
  local columns, bounds, known = {}, {}, {}
  for _, value in ipairs(all_of(values or {}, matching:operands "own")) do
    local name, held = Stage.key(value), stage:operand(value)
    columns[#columns + 1] = not self.held[name] and held or nil
    self.held[name] = self.held[name] or { slot = #columns, type = held.type, declared_in = held.declared_in }
  end
  for i, range in ipairs(matching.ranges) do
    local low, high = stage:operand(range.low), stage:operand(range.high)
    bounds[i] = { type = low.type, low = low.slot, high = high.slot, below = range.below }
    -- To the index, a null bound is an open one.
    known[2 * i - 1], known[2 * i] = low.slot, high.slot
  end
  local keys = keys_of(stage, matching, "keys", known)
  local key = table.remove(keys, 1)
  for _, slot in ipairs(keys) do
    columns[#columns + 1] = { slot = slot, type = "bytes" }
  end
  if not (values or matching.mixed[1]) and stage.rows >= WORTH_THINNING * settings.chunk_rows then
    key = thin_out(stage, key)
  end
  local is_plain = matching.keys[1] and not (keys[1] or bounds[1] or stage.flow.bounded)
  self.is_arranged = is_plain and budget.would_page(math.max(stage.rows, stage.plan.most_rows))
  if self.is_arranged then
    local former = paging.arrange(stage, key)
    columns[#columns + 1] = values and former
  end
  self.index, self.width = match.index(stage.flow, key, columns, bounds)
  table.insert(stage.plan.resources, self.index)
  self:add_others(#keys)
  self.rows, self.most = self.index:size()
  return self
end

--- Indexes the rows by each of their last slots too.
---@param count integer
---@private
function Index:add_others(count)
  local others = { [0] = self.index }
  for i = 1, count do
    others[i] = match.index(self:unmet(), self.width - count + i, {})
  end
  for i = count, 1, -1 do
    local other <close> = others[i]
    others[i - 1]:add_other(other)
  end
end

--- Whether trying each of a row's matches is as good a way as any that SQLite has.
---@return boolean
function Index:is_apt()
  local matching, most = self.matching, MOST_TRIED
  for _, test in ipairs(matching.mixed) do
    most = (tests.comparison(test) or wildcards.are_in(test)) and most or FEW_ROWS
  end
  return (matching.keys[1] or matching.ranges[1] or matching.ways[1]) ~= nil or self.rows <= most
end

--- Whether trying all of a row's matches costs little more than stopping at the first that passes, as SQLite does.
---@return boolean
function Index:has_few_to_try()
  return not self.matching.mixed[1] or self.matching.ranges[1] ~= nil or self.most <= FEW_MATCHES
end

--- Where a value is in rows whose slots from `first` on are the index's.
---@param value lm.Typed
---@param first integer
---@return lm.PlanSlot
function Index:slot_of(value, first)
  local held = self.held[Stage.key(value)]
  return { slot = first + held.slot - 1, type = held.type, declared_in = held.declared_in }
end

--- Adds the index's slots, from each row's first match.
---@param stage lm.PlanStage
---@param matches integer
---@param values lm.Typed[] The stage gets to hold these.
---@param noting? boolean For `unmet`.
---@return integer first
---@return lm.Step
function Index:gather(stage, matches, values, noting)
  local step = stage.flow:own(joins.gather(self.index, matches, noting))
  local first = stage.flow:step(step, self.width)
  for _, value in ipairs(values) do
    stage.held[Stage.key(value)] = self:slot_of(value, first)
  end
  return first, step
end

--- Adds a slot with the sum over each row's matches of the first value that it holds, a decimal that is never null.
---@param stage lm.PlanStage
---@param matches integer
---@return integer slot
function Index:sum(stage, matches)
  stage.plan.may_fail = true
  return stage.flow:add(joins.sum(stage.flow:add(stage.flow:own(joins.lists(self.index, matches, 1)))))
end

--- The rows that a step of `gather` has not met by the time that they are read, or else all rows.
---@param gather? lm.Step
---@return lm.Flow
function Index:unmet(gather)
  local widest, done, batch = select(3, self.index:size()), 0, nil
  local rows = math.max(1, math.min(settings.chunk_rows, settings.chunk_bytes // math.max(1, widest)))
  local step = gather or joins.gather(self.index, 1, true)
  local flow = Flow.new("sql", {}, function()
    batch, done = joins.unmet(step, done, rows)
    return batch:size() > 0 and batch or batch:close()
  end)
  flow.width = self.width
  flow:own(step)
  return self.is_arranged and paging.restored(flow) or flow
end

--- A flow that only lists its steps, for a sieve to run.
---@param width integer
---@param chain lm.Step[]
---@return lm.Flow
local function listing(width, chain)
  local flow = Flow.of_rows("sql", {}, {})
  flow.width = width
  function flow.step(_, step, added)
    chain[#chain + 1] = step
    return Flow.step(flow, step, added)
  end
  function flow.pull()
    return Stage.need(nil)
  end
  return flow
end

--- Adds a slot with the matches that meet the unsettled conditions.
---@param stage lm.PlanStage
---@param matches integer
---@return integer slot
---@private
function Index:sift(stage, matches)
  local matching, slots, held, chain = self.matching, {}, {}, {}
  for i, value in ipairs(matching:operands "other") do
    local own = stage:operand(value)
    slots[i], held[Stage.key(value)] = own.slot, { slot = 1 + i, type = own.type, declared_in = own.declared_in }
  end
  local paired = Stage.new(stage.plan, listing(#slots + 2, chain))
  paired.held = held
  self:gather(paired, #slots + 2, matching:operands "own")
  tests.apply(paired, matching.unsettled)
  return stage.flow:add(stage.flow:own(joins.sieve(matches, slots, chain)))
end

---@class lm.PlanSearch
---@field each? fun(matches: integer): integer Has a row come once for each match. It is `refine` of lm.Sought.
---@field unsifted? boolean The caller will test the unsettled conditions.
---@field is_cut? boolean Only the first rows will be read.
---@field is_needed? boolean The caller drops the rows that match nothing.

--- Adds a slot of each row's matches. One that does not meet the matching's other conditions has none.
--- The caller gathers what it needs, and then calls `paging.restore`.
---@param stage lm.PlanStage
---@param search? lm.PlanSearch
---@return integer slot
---@return integer before How many slots the rows have ahead of any matches.
function Index:find(stage, search)
  local matching, each = self.matching, search and search.each
  local keys = keys_of(stage, matching, "sought", {})
  local sought = { key = table.remove(keys, 1), values = keys }
  for i, range in ipairs(matching.ranges) do
    sought.values[i] = stage:operand(range.value).slot
  end
  sought.sifts = matching.unsettled[1] ~= nil and not (search and search.unsifted)
  for _, value in ipairs(sought.sifts and matching:operands "other" or {}) do
    stage:operand(value)
  end
  if self.rows == 0 and search and search.is_needed then
    require("lm.query").cut(stage.flow, 0, 0)
  elseif self.is_arranged and budget.would_page(self.rows) and not (search and search.is_cut) then
    paging.arrange(stage, sought.key)
  end
  function sought.refine(matches)
    matches = sought.sifts and self:sift(stage, matches) or matches
    return each and each(matches) or matches
  end
  local before = stage.flow.width
  local matches = find(stage.flow, self.index, sought, each and "each" or "one")
  if each or matching.mixed[1] then
    stage.plan:watch(stage.flow)
  end
  return matches, before
end

--- Adds one slot that is computed from each row's matches. These do not stay, as paging would copy them with each row.
---@param stage lm.PlanStage
---@param read fun(matches: integer): integer Adds slots, none of which the stage holds, and gives the one to keep.
---@return integer slot
function Index:consult(stage, read)
  local matches, before = self:find(stage)
  local flow, slot = stage.flow, read(matches)
  if self.most <= 1 then
    return slot
  end
  flow:step(steps.select(all_of(Flow.slots_after(0, before), { slot })))
  flow.width = before + 1
  return flow.width
end

return Index
