---@meta lm.core.sqlite

---@class lm.Database
local Database = {}

--- Runs one statement, which is prepared once. A string is bound as text, a batch as its bytes.
---@param sql string
---@param ... nil|number|string|lm.Batch
---@return table<string, any>[] rows
---@return integer rowid Of the last insert.
function Database:run(sql, ...) end

--- The same, giving the rows as one batch whose columns are all bytes.
---@param sql string
---@param ... nil|number|string
---@return lm.Batch
function Database:batch(sql, ...) end

--- Runs statements that take no parameters.
---@param sql string
function Database:execute(sql) end

---@return boolean
function Database:in_transaction() end

--- Whether its path has come to name another file, or none.
---@return boolean
function Database:has_moved() end

--- A batch whose bytes are enough of a stored chunk to decode `columns`.
---@param body integer
---@param columns integer[]
---@param patched boolean
---@return lm.Batch
function Database:chunk(body, columns, patched) end

--- The same for the first chunks of a listing (core/store/bodies.h); nil if it has none.
---@param limits { with_ids: integer[], rows: integer, bytes: integer } The ids' position comes before the columns'.
---@param sql string
---@param ... any
---@return lm.Batch?
---@return string first Of the last one.
function Database:bundle(limits, sql, ...) end

--- Stores the chunk in a batch's bytes. The batch loses its columns.
---@param batch lm.Batch
---@return integer body
---@return string first Its first row's id.
---@return string outline
function Database:add_chunk(batch) end

--- Raises that the file is damaged.
---@param detail string
---@return any never
function Database:damaged(detail) end

function Database:close() end

local sqlite = {}

--- What marks a file as a store, and the format of its tables.
---@type integer, integer
sqlite.APPLICATION_ID, sqlite.STORE_FORMAT = 0, 0

---@param path string
---@param name string What messages call it.
---@param mode "read"|"write"|"create"|"uri" The last reads a file named by a URI.
---@return lm.Database
function sqlite.open(path, name, mode) end

--- Makes an empty file that only its owner can read. False if there is one, or none can be made.
---@param path string
---@return boolean
function sqlite.reserve(path) end

return sqlite
