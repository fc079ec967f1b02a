---@meta lm.core.value

local values = {}

--- A value's spelling; nil for null.
---@param value any
---@return string?
---@return string? reason Set when no cell can hold it.
function values.printed(value) end

---@param value any
---@param type lm.Type
---@param zone? string
---@return any
---@return string? reason Set when it does not fit.
function values.convert(value, type, zone) end

---@param value any
---@return lm.Type?
function values.type(value) end

--- The narrowest type that holds the values of both.
---@param a lm.Type
---@param b lm.Type
---@return lm.Type
function values.common_type(a, b) end

---@param name string
---@return boolean
function values.is_zone(name) end

return values
