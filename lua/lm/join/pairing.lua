--- Holds a join's right side in an index, and streams its left side past that.
local Flow = require "lm.flow"
local filters = require "lm.core.filter"
local find = require "lm.join.find"
local joins = require "lm.core.join"
local match = require "lm.match"
local ranges = require "lm.join.ranges"
local refusals = require "lm.join.refusals"
local sides = require "lm.join.sides"

--- The index holds the right's mapped columns, its id if it has one, its key's parts, and the bounds.
---@class lm.Pairing
---@field plan lm.JoinPlan
---@field index lm.HashIndex
---@field width integer Of the index.
---@field held lm.Column[] The mapped columns, by their places in the index...
---@field id? integer ...the id...
---@field parts lm.Column[] ...and the key's parts.
---@field private read lm.ReadSide
---@field private rules { left: lm.KeyRule[], right: lm.KeyRule[] }
---@field private flows lm.Flow[] All that it has opened.
---@field private ready? { flow: lm.Flow, parts: lm.Column[] } The left side, opened to learn its key's types.
local Pairing = {}
Pairing.__index = Pairing

--- `local pairing <close> = Pairing.new(plan, read)`. Closing it closes its flows.
---@param plan lm.JoinPlan
---@param read lm.ReadSide
---@return lm.Pairing
function Pairing.new(plan, read)
  return setmetatable({ plan = plan, read = read, flows = {} }, Pairing)
end

function Pairing:close()
  for _, flow in ipairs(self.flows) do
    flow:close()
  end
  local _index <close> = self.index
end
Pairing.__close = Pairing.close

---@param side lm.JoinSide
---@param use "keys"|"rows"|"last"
---@return lm.Flow
---@return lm.Column[] parts
---@private
function Pairing:open(side, use)
  local ready = side.role == "left" and self.ready
  if ready then
    self.ready = nil
    return ready.flow, ready.parts
  end
  local flow = self.read(side, sides.selection(self.plan, side, use == "keys"), use == "last")
  table.insert(self.flows, flow)
  return flow, sides.prepare(self.plan, side, flow)
end

--- The left rows that take part, and what they look up.
---@param use "keys"|"rows"|"last"
---@return lm.Flow
---@return lm.Sought
---@return lm.Column[] parts
---@private
function Pairing:left(use)
  local plan = self.plan
  local flow, parts = self:open(plan.left, use)
  local key = sides.key(plan, flow, parts, self.rules.left)
  return flow, { key = key, values = ranges.values(flow, plan.ranges, plan.zone) }, parts
end

---@private
function Pairing:index_right()
  local plan, left_parts = self.plan, self.plan.left.key
  if not left_parts then
    local flow, parts = self:open(plan.left, "rows")
    self.ready, left_parts = { flow = flow, parts = parts }, parts
  end
  local flow, parts = self:open(plan.right, "last")
  self.rules = sides.rules(plan, left_parts, parts)
  local key, columns = sides.key(plan, flow, parts, self.rules.right), {}
  local function hold(column, name)
    columns[#columns + 1] = column
    return { name = name, type = column.type, slot = #columns, blank = column.blank }
  end
  self.held, self.parts = {}, {}
  for i, one in ipairs(plan.right.mapped) do
    local column = flow:column(one.column.name)
    if plan.kind.reads == "all" and (column.type == "conflicts" or column.type:find "%]$") then
      column = { name = one.name, type = "text", slot = flow:add(require("lm.core.step").cast(column.slot, "text")) }
    end
    self.held[i] = hold(column, one.name)
  end
  self.id = flow.hidden.id and hold({ type = "bytes", slot = flow.hidden.id }).slot
  for i, part in ipairs(parts) do
    self.parts[i] = hold(part, part.name)
  end
  self.index, self.width = match.index(flow, key, columns, ranges.bounds(flow, plan.ranges), plan.kind.reads == "one")
end

--- Adds the numbers from `first` to `last` to a list.
---@param first integer
---@param last integer
---@param list integer[]
---@return integer[] list
local function span(first, last, list)
  for number = first, last do
    list[#list + 1] = number
  end
  return list
end

--- Reads the right side, and refuses what the plan does not allow of the rows.
function Pairing:prepare()
  self:index_right()
  local plan, telling = self.plan, Flow.slots(self.parts)
  if plan.left.declared.unique then
    local flow, sought, parts = self:left "keys"
    local index <close>, width = match.index(flow, sought.key, parts)
    refusals.repeated(plan, plan.left, index, span(1, width, {}))
  end
  if plan.right.declared.unique then
    refusals.repeated(plan, plan.right, self.index, telling)
  end
  local most, rows = select(2, self.index:size()), not plan.in_parts and plan.left.table.rows or math.huge
  if plan.kind.reads ~= "each" or most < 2 then
    return
  end
  plan.growth.repeats = true
  -- A rough bound will do while it leaves room for later updates.
  if 2.0 * rows * most <= plan.declaration.max_rows then
    plan.growth.rows = rows * most
  else
    local flow, sought = self:left "keys"
    refusals.growth(plan, flow, sought, self.index, span(self.width - 2 * #plan.ranges + 1, self.width, telling))
  end
end

--- The left rows with their matches.
---@class lm.Matched
---@field flow lm.Flow
---@field matches integer The slot.
---@field parts lm.Column[] Of the key.
---@field counts lm.JoinStats Whole once the flow is closed.

---@param kind lm.JoinKind
---@param last? boolean Whether the left side will not be read again.
---@return lm.Matched
function Pairing:matched(kind, last)
  local flow, sought, parts = self:left(last and "last" or "rows")
  local matches, counts = find(flow, self.index, sought, kind.reads)
  ---@cast counts lm.JoinStats
  counts.right_only, counts.skipped, counts.rejected = 0, 0, 0
  if kind.only then
    flow:step(filters.new { { slot = matches, operator = kind.only == "matched" and "!=" or "=", type = "text" } })
  end
  return { flow = flow, matches = matches, parts = parts, counts = counts }
end

--- Brings the index's columns into the matched rows.
---@param matched lm.Matched
---@return integer before The slot before the first of them.
---@return lm.Step step
function Pairing:gather(matched)
  local flow, kind = matched.flow, self.plan.kind
  local listed = kind.reads == "all"
  local step = listed and joins.lists(self.index, matched.matches, #self.held)
    or joins.gather(self.index, matched.matches, kind.right_only)
  return flow:step(flow:own(step), listed and #self.held or self.width) - 1, step
end

return Pairing
