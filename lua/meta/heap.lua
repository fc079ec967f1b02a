---@meta lm.core.heap

--- Rows held in memory, each with a key.
---@class lm.Heap
local Heap = {}

--- Prepares batches for `add`.
---@param source integer
---@param key integer
---@param slots integer[] One for each column that the source fills.
---@return lm.Step
function Heap:pack(source, key, slots) end

---@param batch lm.Batch
function Heap:add(batch) end

---@return integer rows
---@return integer bytes
function Heap:size() end

--- A step that, first in a pipe, fills that many empty batches with the rows in key order:
--- the key, the source's number, then the columns. Rows with one key share a batch.
---@param rows integer
---@param bytes integer
---@return lm.Step
---@return integer batches
function Heap:sort(rows, bytes) end

function Heap:close() end

local heaps = {}

---@param types lm.Type[]
---@param sources integer[][] The columns that each source fills.
---@return lm.Heap
function heaps.new(types, sources) end

return heaps
