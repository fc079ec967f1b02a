--- Encoded batches in a temporary file, which can be read as often as needed.
local Flow = require "lm.flow"
local spill = require "lm.core.spill"
local steps = require "lm.core.step"

---@class lm.Held
---@field private file lm.SpillFile
---@field private ends integer[]
local Held = {}
Held.__index = Held

---@return lm.Held
function Held.new()
  return setmetatable({ file = spill.open(), ends = {} }, Held)
end

---@param batch lm.Batch Its bytes are kept.
function Held:put(batch)
  self.ends[#self.ends + 1] = select(2, self.file:put(batch))
end

--- The flow has the batches' slots, and no names for them.
---@return lm.Flow
function Held:read()
  local at = 0
  local flow = Flow.new("", {}, function()
    at = at + 1
    return self.ends[at] and self.file:get(self.ends[at - 1] or 0, self.ends[at])
  end)
  flow:step(steps.decode())
  return flow
end

return Held
