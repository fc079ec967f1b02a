---@meta lm.core.workbook

--- A workbook of one sheet, being written in a temporary file.
---@class lm.WorkbookDraft
local Workbook = {}

---@param batch lm.Batch Its first slots are the columns.
---@param conflicts? integer The slot that tells which cells to mark.
function Workbook:add(batch, conflicts) end

function Workbook:finish() end

--- Some bytes of the finished file; nil at its end.
---@param start integer How many come before them.
---@return string?
function Workbook:read(start) end

function Workbook:close() end

local workbook = {}

---@param title string The sheet's name, if a sheet may have it.
---@param names string[] The header.
---@return lm.WorkbookDraft
function workbook.open(title, names) end

return workbook
