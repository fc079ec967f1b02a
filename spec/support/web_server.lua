--- The program behind spec/support/web.lua: `lua web_server.lua PORT`, in the folder of its certificate.
--- It answers the nth request with the bytes of the file "answer.n", and notes the request in "request.n".
local socket = require "socket"
local ssl = require "ssl"

local listener = assert(socket.bind("127.0.0.1", assert(tonumber(arg[1]))))
local tls = assert(ssl.newcontext { mode = "server", protocol = "any", key = "key.pem", certificate = "cert.pem" })
local count, silent = 0, {}

local function answer(client)
  local lines = {}
  repeat
    local line = client:receive "*l"
    if not line then
      return client:close()
    end
    lines[#lines + 1] = line
  until line == ""
  local length = tonumber(table.concat(lines, "\n"):lower():match "\ncontent%-length: (%d+)")
  lines[#lines + 1] = length and length > 0 and client:receive(length) or nil
  count = count + 1
  assert(io.open("request." .. count, "w")):write(table.concat(lines, "\n")):close()
  local file <close> = io.open("answer." .. count, "rb")
  if not file then
    return table.insert(silent, client)
  end
  client:send(file:read "a")
  client:close()
end

assert(io.open("listening", "w")):close()
while true do
  local client = assert(ssl.wrap(listener:accept(), tls))
  if client:dohandshake() then
    answer(client)
  end
end
