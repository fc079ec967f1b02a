---@meta lm.core.sql

--- A connection that holds only the tables mounted on it, and runs one statement at a time.
---@class lm.Engine
local Engine = {}

---@param place string
---@param alias? string
function Engine:mount(place, alias) end

--- Makes `sql` the statement, if it only reads.
---@param sql string
---@return string[] names Of its columns.
---@return table<integer, string> declared The declared types of those that are a table's.
function Engine:prepare(sql) end

--- The statement's next rows.
---@param types lm.Type[]
---@param most integer
---@return lm.Batch?
function Engine:fetch(types, most) end

function Engine:close() end

local sql = {}

---@param store lm.Database In a transaction, for as long as the engine lasts.
---@param seconds? number The time limit, from now on.
---@return lm.Engine
function sql.open(store, seconds) end

return sql
