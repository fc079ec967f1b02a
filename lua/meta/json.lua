---@meta lm.core.json

---@class lm.Records
local Records = {}

--- The next records, as a loose batch with no columns yet.
---@param rows integer
---@param bytes integer
---@return lm.Batch?
function Records:read(rows, bytes) end

--- How many blank lines there were so far.
---@return integer
function Records:skipped() end

function Records:close() end

local json = {}

---@param input lm.Input
---@param name string What messages call it.
---@param path? string[] The members that lead to an array of records. Absent: one record a line.
---@param keeps_raw? boolean Whether a batch keeps the records themselves, beside their columns.
---@return lm.Step members Gives a batch of records its columns.
---@return lm.Records
function json.open(input, name, path, keeps_raw) end

return json
