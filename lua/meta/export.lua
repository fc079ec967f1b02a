---@meta lm.core.export

local export = {}

--- Counts the rows, and adds up their hashes.
---@param slots integer[]
---@return lm.Step
function export.checksum(slots) end

--- Runs `sql` for each row, with the batch's first slots as its parameters. It stops at a value that
--- its column would change, which becomes a fault of the batch.
---@param database lm.Database
---@param sql string
---@param affinities string A letter for each column: t keeps text, n makes numbers, r makes floats.
---@param batch lm.Batch
function export.insert(database, sql, affinities, batch) end

--- Whether a deferred foreign key would make a commit fail.
---@param database lm.Database
---@return boolean
function export.has_orphans(database) end

return export
