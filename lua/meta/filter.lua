---@meta lm.core.filter

local filters = {}

---@class lm.SlotCondition
---@field slot integer
---@field operator string
---@field type lm.Type
---@field value any With none, it asks whether the cell is null.
---@field or_next? boolean The next condition may be met in its place.
---@field start? { slot: integer, text: string } It is met only where that slot starts so, whatever the case of A to Z.

--- Keeps the rows that meet every condition, and counts the others.
---@param conditions lm.SlotCondition[]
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
---@param bytes integer What each thread may hold.
---@return lm.Step
function filters.podium(part, count, key, bytes) end

filters.MOST_PLACES = 100

--- The last of the wanted rows so far.
---@param screen lm.Step
---@return string? key Nil while there are too few.
---@return any value In the first column of the order.
---@return lm.Type
function filters.last(screen) end

--- Drops some of the rows that equal an earlier one in these slots: those that cost nothing to find.
---@param slots integer[]
---@return lm.Step
function filters.thin(slots) end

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
