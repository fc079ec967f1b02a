---@meta lm.core.index

---@class lm.HashIndex
local HashIndex = {}

--- The rows that have a folded key.
---@param key string?
---@return lm.Batch
function HashIndex:matches(key) end

--- An entity's lookup. Adds the columns, the listing of an ambiguous key, and the match count.
---@param key integer
---@param source string
---@param names string[]
---@return lm.Step
function HashIndex:lookup(key, source, names) end

function HashIndex:close() end

local indexes = {}

---@param heap lm.Heap
---@return lm.HashIndex
function indexes.new(heap) end

return indexes
