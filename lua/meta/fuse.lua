---@meta lm.core.fuse

local fuse = {}

---@class lm.FuseStepOptions
---@field entity string
---@field sources string[]
---@field columns lm.FusedColumn[]
---@field order integer[]
---@field zone? string
---@field decisions? lm.Batch

--- Names the source rows that each row stands for. It may merge rows of one key whose `values` agree.
---@param source integer
---@param key integer
---@param id integer
---@param values integer[]
---@param columns integer[] The entity's column for each value.
---@return lm.Step
function fuse.members(source, key, id, values, columns) end

--- Replaces sorted rows (key, source, members, columns) by fused ones (key, columns, conflicts, members).
--- With rules or decisions, the choices come before the conflicts.
---@param options lm.FuseStepOptions
---@return lm.Step
function fuse.step(options) end

--- Runs such a step now, for an entity with `same` or `pick` functions.
---@param step lm.Step
---@param batch lm.Batch
---@param advise fun(question: "same"|"pick", column: integer, values: any[], sources: string[]): integer
function fuse.run_advised(step, batch, advise) end

--- What a decision remembers of a cell: a digest of its sources' values, spelled as in `_conflicts`.
---@param column string
---@param opinions { src: string, value: string? }[]
---@return string
function fuse.basis(column, opinions) end

--- Adds a lookup's columns again with the decided values, then its listing without those cells.
---@param decisions lm.Batch
---@param id integer
---@param listing integer
---@param columns integer[]
---@param zone? string
---@return lm.Step
function fuse.overrule(decisions, id, listing, columns, zone) end

---@class lm.CellsOptions
---@field id integer
---@field key integer The slot of the keys as text.
---@field conflicts integer
---@field columns { name: string, type: lm.Type, by_day: boolean? }[]
---@field sources string[]
---@field party? string
---@field zone? string

--- Replaces fused rows by their cells in conflict: key, column, each source's values, gap, token.
---@param options lm.CellsOptions
---@return lm.Step
function fuse.cells(options) end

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
