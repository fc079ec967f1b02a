---@meta lm.core.cursor

---@class lm.Cursor
local Cursor = {}

--- The next rows, as a loose batch.
---@param rows integer
---@param bytes integer
---@return lm.Batch?
function Cursor:read(rows, bytes) end

function Cursor:close() end

local cursors = {}

---@param database lm.Database
---@param sql string One statement that only reads.
---@return lm.Cursor
---@return { name: string, type: lm.Type }[] columns With their declared types.
function cursors.open(database, sql) end

return cursors
