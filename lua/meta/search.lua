---@meta lm.core.search

local search = {}

--- Adds a column with the words of these slots, each followed by a space, and ". " after each value.
---@param slots integer[]
---@param zone? string
---@return lm.Step
function search.words(slots, zone) end

--- Adds a list of the names of those slots whose words hold one of the phrases.
---@param slots integer[]
---@param zone? string
---@param names string[]
---@param phrases string[] Words, with a space before and after.
---@return lm.Step
function search.find_words(slots, zone, names, phrases) end

--- Indexes the words of a chunk's rows. Chunks come in rising order.
---@param index lm.Database
---@param chunk integer
---@param batch lm.Batch
---@param slot integer
function search.add(index, chunk, batch, slot) end

--- The rows that meet an FTS5 query.
---@param index lm.Database
---@param query string
---@return table<integer, string> rows By chunk, packed as "I4".
function search.find(index, query) end

--- Tells the rows of a stored chunk from any others.
---@param store lm.Database
---@param body integer
---@param patched boolean
---@return string
function search.signature(store, body, patched) end

return search
