--- Sorts rows of which only the first may be wanted. If those are few, most others are dropped as they come.
local filters = require "lm.core.filter"
local keys = require "lm.core.key"
local sort = require "lm.sort"

--- Past this many leaders, keeping them in order costs more than it spares.
local MOST_LEADERS = 1 << 14

---@alias lm.OrderPart lm.KeyPart|{ slot: integer, folding: lm.Folding, nulls_first: boolean? }

--- Reads `flow` now. Ties stay as they were, and the caller must still cut the result.
---@param flow lm.Flow
---@param order lm.OrderPart[]
---@param wanted? integer How many rows. Default: all.
---@param hidden? table<string, lm.Type> The hidden slots to keep.
---@return lm.Flow
return function(flow, order, wanted, hidden)
  local screen, parts = wanted and wanted <= MOST_LEADERS and filters.screen(order[1], math.max(wanted, 1)), {}
  if screen then
    flow:step(flow:own(screen))
  end
  for _, part in ipairs(order) do
    if part.nulls_first then
      parts[#parts + 1] = { slot = flow:add(filters.absent(part.slot)), folding = "rising" }
    end
    parts[#parts + 1] = part
  end
  parts[#parts + 1] = { slot = flow:add(keys.number_rows(0)), folding = "rising" }
  local key = flow:add(keys.step { parts = parts })
  if screen then
    flow:step(flow:own(filters.leaders(screen, key)))
  end
  return sort.by_key(flow, key, hidden)
end
