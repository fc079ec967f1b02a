---@meta lm.core.derive

---@alias lm.Aggregation "sum"|"count"|"min"|"max"|"list"

--- `sum` takes decimals, and `count` adds up bigints. `list` needs rows in key order.
---@class lm.Aggregate
---@field slot integer
---@field aggregation lm.Aggregation
---@field label string What messages call it.

local derive = {}

--- Leaves one row for each key in a batch: the key, then the aggregates. With a limit other than 0, it
--- holds that many groups back across batches, and leaves batches with neither rows nor slots.
---@param key integer
---@param aggregates lm.Aggregate[]
---@param limit integer
---@return lm.Step
function derive.group(key, aggregates, limit) end

--- Some of the groups that a step still holds, once all batches have passed it.
---@param group lm.Step
---@return lm.Batch?
function derive.rest(group) end

--- Adds a column from the earlier rows of each partition. Run it on the batches in order.
---@param relation "rank"|"previous"|"running"
---@param partition integer
---@param slot integer For a rank, keys that are equal where rows tie.
---@param label string
---@return lm.Step
function derive.relative(relation, partition, slot, label) end

--- Adds a column that is 1 where the slot is not null; with `truth`, where its boolean is true.
---@param slot integer
---@param truth? boolean
---@return lm.Step
function derive.ones(slot, truth) end

--- Adds a column with a list's items as one text.
---@param slot integer
---@param separator string
---@return lm.Step
function derive.join(slot, separator) end

--- Adds a column of quotients.
---@param sum integer
---@param count integer
---@param label string
---@return lm.Step
function derive.average(sum, count, label) end

--- Fails where two slots hold different text.
---@param first integer
---@param second integer
---@param label string
---@return lm.Step
function derive.one_spelling(first, second, label) end

return derive
