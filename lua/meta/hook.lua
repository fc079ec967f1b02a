---@meta lm.core.hook

local kernels = {}

---@alias lm.Rewrite
---| "trim"
---| "collapse_spaces"
---| "upper"
---| "lower"
---| "title_case"
---| "fold_case"
---| "remove_accents"
---| "strip_invisible"
---| "repair_mojibake"
---| "strip_zeros"
---| "parse_email"

--- Adds a text column. Like the four below, it reads a slot of any type as it is printed.
---@param slot integer
---@param name lm.Rewrite
---@return lm.Step
function kernels.rewrite(slot, name) end

---@param slot integer
---@param length integer
---@return lm.Step
function kernels.pad_zeros(slot, length) end

---@param slot integer
---@param length integer
---@return lm.Step
function kernels.truncate(slot, length) end

---@param slot integer
---@param keep_first integer
---@param keep_last integer
---@param with string One character.
---@return lm.Step
function kernels.mask(slot, keep_first, keep_last, with) end

---@param slot integer
---@param names string[]
---@param codes integer[]
---@return lm.Step
function kernels.decode_html(slot, names, codes) end

---@class lm.Translating
---@field type lm.Type Of the results. If cells may stay, it is text or the slot's.
---@field loose? boolean The keys are case-folded; so is each cell, once trimmed.
---@field reason? string Makes a cell that is not found bad.
---@field fallback? any Stands for a cell that is not found. Without either, it stays.

--- Adds a column with the value of each cell's key.
---@param slot integer
---@param keys string[]
---@param values any[] With holes for nulls.
---@param options lm.Translating
---@return lm.Step
function kernels.translate(slot, keys, values, options) end

--- Adds a column with the first value that is not null.
---@param slots integer[] Of one type.
---@return lm.Step
function kernels.coalesce(slots) end

--- Makes a fault of each null.
---@param slots integer[]
---@return lm.Step
function kernels.require(slots) end

--- Keeps the rows where a boolean slot is true, and counts the others.
---@param slots [integer]
---@return lm.Step
function kernels.keep(slots) end

--- Adds `parts` columns; or without it one column, and a row for each part. Counts the rows added.
---@param slot integer Of text.
---@param separator string
---@param trim boolean
---@param parts? integer
---@return lm.Step
function kernels.split(slot, separator, trim, parts) end

return kernels
