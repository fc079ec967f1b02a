---@meta lm.core.regex

local regex = {}

---@param pattern string
---@return integer? count Nil if the pattern is wrong.
---@return any names The number of each named group; or what is wrong.
function regex.groups(pattern) end

--- Adds a column in which `pieces` stand for each match.
---@param slot integer Of text.
---@param pattern string
---@param pieces (string|integer)[] Texts and numbers of groups.
---@param options { ignore_case?: boolean, once?: boolean }
---@return lm.Step
function regex.replace(slot, pattern, pieces, options) end

--- Adds a column for each group.
---@param slot integer Of text.
---@param pattern string
---@param groups integer[]
---@param options { ignore_case?: boolean, optional?: boolean }
---@return lm.Step
function regex.extract(slot, pattern, groups, options) end

--- Adds whether the text before any NUL has a match.
---@param slot integer Of text.
---@param pattern string
---@return lm.Step
function regex.test(slot, pattern) end

return regex
