---@meta lm.core.csv

--- A row's cells, trimmed and unquoted. A row with a flawed quote has none.
---@class lm.SampleRow
---@field [integer] string
---@field line integer
---@field next_line integer
---@field raw string

---@class lm.CsvLayout
---@field separator string
---@field width integer How many cells a row has.
---@field padded integer How many it may have, if the others are empty.
---@field totals? "keep"|"skip" What becomes of a row of totals. Default: a fault.
---@field spacing? integer So many blank rows follow each.
---@field header? string As written. A row that repeats it is skipped.

---@class lm.CsvReader
local Reader = {}

--- Moves on to the start of a line, minding no quotes.
---@param line integer
function Reader:seek(line) end

--- The next rows that are not blank, fewer if they are long. The reader stays where it is.
---@param separator string
---@param rows integer
---@return lm.SampleRow[]
function Reader:sample(separator, rows) end

--- A batch for a `cells` step to fill.
---@param layout lm.CsvLayout
---@param rows integer
---@param bytes integer
---@return lm.Batch? batch
---@return integer skipped Blank rows.
function Reader:next(layout, rows, bytes) end

--- The input up to the last sound row that is not like totals, or zeros if nothing has followed that row.
---@return integer size With the first byte of the row's line end.
---@return integer rows
function Reader:body() end

function Reader:close() end

---@class lm.core.csv
---@field max_columns integer
local csv = {}

---@param input lm.Input
---@param name string What messages call it.
---@param portable? boolean Use the splitter that runs on any CPU.
---@return lm.CsvReader
function csv.reader(input, name, portable) end

--- Adds the text columns of a reader's batch, then each row's line and its raw text.
---@param trim boolean
---@param nulls string[]
---@return lm.Step
function csv.cells(trim, nulls) end

--- Whether cells joined by commas are a label such as "Total" and then only figures.
---@param row string
---@return boolean
function csv.is_totals(row) end

return csv
