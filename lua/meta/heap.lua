---@meta lm.core.heap

--- Rows held in memory, each with a key.
---@class lm.Heap
local Heap = {}

--- Prepares batches for `adopt`.
---@param source integer
---@param key integer
---@param slots integer[] One for each column that the source fills.
---@return lm.Step
function Heap:pack(source, key, slots) end

---@param batch lm.Batch
function Heap:adopt(batch) end

--- Copies the block in a batch's bytes; of one in key order, perhaps only some keys.
---@param batch lm.Batch
---@param low? string The least key to keep.
---@param high? string The least not to.
function Heap:add(batch, low, high) end

---@return integer rows
---@return integer memory What it takes, in bytes, with what sorting or indexing it will.
---@return integer all The same for all heaps together.
function Heap:size() end

--- An empty heap for the same rows.
---@return lm.Heap
function Heap:like() end

---@class lm.Sorter
local Sorter = {}

--- A batch that stands for the next range of keys. Rows with one key share a range.
---@return lm.Batch?
function Sorter:next() end

---@return nil
function Sorter:close() end

---@param rows integer About how many a range has...
---@param bytes integer ...unless they would take more than this.
---@return lm.Sorter
function Heap:sort(rows, bytes) end

function Heap:close() end

local heaps = {}

---@param types lm.Type[]
---@param sources integer[][] The columns that each source fills.
---@param echo? integer A column of text that all fill, and whose cells often are the end of their keys.
---@return lm.Heap
function heaps.new(types, sources, echo) end

--- Fills a sorter's batch with its rows in key order: the key, the source's number, the columns.
---@return lm.Step
function heaps.sorted_rows() end

--- Sets the bytes of a sorter's batch to the block of its rows in key order. The first row stays.
---@return lm.Step
function heaps.sorted_block() end

--- Whether one key comes before another. Lua's `<` would follow the locale.
---@param a string
---@param b string
---@return boolean
function heaps.precedes(a, b) end

return heaps
