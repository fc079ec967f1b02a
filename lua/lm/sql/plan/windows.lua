--- A plan's window functions. Those with the same PARTITION BY and ORDER BY share one sort.
local Inputs = require "lm.sql.plan.inputs"
local Stage = require "lm.sql.plan.stage"
local Tokens = require "lm.sql.tokens"
local core = require "lm.core.sql"
local derive = require "lm.core.derive"
local frames = require "lm.sql.plan.frames"
local functions = require "lm.sql.functions"
local order = require "lm.sql.plan.order"
local relative = require "lm.derive.relative"
local steps = require "lm.core.step"
local typed = require "lm.sql.typed"

local windows = {}

--- Rows in the order of a window.
---@class lm.PlanWindow
---@field stage lm.PlanStage
---@field starts integer
---@field rows? integer How many there are, if they are all one partition and have been counted.
local Window = {}
Window.__index = Window

local ONE = typed.constant(1)

--- The functions that ask which rows tie whatever their frame, and those that never do.
local RANKS = Tokens.set "rank dense_rank percent_rank cume_dist"
local BY_PLACE = Tokens.set "row_number ntile lag lead first_value"

---@param ranking lm.Ranking
---@return integer slot
function Window:rank(ranking)
  return relative.rank(self.stage.flow, self.starts, ranking)
end

---@param summary lm.FrameSummary
---@param value lm.Typed
---@param bounds lm.FrameBounds
---@param skipped? integer
---@return integer slot
function Window:summary(summary, value, bounds, skipped)
  local frame = { summary = summary, starts = self.starts, from = bounds.from, to = bounds.to, label = "sql" }
  frame.slot, frame.skipped = self.stage:operand(value).slot, skipped
  return relative.summary(self.stage.flow, frame)
end

--- Adds how many rows the partition has, up to its end or to the last of the peers.
---@param to "peers"|"partition"
---@return integer slot
function Window:count(to)
  local known = to == "partition" and self.rows
  return known and self.stage:operand(typed.constant(known)).slot or self:summary("count", ONE, { to = to })
end

--- Adds the quotient of two counts, each less some rows.
---@param part integer
---@param whole integer
---@param less integer
---@return integer slot
function Window:fraction(part, whole, less)
  return self.stage.flow:add(core.scalar("fraction", { part, whole, self.stage:operand(typed.constant(less)).slot }))
end

--- Each adds a slot.
---@type table<string, fun(window: lm.PlanWindow, call: lm.SqlCall, bounds: lm.FrameBounds): integer>
local FUNCTIONS = {}

function FUNCTIONS.rank(window, call)
  return window:rank(call.name --[[@as lm.Ranking]])
end
FUNCTIONS.row_number, FUNCTIONS.dense_rank = FUNCTIONS.rank, FUNCTIONS.rank

function FUNCTIONS.percent_rank(window)
  return window:fraction(window:rank "rank", window:count "partition", 1)
end

function FUNCTIONS.cume_dist(window)
  return window:fraction(window:count "peers", window:count "partition", 0)
end

function FUNCTIONS.ntile(window, call)
  local stage, tiles = window.stage, call.arguments[1]
  Stage.need(tiles.type == "bigint" and frames.distance(tiles.literal) > 0)
  local slots = { window:rank "row_number", window:count "partition", stage:operand(tiles).slot }
  return stage.flow:add(core.scalar("tile", slots))
end

function FUNCTIONS.lag(window, call)
  local stage, count, choices = window.stage, call.arguments[2] or ONE, { call.arguments[1], call.arguments[3] }
  local type = typed.unify(choices).type --[[@as lm.Type]]
  local rows = frames.distance(count.type == "bigint" and count.literal or nil)
  local bounds = call.name == "lag" and { to = -rows } or { from = rows, to = rows }
  local value, default = choices[1], choices[2] and choices[2].type ~= "null" and choices[2]
  Stage.need(value.type == type and (default or value).type == type)
  local slot = window:summary("last", value, bounds)
  if not default then
    return slot
  end
  local exists = window:summary("last", ONE, bounds)
  return stage.flow:add(core.choice(exists, slot, stage:operand(default).slot, type))
end
FUNCTIONS.lead = FUNCTIONS.lag

function FUNCTIONS.first_value(window, call, bounds)
  -- The partition's first row is in any frame that has this one, so no row need wait for later ones.
  local is_settled = type(bounds.to) == "string"
  return window:summary("first", call.arguments[1], is_settled and { to = 0 } or bounds)
end

function FUNCTIONS.nth_value(window, call, bounds)
  local place = call.arguments[2]
  Stage.need(place.type == "bigint" and frames.distance(place.literal) > 0)
  return window:summary("first", call.arguments[1], bounds, frames.distance(place.literal) - 1)
end

function FUNCTIONS.last_value(window, call, bounds)
  return window:summary("last", call.arguments[1], bounds)
end

function FUNCTIONS.sum(window, call, bounds)
  return window:summary(call.name --[[@as lm.FrameSummary]], Inputs.argument(call), bounds)
end
FUNCTIONS.count, FUNCTIONS.min, FUNCTIONS.max = FUNCTIONS.sum, FUNCTIONS.sum, FUNCTIONS.sum

function FUNCTIONS.avg(window, call, bounds)
  local value = Inputs.argument(call)
  local sum, count = window:summary("sum", value, bounds), window:summary("count", value, bounds)
  return window.stage.flow:add(derive.average(sum, count, "sql"))
end

--- Sorts the rows as a window has them.
---@param stage lm.PlanStage
---@param window lm.SqlWindow
---@param kept lm.Typed[]
---@param has_peers boolean It matters which rows tie.
---@param stored? lm.StoredTable The rows are in the order of this.
---@return lm.PlanWindow
local function sorted(stage, window, kept, has_peers, stored)
  local terms, rows = table.move(window.order, 1, #window.order, #window.partition + 1, {}), nil
  for i, value in ipairs(window.partition) do
    terms[i] = { value = value, direction = "LAST" }
  end
  if terms[1] and not (stored and order.is_stored(stage.plan, stored, terms)) then
    local counter = steps.count()
    stage.flow:step(counter)
    stage:sort(terms, kept)
    rows = not window.partition[1] and counter:counts() or nil
  end
  local partition, ordering = {}, {}
  for i, term in ipairs { table.unpack(terms, 1, has_peers and #terms or #window.partition) } do
    table.insert(
      i <= #window.partition and partition or ordering,
      stage:operand(stage:with_null_for_empty(term.value)).slot
    )
  end
  local starts = relative.starts(stage.flow, partition, ordering)
  return setmetatable({ stage = stage, starts = starts, rows = rows }, Window)
end

--- Appends an input to the list of that name, which is itself appended if it is new.
---@param lists table<string|integer, lm.PlanInput[]>
---@param name string
---@param input lm.PlanInput
local function file(lists, name, input)
  if not lists[name] then
    lists[name] = {}
    lists[#lists + 1] = lists[name]
  end
  table.insert(lists[name], input)
end

--- Gives up on windows that a plan cannot compute, before any row is read for them.
---@param inputs lm.PlanInput[]
---@return table<lm.PlanInput, lm.FrameBounds>
function windows.check(inputs)
  local bounds = {}
  for _, input in ipairs(inputs) do
    local call = input.window --[[@as lm.SqlCall]]
    Stage.need(FUNCTIONS[call.name] and input.type)
    bounds[input] = frames.bounds(call.window --[[@as lm.SqlWindow]])
  end
  return bounds
end

--- Has the stage hold some window functions.
---@param stage lm.PlanStage
---@param inputs lm.PlanInput[]
---@param bounds table<lm.PlanInput, lm.FrameBounds> From `windows.check`.
---@param kept lm.Typed[] All that will be computed from it.
---@param again fun(): lm.PlanStage Gives its rows once more.
---@param stored? lm.StoredTable Its rows are some of this table's, in the same order.
function windows.add(stage, inputs, bounds, kept, again, stored)
  local sorts, totals = {}, {}
  for _, input in ipairs(inputs) do
    local call = input.window --[[@as lm.SqlCall]]
    local window = call.window --[[@as lm.SqlWindow]]
    local is_total = functions.is_aggregate(call) and bounds[input].to == "partition" and not window.order[1]
    file(
      is_total and totals or sorts,
      typed.joined(window.partition) .. " ORDER BY " .. typed.joined(window.order),
      input
    )
  end
  -- SQLite sorts for the first window last, and rows that tie stay as the sort before has left them.
  for i = #sorts, 1, -1 do
    local has_peers = false
    for _, input in ipairs(sorts[i]) do
      local name = input.window.name
      has_peers = has_peers or RANKS[name] or bounds[input].to == "peers" and not BY_PLACE[name]
    end
    local window = sorted(stage, sorts[i][1].window.window, kept, has_peers, i == #sorts and stored or nil)
    for _, input in ipairs(sorts[i]) do
      local slot = FUNCTIONS[input.window.name](window, input.window, bounds[input])
      stage.held[input.sql] = { slot = slot, type = input.type }
    end
  end
  for _, list in ipairs(totals) do
    require "lm.sql.plan.totals"(stage, list, again)
  end
end

return windows
