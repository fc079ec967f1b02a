---@meta lm.core.fuse

local fuse = {}

--- Replaces sorted rows (key, source, id, columns) by fused ones (key, columns, conflicts, members).
---@param options { entity: string, sources: string[], columns: lm.FusedColumn[], zone: string? }
---@return lm.Step
function fuse.step(options) end

--- Adds a typed column as it reads beside a source that holds it as text.
---@param slot integer
---@return lm.Step
function fuse.as_text(slot) end

--- Counts keyless rows, disputed rows, those by column, then each lookup's misses and ambiguities.
---@param key integer
---@param conflicts integer
---@param names string[]
---@param matches integer[]
---@return lm.Step
function fuse.tally(key, conflicts, names, matches) end

--- Adds the names of the columns in conflict, and of the sources that take part.
---@param conflicts integer
---@param sources string[]
---@return lm.Step
function fuse.parties(conflicts, sources) end

return fuse
