---@meta lm.core.key

---@alias lm.Folding "number"|"exact"|"day"|"rising"|"falling"

---@class lm.KeyPart
---@field slot integer
---@field folding lm.Folding
---@field loose? string[] What is overlooked in text: "case", "accents", "spaces", "zeros".

local keys = {}

--- Adds a column of folded keys. With `id` (a slot) and `source`, a row whose key has a null gets
--- a key of its own that sorts after all others; without them, a null key. With `nulls`, a null part
--- is a value like any other, and the last in order.
---@param options { parts: lm.KeyPart[], zone: string?, id: integer?, source: integer?, nulls: boolean? }
---@return lm.Step
function keys.step(options) end

--- Adds a column of rising row ids. Counts the batch numbers it uses, from `first` on.
---@param first integer
---@return lm.Step
function keys.number_rows(first) end

--- The spelling shared by all the values that match this one.
---@param value any
---@return string?
function keys.fold(value) end

return keys
