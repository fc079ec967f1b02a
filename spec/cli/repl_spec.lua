local complete = require "lm.cli.complete"
local lm = require "lm"
local scratch = require "spec.support.scratch"
local shop = require "spec.support.shop"

describe("lm repl", function()
  it("evaluates piped entries of several lines, keeps their locals, and makes no store", function()
    local dir <close> =
      scratch { input = "local function twice(n)\n  return n * 2\nend\nlocal a = 4\ntwice(a) +\n1, 'x'\n" }
    assert.equal("9\tx\n", dir:ok "lm repl < input")
    assert.equal("input\n", dir:ok "ls -A")
  end)

  it("goes on after an error in piped input, and then fails", function()
    local dir <close> = scratch { input = "error 'no'\n1\nif true then\n" }
    assert.same({ "1\n", "stdin:1: no\nstdin:1: 'end' expected near <eof>\n", 1 }, { dir:run "lm repl < input" })
  end)

  it("prints rows as a table", function()
    local dir <close> = shop()
    dir:write("input", 'hub:get("Order", { columns = { "id", "amount" }, limit = 2 })\n')
    assert.equal("ID  AMOUNT\nA   10\nB   200\n", dir:ok "lm repl < input")
  end)

  it("completes at a terminal, outlives an error, and keeps a private history", function()
    local dir <close> = scratch { input = "error 'no'\nmath.maxint\t // 7\n" }
    -- Readline never frees its tables, which a leak checker would hold against us.
    local shown = dir:ok [[
      await() { for _ in $(seq 500); do grep -qs "$1" shown && break; sleep 0.02; done; }
      { await 'lm> '; cat input; await 539401; } |
        LSAN_OPTIONS=detect_leaks=0 LM_HISTORY=history INPUTRC=/dev/null timeout 20 script -qefc 'lm repl' shown]]
    assert.matches("stdin:1: no.*1317624576693539401", shown)
    assert.equal("600\nerror 'no'\nmath.maxinteger // 7\n", dir:ok "stat -c %a history; cat history")
  end)

  it("runs a script with the modules beside it, and shows its error with no traceback", function()
    local dir <close> = scratch { ["s/main.lua"] = "print(require 'other')\nerror 'no'", ["s/other.lua"] = "return 7" }
    local out, err, status = dir:run "lm repl s/main.lua | cut -f1"
    assert.same({ "7\n", "s/main.lua:2: no\n", 1 }, { out, err, status })
  end)

  it("ends on Ctrl-C, closing what is open", function()
    local dir <close> = scratch {
      ["spin.lua"] = [[
        local _open <close> = setmetatable({}, { __close = function() print "closed" end })
        io.popen "kill -INT $PPID"
        while os.clock() < 20 do os.time() end]],
    }
    assert.same({ "closed\n", "Interrupted.\n", 130 }, { dir:run "lm repl spin.lua" })
  end)
end)

describe("Lua's own prompt", function()
  it("has lm and hub, and prints tables", function()
    local dir <close> = shop()
    dir:write("input", 'hub:get("erp", { limit = 1 })\n{ lm.fold "1.50" }\n')
    assert.matches('ID  AMOUNT\nA   10\n.*{ "1.5" }\n', dir:ok 'lua5.4 -i "$ROOT/lua/lm.lua" < input')
  end)
end)

describe("completion", function()
  local function endings(line, hub)
    return complete.endings(line, { lm = lm, hub = hub, text = "" })
  end

  it("knows globals, methods, and the constructors that are not loaded yet", function()
    assert.same({ "xt" }, endings "print(te")
    assert.same({ "per" }, endings "text:up")
    assert.same({ "nector" }, endings "x = lm.con")
    assert.same({ "ate" }, endings "lm.hooks.parse_d")
    assert.same({}, endings "nothing.here.")
  end)

  it("knows the tables in the store", function()
    local dir <close> = shop()
    local hub <close> = lm.open(dir:path "lm.db")
    assert.same({ "der" }, endings('hub:get("Or', hub))
    assert.same({ "rp" }, endings("hub:rows 't_e", hub))
  end)
end)
