local scratch = require "spec.support.scratch"

--- Its manifest stands in a folder of its own, and it holds a function.
local function project(mode)
  return scratch {
    ["one/in.csv"] = "id\na\n",
    ["one/lm/m.lua"] = ([[
      local lm = require "lm"
      local hook = lm.hooks.cell { column = "id", fn = function(id) return id:upper() end }
      local t = lm.connector { name = "t", from = lm.csv "../in.csv", mode = %q, hooks = { hook } }
      return lm.export { table = t, to = "../out.csv" }]]):format(mode or "replace"),
  }
end

describe("a project that holds its store", function()
  for _, command in ipairs { "lm build lm/m.lua", "lm connector run t" } do
    it("leaves the original alone when a copy runs " .. command, function()
      local dir <close> = project()
      dir:ok "cd one && lm build lm/m.lua && cp -r ../one '../100% \"two\"'"
      dir:ok("cd 100* && echo b >> in.csv && " .. command)
      assert.same({ "id\nA\n", "id\nA\nB\n" }, { dir:read "one/out.csv", dir:read '100% "two"/out.csv' })
    end)
  end

  it("lands only the new lines of a file after a move", function()
    local dir <close> = project "append"
    dir:ok "(cd one && lm build lm/m.lua) && mv one two && cd two && echo b >> in.csv && lm build lm/m.lua"
    assert.equal("id\nA\nB\n", dir:read "two/out.csv")
  end)

  it("follows a move when the store is in a folder of its own", function()
    local dir <close> = project()
    dir:ok "mkdir one/db && lm --store one/db/lm.db build one/lm/m.lua && mv one two && echo b >> two/in.csv"
    dir:ok "lm --store two/db/lm.db connector run t"
    assert.equal("id\nA\nB\n", dir:read "two/out.csv")
  end)

  it("still protects its inputs after a move", function()
    local dir <close> = project()
    local _, err = dir:run "(cd one && lm build lm/m.lua) && mv one two && cd two && lm export t --to in.csv"
    assert.equal("Error 400: cannot export to in.csv: it is an input of connector t; choose another path\n", err)
  end)

  it("keeps its paths when only the store is moved", function()
    local dir <close> = project()
    dir:ok "(cd one && lm build lm/m.lua) && mkdir two && mv one/lm.db two && echo b >> one/in.csv"
    dir:ok "cd two && lm connector run t"
    assert.equal("id\nA\nB\n", dir:read "one/out.csv")
  end)
end)
