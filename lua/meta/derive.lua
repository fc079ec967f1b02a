---@meta lm.core.derive

---@alias lm.Aggregation "sum"|"count"|"min"|"max"|"any"|"list"|"join"

--- `sum` takes decimals, and `count` adds up bigints. `list` needs rows in key order. `join` strings
--- bytes together, and takes no limit.
---@class lm.Aggregate
---@field slot integer
---@field aggregation lm.Aggregation
---@field label string What messages call it.

local derive = {}

---@alias lm.TypedSlot { slot: integer, type: lm.Type }

--- Leaves one row for each mix of the values of `by` in a batch: those, then the aggregates. With a limit other
--- than 0, it holds that many groups back across batches, and leaves batches with neither rows nor slots.
---@param by lm.TypedSlot[]
---@param aggregates lm.Aggregate[]
---@param limit? integer Nil if each group's rows lie together.
---@return lm.Step
function derive.group(by, aggregates, limit) end

--- Some of the groups that a step still holds, once all batches have passed it.
---@param group lm.Step
---@return lm.Batch?
function derive.rest(group) end

--- Adds a column that tells where partitions and peers start. Run it on the batches in order.
---@param slots integer[]
---@param partitioning integer So many of the first tell partitions apart, and the rest peers.
---@return lm.Step
function derive.starts(slots, partitioning) end

---@alias lm.Ranking "row_number"|"rank"|"dense_rank"

--- Adds a column that counts from 1 in each partition. Run it on the batches in order.
---@param starts integer
---@param ranking lm.Ranking
---@return lm.Step
function derive.ranks(starts, ranking) end

---@alias lm.FrameSummary "sum"|"count"|"min"|"max"|"first"|"last"

--- Some rows of each row's partition.
---@class lm.FrameBounds
---@field from? integer How many rows after it they start, if `to` is a number. Default: where the partition does.
---@field to integer|"peers"|"partition" How many rows after it they end, or with the last of what.

---@class lm.Frame: lm.FrameBounds
---@field summary lm.FrameSummary
---@field starts integer
---@field slot integer
---@field label string
---@field skipped? integer For "first": so many rows of the frame are passed over.

--- Takes note of batches, for `give_frames`. Run it on them in order.
---@param frame lm.Frame
---@return lm.Step
function derive.frame(frame) end

--- Adds the column of summaries to the oldest batch that lacks it, unless their frames have not all ended.
---@param frame lm.Step
---@param batch lm.Batch
---@return boolean added
function derive.give_frames(frame, batch) end

--- Ends all frames, once all batches have been noted.
---@param frame lm.Step
function derive.finish_frames(frame) end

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
