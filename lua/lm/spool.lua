--- A queue of batches that keeps the first few in memory and the rest in a nameless temporary file.
--- All are put before any is taken.
local batches = require "lm.core.batch"
local errors = require "lm.errors"
local steps = require "lm.core.step"

local IN_MEMORY = 16

---@class lm.Spool
---@field private held lm.Batch[]
---@field private file? file*
---@field private sizes integer[] Of the chunks in the file.
---@field private taken integer How many of those were read.
local Spool = {}
Spool.__index = Spool

---@generic T
---@param result T?
---@param message? string
---@return T
local function check(result, message)
  if not result then
    errors.raise(500, "cannot use a temporary file: %s", message)
  end
  return result
end

---@return lm.Spool
function Spool.new()
  return setmetatable({ held = {}, sizes = {}, taken = 0 }, Spool)
end

--- Takes over the batch, whose faults must have been taken.
---@param batch lm.Batch
function Spool:put(batch)
  if #self.held < IN_MEMORY then
    self.held[#self.held + 1] = batch
    return
  end
  self.file = self.file or check(io.tmpfile())
  local chunk = batch:run(steps.encode()):bytes()
  batch:close()
  check(self.file:write(chunk))
  self.sizes[#self.sizes + 1] = #chunk
end

---@return lm.Batch?
function Spool:take()
  if #self.held > 0 or self.taken == #self.sizes then
    return table.remove(self.held, 1)
  elseif self.taken == 0 then
    check(self.file:seek "set")
  end
  self.taken = self.taken + 1
  return batches.of_bytes(check(self.file:read(self.sizes[self.taken]))):run(steps.decode())
end

function Spool:close()
  for _, batch in ipairs(self.held) do
    batch:close()
  end
  if self.file then
    self.file:close()
  end
  self.held, self.file, self.sizes, self.taken = {}, nil, {}, 0
end

return Spool
