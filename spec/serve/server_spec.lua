local client = require "spec.support.client"
local hubs = require "spec.support.hubs"
local lm = require "lm"
local scratch = require "spec.support.scratch"
local shop = require "spec.support.shop"
local socket = require "socket"

local function connect(server)
  local connection = assert(socket.connect("127.0.0.1", server.url:match "%d+$"))
  connection:settimeout(60)
  return connection
end

local function ask(connection, server, path)
  local head = "GET %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n"
  assert(connection:send(head:format(path, server.tokens[1].token)))
end

local function receive(connection)
  local status, length = assert(connection:receive()):match " (%d+) ", nil
  repeat
    local line = assert(connection:receive())
    length = length or line:match "^Content%-Length: (%d+)"
  until line == ""
  return status .. " " .. assert(connection:receive(tonumber(length)))
end

describe("the server", function()
  it("gives 64 clients one whole state or the next during a build, and then the new one", function()
    local dir <close> = shop()
    local hub <close> = lm.open(dir:path "lm.db")
    local server <close>, clients, seen = hub:serve(), {}, {}
    for i = 1, 64 do
      clients[i] = connect(server)
    end
    local function round()
      for _, connection in ipairs(clients) do
        ask(connection, server, "/api/entities/Order/rows?sort=-amount&limit=1&columns=id")
      end
      for _, connection in ipairs(clients) do
        seen[receive(connection)] = true
      end
    end
    local before = '200 {"next": 1, "offset": 0, "rows": [{"id": "B"}], "total": 3}\n'
    local after = '200 {"next": 1, "offset": 0, "rows": [{"id": "K5000"}], "total": 5003}\n'
    round()
    dir:ok "seq 5000 | sed 's/.*/K&,&/' >> erp.csv; (lm build shop.lua; echo $? > status) >/dev/null 2>&1 &"
    for _ = 1, 2000 do
      round()
      if dir:read "status" == "0\n" then
        break
      end
    end
    seen[after] = nil
    assert.same({ [before] = true }, seen)
    seen = {}
    round()
    assert.same({ [after] = true }, seen)
  end)

  it("answers while more clients than it has workers neither finish asking nor read", function()
    local dir <close>, rows = scratch(), {}
    for i = 1, 17 do
      rows[i] = { text = ("x"):rep(1 << 20) }
    end
    local hub <close> = lm.open(dir:path "lm.db")
    hub:build(hubs.feed("long", { "text" }, rows))
    local server <close>, stalled = hub:serve(), {}
    for i = 1, 17 do
      stalled[i], stalled[-i] = connect(server), connect(server)
      stalled[i]:send "GET /api/sch"
      ask(stalled[-i], server, "/api/entities/long/rows?limit=5")
    end
    local connection = connect(server)
    ask(connection, server, "/api/entities/long/rows")
    assert.equal(
      '413 {"error": "these rows take more than 16 MiB; ask for fewer rows or columns", "status": 413}\n',
      receive(connection)
    )
    assert.equal(5, select(2, receive(stalled[-1]):gsub('"text"', "")))
  end)

  it("stops a request at its time limit, and answers the next", function()
    local source = [[
      package.path, package.cpath = ...
      return function(request)
        local _, failure = pcall(function() while request.path == "/endless" do os.clock() end end)
        return 200, {}, tostring(failure)
      end]]
    local _listener <close>, port = require("lm.core.httpd").start(0, 1, source, package.path, package.cpath)
    local server = { url = ":" .. port, tokens = { { token = "none" } } }
    local connection = connect(server)
    ask(connection, server, "/endless")
    assert.equal(
      "200 Error 409: stopped after 1 s; ask for less, or give lm serve a longer --timeout",
      receive(connection)
    )
    ask(connection, server, "/quick")
    assert.equal("200 nil", receive(connection))
  end)

  it("follows a store that is removed and built again", function()
    local dir <close> = shop()
    local hub <close> = lm.open(dir:path "lm.db")
    local server <close> = hub:serve()
    local function total()
      return select(2, client.json(server.url .. "/api/entities/Order", { token = server.tokens[1].token })).rows
    end
    assert.equal(3, total())
    dir:ok "rm lm.db* && echo D,1 >> erp.csv && lm build shop.lua"
    assert.equal(4, total())
  end)
end)

describe("lm serve", function()
  it("prints a link for each scope, keeps its token off the disk, and stops at Ctrl-C", function()
    local dir <close> = shop()
    local out = dir:ok [[
      set -m; mkfifo links; lm serve --scope desk > links 2> log & read -r link scope < links
      curl -s --noproxy '*' -o /dev/null -w '%{http_code}\n' --oauth2-bearer "${link#*=}" "${link%#*}api/schema"
      kill -INT $!; wait $!; echo "$? $scope $link"; grep -rl "${link#*=}" .; cat log]]
    assert.equal(
      "200\n130 desk LINK\nWhoever has a link can read through it, until Ctrl-C stops the server.\nInterrupted.\n",
      (out:gsub("http://127%.0%.0%.1:%d+/#token=" .. ("%x"):rep(48), "LINK"))
    )
  end)

  it("refuses a missing store, an unknown scope and a port in use", function()
    local dir <close> = shop()
    local hub <close> = lm.open(dir:path "lm.db")
    local server <close> = hub:serve()
    local port = server.url:match "%d+$"
    for arguments, message in pairs {
      ["--store no.db"] = "404: there is no store at no.db; lm build MANIFEST makes one",
      ["--scope dsk"] = '404: there is no scope called "dsk"; did you mean "desk"?',
      ["--port " .. port] = "409: cannot listen on port "
        .. port
        .. ": Address already in use; name another with --port",
    } do
      assert.same({ "", "Error " .. message .. "\n", 1 }, { dir:run("timeout 20 lm serve " .. arguments) })
    end
  end)
end)
