--- HTTP requests to the servers that specs start.
local http = require "socket.http"
local json = require "lm.store.json"
local ltn12 = require "ltn12"
local socket = require "socket"
local sqlite = require "lm.core.sqlite"

local client = {}

--- A socket that goes on to read the answer of a server that refused a request before its end.
local function patient_socket()
  local plain = socket.tcp()
  local function send(_, bytes)
    plain:send(bytes)
    return #bytes
  end
  return setmetatable({ send = send }, {
    __index = function(_, method)
      return function(_, ...)
        return plain[method](plain, ...)
      end
    end,
  })
end

--- `request` may have `method`, `headers`, `body` and `token`. Returns the status, the body and the headers.
function client.send(url, request)
  local pieces, headers = {}, request.headers or {}
  headers.authorization = request.token and "Bearer " .. request.token or headers.authorization
  headers["content-length"] = request.body and #request.body
  local _, status, answered = assert(http.request {
    url = url,
    create = patient_socket,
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
