---@meta lm.core.parse

--- Steps that read a slot of text and add one slot.
local parse = {}

---@param format string A pattern, or the name of a serial format.
---@return boolean? has_time
---@return string? mistake Ends a sentence that starts with the format.
function parse.check_format(format) end

--- `mismatch` is the reason given for a cell that no format matches.
---@param slot integer
---@param formats string[]
---@param type "date"|"timestamp"
---@param options { zone: string?, pivot: integer, drop_nanoseconds: boolean?, mismatch: string }
---@return lm.Step
function parse.dates(slot, formats, type, options) end

---@alias lm.StoredNumbers "none"|"some"|"unsure" As lm_stored_numbers in core/parse/steps.h.

---@param slot integer
---@param separator string "." or ","
---@param whole boolean?
---@param mismatch string The reason given for a cell that is no number.
---@param stored lm.StoredNumbers
---@return lm.Step
function parse.numbers(slot, separator, whole, mismatch, stored) end

--- Adds each cell's verdict (core/parse/steps.h) on up to three readings, each a list of formats.
---@param slot integer
---@param readings string[][]
---@param pivot integer
---@return lm.Step
function parse.judge_dates(slot, readings, pivot) end

--- Adds each cell's verdict on the decimal point and the decimal comma.
---@param slot integer
---@param whole boolean?
---@param stored lm.StoredNumbers
---@return lm.Step
function parse.judge_numbers(slot, whole, stored) end

--- The verdicts that a slot holds, in order of the first row that has each.
---@param batch lm.Batch
---@param slot integer
---@return { verdict: integer, row: integer, count: integer }[]
function parse.tally(batch, slot) end

return parse
