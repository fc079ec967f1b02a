---@meta lm.core.index

--- A heap's rows, numbered from 1, to be looked up by key and perhaps by range.
---@class lm.HashIndex
local HashIndex = {}

---@return integer rows
---@return integer most No search finds more rows than this.
---@return integer widest The bytes of the largest row.
function HashIndex:size() end

--- The keys that at least so many rows have, in the order in which they first appear.
---@param least integer
---@return integer[] rows The first of each.
---@return integer[] sizes
function HashIndex:groups(least) end

---@param numbers integer[]
---@return lm.Batch
function HashIndex:rows(numbers) end

--- Has every search also try an index of the same rows by other keys, and that one's other. None has ranges.
---@param other lm.HashIndex
function HashIndex:add_other(other) end

--- Adds a slot of each row's matches, null for none. After the row with which there are `budget`
--- matches, it hides the rest of the batch. Counts the rows that match, and those that do not.
---@param key integer
---@param values integer[] A slot for each range, or of the keys for each other index.
---@param budget? integer
---@return lm.Step
function HashIndex:find(key, values, budget) end

function HashIndex:close() end

local indexes = {}

---@param heap lm.Heap
---@param bounds { low: integer, high: integer, below: boolean? }[] Its columns, for each range.
---@param first? boolean Among ranges, only the first match is wanted.
---@return lm.HashIndex
function indexes.new(heap, bounds, first) end

--- Adds a slot of numbers that order keys as their entries lie in any index.
---@param key integer
---@return lm.Step
function indexes.addresses(key) end

--- A function that makes a row of its arguments, runs both steps on it, and returns the matching
--- rows; or nil, the position of a bad argument, and what is wrong with it.
---@param fold lm.Step
---@param find lm.Step
---@param types lm.Type[] What the arguments are converted to.
---@param zone? string
---@param names string[] Of the index's first columns, which the rows get.
---@return fun(...: any): table[]?, integer, string
function indexes.getter(fold, find, types, zone, names) end

return indexes
