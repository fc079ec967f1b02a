---@meta lm.core.step

--- One operation on a batch, in C.
---@class lm.Step
local Step = {}

--- What it has counted so far.
---@return integer ...
function Step:counts() end

function Step:close() end

---@class lm.Pipe
local Pipe = {}

---@return boolean
function Pipe:has_room() end

--- Takes over the batch; the caller's handle is closed.
---@param batch lm.Batch
function Pipe:push(batch) end

---@return lm.Batch?
function Pipe:pop() end

function Pipe:close() end

local steps = {}

--- Leaves only these slots, in this order.
---@param slots integer[]
---@return lm.Step
function steps.select(slots) end

--- Adds a column with one value in every row.
---@param type lm.Type
---@param value any
---@param zone? string
---@return lm.Step step Nil when the value does not fit the type.
---@return string? reason
function steps.constant(type, value, zone) end

--- Adds a column converted to another type.
---@param slot integer
---@param type lm.Type
---@param zone? string
---@return lm.Step
function steps.cast(slot, type, zone) end

--- Signs new faults and removes bad rows; with `drop`, those of bad cells too. Counts the rows removed.
---@param tag integer
---@param drop boolean
---@return lm.Step
function steps.settle(tag, drop) end

--- Adds a column that holds the bytes of others, none of a fixed type. Null if all are.
---@param slots integer[]
---@param type lm.Type
---@param separator string
---@return lm.Step
function steps.concat(slots, type, separator) end

--- Counts rows.
---@return lm.Step
function steps.count() end

--- Sets a batch's bytes to the chunk of all its slots.
---@param outlined? boolean The chunk's outline follows it, as `add_chunk` takes them.
---@return lm.Step
function steps.encode(outlined) end

--- Leaves a batch its bytes and its size, for a sink that takes no more.
---@return lm.Step
function steps.shed() end

--- Fills a batch from the chunk in its bytes.
---@param columns? integer[] Default: all.
---@param names? boolean Adds a column with the id under which each row's chunk is listed. Only for a bundle.
---@return lm.Step
function steps.decode(columns, names) end

---@param chain lm.Step[]
---@param narrow? boolean One batch at a time.
---@return lm.Pipe
function steps.pipe(chain, narrow) end

--- How many threads work at once. 0 sets one for each core.
---@param count? integer
---@return integer
function steps.threads(count) end

return steps
