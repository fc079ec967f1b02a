--- HTTP requests to the servers that specs start.
local http = require "socket.http"
local json = require "lm.store.json"
local ltn12 = require "ltn12"
local sqlite = require "lm.core.sqlite"

local client = {}

--- `request` may have `method`, `headers`, `body` and `token`. Returns the status, the body and the headers.
function client.send(url, request)
  local pieces, headers = {}, request.headers or {}
  headers.authorization = request.token and "Bearer " .. request.token or headers.authorization
  headers["content-length"] = request.body and #request.body
  local _, status, answered = assert(http.request {
    url = url,
    method = request.method,
    headers = headers,
    source = request.body and ltn12.source.string(request.body),
    sink = ltn12.sink.table(pieces),
  })
  return status, table.concat(pieces), answered
end

--- The same with the body parsed.
function client.json(url, request)
  local status, body, headers = client.send(url, request)
  local parser <close> = sqlite.open(":memory:", "the answer", "create")
  return status, json.decode(parser, body), headers
end

return client
