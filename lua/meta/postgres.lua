---@meta lm.core.postgres

--- A connection. It runs one statement at a time.
---@class lm.Postgres
local Postgres = {}

--- Starts one statement. The rows of the previous one must all have been read.
---@param sql string
---@param parameters? string[] For $1, $2 and so on.
---@return { name: string, type: lm.Type }[] columns
function Postgres:start(sql, parameters) end

--- The statement's next rows, as text for `lm.core.loose.typing`, and then a slot that numbers them.
---@param rows integer
---@param bytes integer
---@return lm.Batch?
function Postgres:read(rows, bytes) end

--- Sends a batch's bytes to a COPY FROM STDIN that was started, or without one ends it.
---@param batch? lm.Batch
function Postgres:copy(batch) end

--- What more the server said when it refused the last statement.
---@return string? detail
---@return string? context
function Postgres:refusal() end

function Postgres:close() end

local postgres = {}

---@param name string What messages start with.
---@param keys string[] libpq's parameters.
---@param values string[]
---@param timeout integer How many seconds the server may stay silent.
---@return lm.Postgres
function postgres.connect(name, keys, values, timeout) end

--- The parameters in a URL or a connection string; nil if it is neither.
---@param url string
---@return table<string, string>?
function postgres.parse(url) end

return postgres
