---@meta lm.core.write

--- An open stream, or the draft of a file.
---@class lm.Output
local Output = {}

---@param bytes string|lm.Batch Of a batch, what an encoding step wrote.
---@param skip? integer How many bytes to leave out at the start.
---@return boolean wanted False once the reader of a pipe has left.
function Output:write(bytes, skip) end

--- Ends a draft and makes it durable.
---@return string? version What `write.version` will give once it is committed.
function Output:finish() end

--- Finishes a draft and puts it in its file's place.
function Output:commit() end

--- Discards a draft that was not committed. A stream's file stays open.
function Output:close() end

local write = {}

--- Sets a batch's bytes to CSV lines. Counts the cells that it guards against a spreadsheet.
---@param slots integer[]
---@param verbatim? boolean Guard none.
---@return lm.Step
function write.csv(slots, verbatim) end

--- Sets a batch's bytes to JSON values, with the given text around them.
---@param slots integer[]
---@param before string[] What goes before the value of each slot.
---@param after string What goes after each row.
---@return lm.Step
function write.json(slots, before, after) end

---@param text string
---@return string
function write.json_string(text) end

--- Text made harmless for a terminal, on one line.
---@param text string
---@param upper_case? boolean
---@return string shown
---@return integer width In columns.
function write.display(text, upper_case) end

--- Raises the widths of a table's columns to what a batch needs.
---@param widths integer[] One for each slot. A missing one is 0.
---@param batch lm.Batch
---@param slots integer[]
function write.widen(widths, batch, slots) end

--- Spells rows as aligned lines.
---@param slots integer[]
---@param widths integer[]
---@return lm.Step
function write.table(slots, widths) end

---@param file file*
---@param name string What messages call it.
---@return lm.Output
function write.stream(file, name) end

---@param path string Absolute.
---@param name string What messages call it.
---@return lm.Output
function write.draft(path, name) end

--- Differs once a file is written to or replaced. Nil if there is none.
---@param path string
---@return string?
function write.version(path) end

return write
