local scratch = require "spec.support.scratch"

describe("compiling the modules", function()
  local COMPILE = 'lua5.4 "$ROOT"/lua/tools/compile.lua from to'

  it("keeps line numbers, and the files beside the Lua", function()
    local dir <close> = scratch { ["from/lm.lua"] = "\n\nerror 'here'", ["from/lm/page/a.css"] = "b {}" }
    dir:ok(COMPILE)
    assert.equal("\27Lua", dir:read("to/lm.lua"):sub(1, 4))
    assert.same({ false, "from/lm.lua:3: here" }, { pcall(dofile, dir:path "to/lm.lua") })
    assert.equal("b {}", dir:read "to/lm/page/a.css")
  end)

  it("follows an edit whatever its date, and a removal", function()
    local dir <close> = scratch { ["from/lm.lua"] = "return 1", ["from/lm/a/b.lua"] = "", ["from/lm/c.lua"] = "" }
    dir:ok(COMPILE)
    dir:write("from/lm.lua", "return 2")
    dir:ok("touch -d 2001-01-01 from/lm.lua && rm -r from/lm/a && " .. COMPILE)
    assert.equal(2, dofile(dir:path "to/lm.lua"))
    assert.equal("argparse.lua\nc.lua\n", dir:ok "ls to/lm")
  end)

  it("fails on a syntax error, and says where", function()
    local dir <close> = scratch { ["from/lm.lua"] = "\nreturn )" }
    local _, err, status = dir:run(COMPILE)
    assert.equal(1, status)
    assert.truthy(err:find("from/lm.lua:2: unexpected symbol near ')'", 1, true))
  end)
end)

describe("the program", function()
  local MANIFEST = [[
local lm = require "lm"
local hook = lm.hooks.%s
return lm.connector { name = "a", from = lm.csv "../../a.csv", hooks = { hook } }]]

  it("takes none of its modules from the current folder", function()
    local stray = "error 'not this one'"
    local dir <close> = scratch {
      ["lfs.lua"] = stray,
      ["lm/core/system.lua"] = stray,
      ["lm/nodes/csv.lua"] = stray,
      ["a.csv"] = "id\n1\n",
      ["x/y/a.lua"] = MANIFEST:format 'trim { column = "id" }',
    }
    assert.equal("id\n1\n", dir:ok "lm build x/y/a.lua >/dev/null && lm get a -o csv")
  end)

  it("notices the edit of a user's function in a folder named lm", function()
    local dir <close> = scratch { ["a.csv"] = "id\n1\n" }
    for _, word in ipairs { "one", "two" } do
      dir:write("x/lm/a.lua", MANIFEST:format(('cell { column = "id", fn = function() return %q end }'):format(word)))
      assert.equal("id\n" .. word .. "\n", dir:ok "lm build x/lm/a.lua >/dev/null && lm get a -o csv")
    end
  end)
end)
