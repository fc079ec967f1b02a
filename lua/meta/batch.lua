---@meta lm.core.batch

--- About a thousand rows, in columns numbered by slot.
---@class lm.Batch
local Batch = {}

---@class lm.Fault
---@field reason string
---@field tag integer From the `settle` step that signed it.
---@field slot? integer Of the bad cell; absent for a bad row.
---@field cells table<integer?, string> The row as it was, printed, by slot.

---@return integer rows
---@return integer slots
function Batch:size() end

---@param slot integer
---@return lm.Type
---@return boolean filled Whether any cell is not null.
function Batch:type(slot) end

---@param slot integer
---@param row integer
---@return any
function Batch:get(slot, row) end

---@param slot integer
---@return any[] values With holes for nulls.
function Batch:values(slot) end

---@param slot integer
---@return string[] values With holes for nulls.
function Batch:printed(slot) end

---@param columns lm.Column[]
---@return table[] rows Keyed by column name.
function Batch:records(columns) end

--- The same rows, each made when it is asked for. It ends if the batch is closed.
---@param columns lm.Column[]
---@return fun(): table?
function Batch:each_record(columns) end

--- Adds a column. A value that does not fit becomes a null and a fault.
---@param values any[]
---@param type? lm.Type Default: the narrowest that holds them all.
---@param zone? string
---@return lm.Batch self
function Batch:add(values, type, zone) end

--- Keeps the given rows in the given order. They may repeat.
---@param rows integer[]
function Batch:take(rows) end

--- Keeps at most `count` rows from `first` on.
---@param first integer
---@param count integer
function Batch:slice(first, count) end

--- Another batch over the same cells.
---@return lm.Batch
function Batch:copy() end

---@param row integer
---@param slot? integer
---@param reason string Ends a sentence that starts with the value, or with "the row".
function Batch:fault(row, slot, reason) end

--- Removes and returns the settled faults, or with `all` every one.
---@param all? boolean
---@return lm.Fault[]?
function Batch:take_faults(all) end

--- What an encoding step wrote.
---@return string
function Batch:bytes() end

--- Runs a step now, on this thread.
---@param step lm.Step
---@return lm.Batch self
function Batch:run(step) end

---@return nil
function Batch:close() end

local batches = {}

---@param rows integer
---@return lm.Batch
function batches.new(rows) end

--- A batch for a decoding step to fill.
---@param bytes string
---@return lm.Batch
function batches.of_bytes(bytes) end

return batches
