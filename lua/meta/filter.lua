---@meta lm.core.filter

local filters = {}

--- Keeps the rows that meet every condition, and counts the others.
---@param conditions { slot: integer, operator: string, type: lm.Type, value: any, or_next: boolean? }[]
---@param marks? boolean It keeps all, and adds a column that is true in those, and else null.
---@return lm.Step
function filters.new(conditions, marks) end

--- Drops the rows that the first part of their order puts behind `count` that `leaders` has seen.
---@param part lm.OrderPart
---@param count integer
---@return lm.Step
function filters.screen(part, count) end

--- Drops the rows whose keys come after as many others as the screen wants.
---@param screen lm.Step
---@param key integer
---@return lm.Step
function filters.leaders(screen, key) end

--- As a screen with its leaders, for each partition by itself. It may let any number of others through.
---@param part lm.OrderPart
---@param count integer At most MOST_PLACES.
---@param key integer A slot of text or bytes that is the same within a partition.
---@return lm.Step
function filters.podium(part, count, key) end

filters.MOST_PLACES = 100

--- Once all rows have passed, the key of the last that is wanted; nil if there were too few.
---@param screen lm.Step
---@return string?
function filters.last(screen) end

--- Adds a column that is null where a slot is not.
---@param slot integer
---@return lm.Step
function filters.absent(slot) end

--- Adds a column of booleans that compares two slots of one type, and is null where either is.
---@param left integer
---@param operator "<"|"<="|"="|"!="|">="|">"
---@param right integer
---@return lm.Step
function filters.comparison(left, operator, right) end

return filters
