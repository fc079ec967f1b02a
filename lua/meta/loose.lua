---@meta lm.core.loose

--- The types that a column's values have in their source; and `grouped`, if some text has a point that
--- may group thousands, as in "$1.234".
---@alias lm.Met table<lm.Type|"grouped", boolean>

--- A column of one loose batch (core/read/loose.h), whose first two slots are `line` and `raw`.
---@class lm.LooseColumn
---@field name string
---@field slot integer
---@field type? lm.Type Absent when it holds no value.
---@field met lm.Met

---@class lm.LooseFault
---@field row integer
---@field slot? integer Absent for a bad row.
---@field reason string

---@class lm.core.loose
---@field max_columns integer
local loose = {}

--- What the reader found in a loose batch. The faults are removed from it.
---@param batch lm.Batch
---@return lm.LooseColumn[]
---@return lm.LooseFault[]
function loose.found(batch) end

--- Gives the first slots, which hold unchecked text, the types of these columns.
---@param columns { name: string, type: lm.Type }[]
---@param zones lm.Zones
---@param is_normal? boolean The text is known to be in NFC.
---@return lm.Step
function loose.typing(columns, zones, is_normal) end

return loose
