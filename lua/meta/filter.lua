---@meta lm.core.filter

local filters = {}

--- Keeps the rows that meet every condition, and counts the others.
---@param conditions { slot: integer, operator: string, type: lm.Type, value: any }[]
---@return lm.Step
function filters.new(conditions) end

return filters
