--- Matches two flows whose looked-up side does not fit in memory. Both are sorted by key, which may
--- spill; the work is done on one range of keys at a time; and its results are sorted back by id.
local Flow = require "lm.flow"
local budget = require "lm.spill.budget"
local filters = require "lm.core.filter"
local keys = require "lm.core.key"
local settings = require "lm.settings"
local sort = require "lm.sort"
local steps = require "lm.core.step"

local parts = {}

--- Gives, as often as it is called, one side's rows in the range at hand, with the slots that the side had.
---@alias lm.OpenPart fun(): lm.Flow

local after = Flow.slots_after

--- Makes `flow` look like `model`, from the slots that follow `before`.
---@param flow lm.Flow
---@param model lm.Flow
---@param before integer
---@param width integer
---@return lm.Flow flow
local function shaped(flow, model, before, width)
  flow:step(steps.select(after(before, width)))
  flow.columns, flow.hidden, flow.width, flow.zone = {}, {}, width, model.zone
  for i, column in ipairs(model.columns) do
    flow.columns[i] = { name = column.name, type = column.type, slot = column.slot, blank = column.blank }
  end
  for role, slot in pairs(model.hidden) do
    flow.hidden[role] = slot
  end
  return flow
end

--- Sorts the sides together. A row whose key is null stands by itself.
---@param sides { flow: lm.Flow, key: integer }[]
---@return lm.Flow
---@return (fun(held: lm.Batch[]): lm.Flow)[] openers For each side, what gives its rows among some batches.
local function sorted_together(sides)
  local types, sources, openers = {}, {}, {}
  for number, side in ipairs(sides) do
    local flow, width, before = side.flow, side.flow.width, #types
    table.move(flow:types(), 1, width, before + 1, types)
    local key = keys.step { parts = { { slot = side.key, folding = "number" } }, id = flow.hidden.id, source = number }
    sources[number] = { flow = flow, key = flow:add(key), slots = after(0, width), columns = after(before, width) }
    openers[number] = function(held)
      local at = 0
      local part = Flow.new(flow.name, {}, function()
        at = at + 1
        return held[at] and held[at]:copy()
      end)
      part:step(filters.new { { slot = 2, operator = "=", type = "bigint", value = number } })
      return shaped(part, flow, 2 + before, width)
    end
  end
  return sort.merge(sides[1].flow.name, types, sources), openers
end

--- Calls `work` for each range of keys, with what opens each side's rows in it. Each flow that it
--- returns must have the same slots, and a hidden `id`. It reads both sides now.
---@param left { flow: lm.Flow, key: integer } With a hidden `id`, as has `right`.
---@param right { flow: lm.Flow, key: integer }
---@param work fun(left: lm.OpenPart, right: lm.OpenPart): lm.Flow
---@return lm.Flow All the rows of those flows, in the order of their ids.
function parts.match(left, right, work)
  local sorted <close>, openers = sorted_together { left, right }
  local pull, most = sorted:pull(), math.max(1, math.min(64, budget.for_rows() // (16 * settings.chunk_bytes)))
  local function next_part(even_if_empty)
    local held = {}
    for _ = 1, most do
      held[#held + 1] = pull()
    end
    local part = (held[1] or even_if_empty)
      and work(function()
        return openers[1](held)
      end, function()
        return openers[2](held)
      end)
    for _, batch in ipairs(held) do
      part:own(batch)
    end
    return part or nil
  end

  local first = next_part(true)
  local part, pull_part = first, first:pull()
  local results <close> = Flow.new(first.name, {}, function()
    local batch = pull_part()
    while not batch and part do
      part = part:close() or next_part()
      pull_part = part and part:pull() or pull_part
      batch = part and pull_part()
    end
    return batch
  end)
  local width = first.width
  results.width = width
  local source = { flow = results, key = first.hidden.id, slots = after(0, width), columns = after(0, width) }
  return shaped(sort.merge(first.name, results:types(), { source }), first, 2, width)
end

return parts
