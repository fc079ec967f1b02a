---@meta lm.core.httpd

---@class lm.HttpRequest
---@field method string
---@field path string Decoded.
---@field host? string
---@field authorization? string
---@field has_body boolean
---@field parameters { name: string, value: string }[] Those of the query, decoded, in order.

---@alias lm.HttpHandler fun(request: lm.HttpRequest): integer, table<string, string>, string

---@class lm.Listener
local Listener = {}

--- Interrupts the requests under way, and waits for them.
function Listener:close() end

local httpd = {}

--- Serves on 127.0.0.1, from other threads. Each worker is a new Lua state that runs `source` once.
---@param port integer 0 for any that is free.
---@param seconds integer After so long, a handler gets an error at its next call.
---@param source string Lua that returns an lm.HttpHandler, which gives a status, headers and a body.
---@param ... string Its arguments.
---@return lm.Listener
---@return integer port
function httpd.start(port, seconds, source, ...) end

return httpd
