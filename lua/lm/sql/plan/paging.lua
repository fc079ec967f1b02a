--- An index that exceeds the memory budget is paged, and each search in it would wait for its page. So its own rows,
--- and those that seek them, are put in the order of their keys' places in it, and afterwards back as they were.
local Flow = require "lm.flow"
local indexes = require "lm.core.index"
local keys = require "lm.core.key"
local leaders = require "lm.leaders"
local sort = require "lm.sort"

local paging = {}

--- Where a row stood. A stage holds it for as long as its rows are arranged.
---@type lm.Typed
paging.FORMER = { sql = "former place", type = "bytes" }

---@param flow lm.Flow
---@param slot integer
---@param width integer How many slots stay.
local function sort_by(flow, slot, width)
  sort.in_place(flow, (leaders(flow, { { slot = slot, folding = "rising" } }, nil, true)), width)
end

--- Reads the rows now, and goes on with them in the order of an index. Those of one key stay in theirs.
---@param stage lm.PlanStage
---@param key integer
---@return lm.PlanSlot former
function paging.arrange(stage, key)
  local flow, name = stage.flow, paging.FORMER.sql
  stage.held[name] = stage.held[name] or { slot = flow:add(keys.number_rows(0)), type = "bytes" }
  local width = flow.width
  sort_by(flow, flow:add(indexes.addresses(key)), width)
  return stage.held[name]
end

--- Puts the rows back in their order, if they were arranged.
---@param stage lm.PlanStage
function paging.restore(stage)
  local former = stage.held[paging.FORMER.sql]
  if former then
    stage.held[paging.FORMER.sql] = nil
    sort_by(stage.flow, former.slot, stage.flow.width)
  end
end

--- The rows of an index that were arranged, in the order that their last slot tells. None is read until one is wanted.
---@param rows lm.Flow
---@return lm.Flow
function paging.restored(rows)
  local flow = Flow.chain(rows.name, {}, { rows }, function()
    sort.in_place(rows, rows.width, rows.width)
    return rows
  end)
  flow.width = flow:own(rows).width
  return flow
end

return paging
