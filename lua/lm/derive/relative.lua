--- Adds values that depend on where sorted rows stand in their partitions, and on the rows around them.
local Spool = require "lm.spill.spool"
local core = require "lm.core.derive"

local relative = {}

---@param flow lm.Flow
---@param step lm.Step It must be given the batches in order.
---@return integer slot
local function add_in_order(flow, step)
  flow:own(step)
  return flow:each(function(batch)
    batch:run(step)
  end, 1)
end

--- Adds the slot from which the others know where partitions and peers start.
---@param flow lm.Flow
---@param partition integer[] The slots that rows of a partition share...
---@param order integer[] ...and those that peers do too.
---@return integer starts
function relative.starts(flow, partition, order)
  local slots = table.move(order, 1, #order, #partition + 1, { table.unpack(partition) })
  return add_in_order(flow, core.starts(slots, #partition))
end

---@param flow lm.Flow
---@param starts integer
---@param ranking lm.Ranking
---@return integer slot
function relative.rank(flow, starts, ranking)
  return add_in_order(flow, core.ranks(starts, ranking))
end

--- Adds a summary of each row's frame. Batches wait for the ends of their frames, in a file if they are many.
---@param flow lm.Flow
---@param frame lm.Frame
---@return integer slot
function relative.summary(flow, frame)
  local step, pull = flow:own(core.frame(frame)), flow:pull()
  local older, newer = flow:own(Spool.new()), flow:own(Spool.new())
  local oldest, has_ended ---@type lm.Batch?, boolean
  local function is_ready()
    oldest = oldest or older:take()
    if not oldest then
      older:close()
      older, newer = newer, older
      oldest = older:take()
    end
    return oldest and core.give_frames(step, oldest)
  end
  flow:continue(function()
    oldest = nil
    while not (is_ready() or has_ended) do
      local batch = pull()
      if batch then
        newer:put(batch:run(step))
      else
        has_ended = true
        core.finish_frames(step)
      end
    end
    return oldest
  end)
  flow.width = flow.width + 1
  return flow.width
end

return relative
