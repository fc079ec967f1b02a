--- Sorts rows of which only the first may be wanted. If those are few, most others are dropped as they come.
local leaders = require "lm.leaders"
local sort = require "lm.sort"

--- Reads `flow` now. Ties stay as they were, and the caller must still cut the result.
---@param flow lm.Flow
---@param order lm.OrderPart[]
---@param wanted? integer How many rows. Default: all.
---@param hidden? table<string, lm.Type> The hidden slots to keep.
---@return lm.Flow
return function(flow, order, wanted, hidden)
  return sort.by_key(flow, (leaders(flow, order, wanted, true)), hidden)
end
