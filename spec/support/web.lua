--- A scripted https server on loopback: `it("...", with_web(function(web) end))`.
--- `web.script { answer, ... }` sets the bytes of its next answers, after which it stays silent, and
--- returns a function that lists the requests since. `web.ca_file` vouches for 127.0.0.1 and localhost.
local server = require "spec.support.server"

local CERTIFY = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
  .. "-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1,DNS:localhost"

return server.needed(server.find "openssl", "openssl is not installed", function()
  local port = server.ports(1)
  local dir = server.start {
    prepare = function(dir)
      dir:ok(CERTIFY .. ' && cp "$ROOT"/spec/support/web_server.lua .')
    end,
    command = "lua5.4 web_server.lua " .. port,
    signal = "KILL",
    ready = function(dir)
      return dir:read "listening"
    end,
  }
  local function requests_after(count)
    local list = {}
    repeat
      local request = dir:read("request." .. count + #list + 1)
      list[#list + 1] = request
    until not request
    return list
  end
  local function script(answers)
    local earlier = #requests_after(0)
    dir:ok "rm -f answer.*"
    for i, answer in ipairs(answers) do
      dir:write("answer." .. earlier + i, answer)
    end
    return function()
      return requests_after(earlier)
    end
  end
  return { port = port, url = "https://127.0.0.1:" .. port, ca_file = dir:path "cert.pem", script = script }
end)
