---@meta lm.core.change

--- Batches here have ids in their first slot. A patch has one more slot, true where a row is gone.
local change = {}

--- One batch that owns a copy of the rows of all.
---@param batches lm.Batch[]
---@return lm.Batch
function change.collect(batches) end

--- Orders a batch by id.
---@param batch lm.Batch
---@return lm.Batch batch
function change.order(batch) end

--- Changes ordered rows, or an earlier patch, as `patch` says.
---@param batch lm.Batch
---@param patch lm.Batch
---@return lm.Batch batch
function change.patch(batch, patch) end

--- The patch that turns one ordered batch into another.
---@param from lm.Batch
---@param to lm.Batch
---@return lm.Batch
function change.difference(from, to) end

--- Decodes only the rows that have these ids, or whose ids start with these.
---@param columns integer[]
---@param ids string[]
---@param prefixes? boolean
---@return lm.Step
---@return string[] ids In order, each once.
function change.decode_among(columns, ids, prefixes) end

--- After a sorter, keeps the first row of each key; or, given a slot, the last row, adding a slot
--- with what the first had there.
---@param inherited? integer
---@return lm.Step
function change.one_a_key(inherited) end

--- After a sorter, keeps the rows whose key is null or repeated.
---@return lm.Step
function change.repeats() end

--- After a sorter of two sources, drops the rows that both have.
---@param compared integer How many slots, after the key and the source, must be equal.
---@return lm.Step
function change.cancel(compared) end

--- Adds a hash of each row's cells in these slots.
---@param slots integer[]
---@return lm.Step
function change.hash(slots) end

--- Leaves a row for each pair of an old and a new row, with the slots of core/change/describe.h.
---@param key integer
---@param state integer
---@param slots integer[]
---@param names string[] Of those slots.
---@param identity integer[] The slots by which a row is known.
---@param conflicts? integer
---@return lm.Step
function change.describe(key, state, slots, names, identity, conflicts) end

return change
