---@meta lm.core.rows

local rows = {}

--- The next rows of an iterator, as a loose batch. A value that fits no cell is a fault.
---@param next fun(): integer?, table? A row's number and the row. Once it has given none, it must go on so.
---@param locate fun(key: any, line: integer): integer The column for a key of a row. Its answers are remembered.
---@param names string[] Of the columns.
---@param show fun(value: any): string The text that stands for a bad value.
---@param most_rows integer
---@param most_bytes integer
---@return lm.Batch? batch Nil at the end...
---@return integer? twice ...or if this column is given twice...
---@return integer? line ...by this row.
function rows.read(next, locate, names, show, most_rows, most_bytes) end

return rows
