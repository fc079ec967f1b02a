--- Keys for an order, and the dropping of rows that cannot be among its first.
local filters = require "lm.core.filter"
local keys = require "lm.core.key"

--- Past this many leaders, keeping them in order costs more than it spares.
local MOST_LEADERS = 1 << 14

---@alias lm.OrderPart lm.KeyPart|{ slot: integer, folding: lm.Folding, nulls_first: boolean? }

--- Adds a slot of keys. If few rows are wanted, it drops most others, but none that ties with those.
---@param flow lm.Flow
---@param order lm.OrderPart[]
---@param wanted? integer
---@param numbered? boolean No rows tie: an earlier one has the lower key.
---@return integer key
---@return lm.Step? screen
return function(flow, order, wanted, numbered)
  local screen, parts = wanted and wanted <= MOST_LEADERS and filters.screen(order[1], math.max(wanted, 1)) or nil, {}
  if screen then
    flow:step(flow:own(screen))
  end
  for _, part in ipairs(order) do
    if part.nulls_first then
      parts[#parts + 1] = { slot = flow:add(filters.absent(part.slot)), folding = "rising" }
    end
    parts[#parts + 1] = part
  end
  parts[#parts + 1] = numbered and { slot = flow:add(keys.number_rows(0)), folding = "rising" } or nil
  local key = flow:add(keys.step { parts = parts })
  if screen then
    flow:step(flow:own(filters.leaders(screen, key)))
  end
  return key, screen
end
