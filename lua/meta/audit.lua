---@meta lm.core.audit

local audit = {}

--- Its counts are the ids that are not above the one before them in their batch, and a sum that
--- tells this set of ids from any other.
---@param slot integer
---@return lm.Step
function audit.ids(slot) end

return audit
