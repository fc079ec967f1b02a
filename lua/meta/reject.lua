---@meta lm.core.reject

local reject = {}

--- Removes a batch's faults, and returns them as a batch with the columns of `lm.store.rejects`. It does
--- neither unless every fault is settled, has its row as read, and gets an action from `label`.
---@param batch lm.Batch
---@param label fun(tag: integer, slot: integer?): string?, string? Gives an action and a column's name.
---@param raw integer
---@param line integer
---@param file? integer
---@return lm.Batch?
function reject.take(batch, label, raw, line, file) end

--- How many rows from `first` on it takes to pass that many bytes, or all that are left.
---@param rejects lm.Batch
---@param first integer
---@param bytes integer
---@return integer
function reject.fitting(rejects, first, bytes) end

return reject
