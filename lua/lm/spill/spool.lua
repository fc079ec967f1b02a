--- A queue of batches that keeps the first few in memory and the rest in a nameless temporary file.
--- All are put before any is taken.
local steps = require "lm.core.step"

local IN_MEMORY = 16

---@class lm.Spool
---@field private held lm.Batch[]
---@field private file? lm.SpillFile
---@field private encoding? lm.Pipe Has the batches on their way to the file.
---@field private ends integer[] Of the chunks in the file; the first starts at 0.
---@field private taken integer How many of those were read.
---@field private in_memory integer
local Spool = {}
Spool.__index = Spool

---@param in_memory? integer How many batches it may keep as they are.
---@return lm.Spool
function Spool.new(in_memory)
  return setmetatable({ held = {}, ends = {}, taken = 0, in_memory = in_memory or IN_MEMORY }, Spool)
end

--- Writes the batch that has been longest on its way, if any is.
---@return boolean
---@private
function Spool:write_one()
  local batch <close> = self.encoding:pop()
  self.ends[#self.ends + 1] = batch and select(2, self.file:put(batch))
  return batch ~= nil
end

--- Takes over the batch, whose faults must have been taken.
---@param batch lm.Batch
function Spool:put(batch)
  if #self.held < self.in_memory then
    self.held[#self.held + 1] = batch
    return
  end
  self.file = self.file or require("lm.core.spill").open()
  self.encoding = self.encoding or steps.pipe { steps.encode(), steps.shed() }
  if not self.encoding:has_room() then
    self:write_one()
  end
  self.encoding:push(batch)
end

---@return lm.Batch?
function Spool:take()
  if #self.held > 0 or not self.encoding then
    return table.remove(self.held, 1)
  end
  if self.taken == #self.ends and not self:write_one() then
    return nil
  end
  self.taken = self.taken + 1
  return self.file:get(self.ends[self.taken - 1] or 0, self.ends[self.taken]):run(steps.decode())
end

function Spool:close()
  for _, batch in ipairs(self.held) do
    batch:close()
  end
  self.encoding = self.encoding and self.encoding:close()
  self.held, self.file, self.ends, self.taken = {}, self.file and self.file:close(), {}, 0
end

return Spool
