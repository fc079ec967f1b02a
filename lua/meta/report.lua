---@meta lm.core.report

---@class lm.ReportedColumn
---@field name string
---@field by_day? boolean
---@field holders integer[] The sources to total, in order.

local report = {}

--- Replaces sorted rows (key, source, conflicts, failed lookups, columns), in which the entity
--- is the last source, by sums (column, source, part, amount). core/report/report.h names its counts.
---@param options { entity: string, sources: integer, columns: lm.ReportedColumn[], zone: string? }
---@return lm.Step
function report.step(options) end

--- Replaces an entity's rows by their members from one source: the member's id, and the row's.
---@param id integer
---@param members integer
---@param source integer
---@return lm.Step
function report.members(id, members, source) end

--- Adds a column that is true where a lookup found nothing or still lists several rows, and else null.
---@param matches integer[]
---@param listings integer[]
---@return lm.Step
function report.failed_lookups(matches, listings) end

return report
