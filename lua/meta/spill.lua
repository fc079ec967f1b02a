---@meta lm.core.spill

--- A temporary file with no name.
---@class lm.SpillFile
local SpillFile = {}

--- Appends a batch's bytes.
---@param batch lm.Batch
---@return integer start
---@return integer stop
function SpillFile:put(batch) end

--- A batch with those bytes.
---@param start integer
---@param stop integer
---@return lm.Batch
function SpillFile:get(start, stop) end

--- Gives back the room of bytes that will not be read again.
---@param start integer
---@param stop integer
function SpillFile:forget(start, stop) end

---@return nil
function SpillFile:close() end

local spill = {}

---@return lm.SpillFile
function spill.open() end

--- Past `share`, large pieces of memory are mapped from temporary files, so as to keep to `budget`.
---@param budget integer
---@param share integer
function spill.limit(budget, share) end

return spill
