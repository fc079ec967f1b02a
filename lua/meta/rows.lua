---@meta lm.core.rows

--- A generic `for` that is under way.
---@class lm.RowWalk
---@field iterator function
---@field state any
---@field control any Kept up to date, so it is nil after the last row...
---@field line integer ...as is the count of steps.
---@field names string[] Of the columns.
---@field judge fun(first: any, second: any, stepped: boolean, line: integer): table? The row in an unusual result.
---@field locate fun(key: any, line: integer): integer The column for a key of a row. Its answers are remembered.
---@field show fun(value: any): string The text that stands for a bad value.

local rows = {}

--- The next rows of an iterator, as a loose batch. A value that fits no cell is a fault.
---@param walk lm.RowWalk
---@param most_rows integer
---@param most_bytes integer
---@return lm.Batch? batch Nil at the end...
---@return integer? twice ...or if this column is given twice...
---@return integer? line ...by this row.
function rows.read(walk, most_rows, most_bytes) end

return rows
