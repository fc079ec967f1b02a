local scratch = require "spec.support.scratch"

local MANIFEST = [[
local lm = require "lm"
local function source(name)
  return { table = lm.connector { name = name, from = lm.csv(name .. ".csv"), hooks = { lm.hooks.trim "s" } } }
end
local resolution = { identity = { t_a = "s", t_b = "s" }, rules = { { id = "phone", exact = "phone" } } }
return lm.entity { name = "R", sources = { source "a", source "b" }, resolution = resolution }
]]

local function built()
  local dir = scratch {
    ["m.lua"] = MANIFEST,
    ["a.csv"] = "s,phone,state\nS1,1,open\nS2,2,open\n",
    ["b.csv"] = "s,phone,state\nP1,1,closed\nP2,2,closed\n",
  }
  dir:ok "lm build m.lua"
  return dir
end

--- Builds another store, in which the ids have moved on by one.
local OTHER = "echo S0,0,open >> a.csv && echo P0,0,closed >> b.csv && lm --store other.db build m.lua"

describe("what people say of a resolution's rows", function()
  it("reaches the same row in a store with other ids", function()
    local dir <close> = built()
    dir:ok "lm conflicts decide R 1 state --value gone --reason r && lm conflicts export > d.jsonl"
    assert.matches('"key": "t_a:S1"', dir:read "d.jsonl", 1, true)
    dir:ok(OTHER .. " && lm --store other.db conflicts import d.jsonl")
    assert.equal("s\nS1\n", dir:ok "lm --store other.db get R --filter state=gone --columns s -o csv")
    assert.equal("Imported 0 decisions; 1 line already decided so.\n", dir:ok "lm conflicts import d.jsonl")
    assert.matches(
      'no source of R has the row "t_a:S9"',
      (select(2, dir:run "sed -i s/t_a:S1/t_a:S9/ d.jsonl && lm conflicts import d.jsonl"))
    )
  end)

  it('finds an entity by its id under fold = "exact"', function()
    local dir <close> = built()
    dir:write("m.lua", (MANIFEST:gsub('name = "R"', '%0, fold = "exact"')))
    dir:ok "lm build m.lua && lm conflicts decide R 2 state --value gone --reason r && lm explain R 2"
    dir:ok "echo S3,3,open >> a.csv && lm build m.lua"
    assert.equal("_entity_id,s\n2,S2\n", dir:ok "lm get R --filter state=gone --columns _entity_id,s -o csv")
  end)

  describe("that leave and return", function()
    local function decided_after(dir, a, b)
      dir:write("a.csv", "s,phone,state\nS2,2,open\n" .. a)
      dir:write("b.csv", "s,phone,state\nP2,2,closed\n" .. b)
      return dir:ok "lm build m.lua > /dev/null && lm get R --filter state=gone --columns _entity_id,s -o csv"
    end

    local function left()
      local dir = built()
      dir:ok "lm conflicts decide R 1 state --value gone --reason r"
      assert.equal("_entity_id,s\n", decided_after(dir, "", ""))
      return dir
    end

    it("holds again, each time", function()
      local dir <close> = left()
      assert.equal("_entity_id,s\n3,S1\n", decided_after(dir, "S1,1,open\n", "P1,1,closed\n"))
      decided_after(dir, "", "")
      assert.equal("_entity_id,s\n", decided_after(dir, "", "P1,1,closed\n"))
      assert.equal("_entity_id,s\n4,S1\n", decided_after(dir, "S1,1,open\n", "P1,1,closed\n"))
      dir:ok "lm check && lm conflicts undo R 4 state"
    end)

    it("is not given to other rows, nor holds for other values", function()
      local dir <close> = left()
      assert.equal("_entity_id,s\n", decided_after(dir, "S7,1,open\n", "P7,1,closed\n"))
      assert.equal("_entity_id,s\n", decided_after(dir, "S1,1,open\n", "P1,1,sold\n"))
      assert.matches("\nR,4,state,gone,,reopened,", dir:ok "lm conflicts decisions -o csv", 1, true)
    end)

    it("does not follow a row that had gone over to another entity", function()
      local dir <close> = built()
      dir:ok "lm conflicts decide R 1 state --value gone --reason r"
      decided_after(dir, "S1,1,open\nS3,3,open\n", "P1,3,closed\n")
      decided_after(dir, "S3,3,open\n", "P1,3,closed\n")
      assert.equal("_entity_id,s\n", decided_after(dir, "S3,3,open\nS4,4,open\n", "P1,4,closed\n"))
      assert.equal("_entity_id,s\n5,S1\n", decided_after(dir, "S1,1,open\n", "P5,1,closed\n"))
    end)

    it("holds again when its last row joins one that had left before it", function()
      local dir <close> = built()
      dir:ok "lm conflicts decide R 1 state --value gone --reason r"
      decided_after(dir, "S1,1,open\n", "P1,3,closed\n")
      decided_after(dir, "", "")
      decided_after(dir, "", "P1,1,closed\n")
      assert.equal("_entity_id,s\n4,S1\n", decided_after(dir, "S1,1,open\n", "P1,1,closed\n"))
    end)

    it("goes with the row of the earliest source, as an id does", function()
      local dir <close> = left()
      decided_after(dir, "S1,1,open\n", "P1,9,closed\n")
      assert.equal("_entity_id,s\n3,S1\n", decided_after(dir, "S1,1,open\n", "P1,1,closed\n"))
    end)

    it("holds again after a merge that is undone", function()
      local dir <close> = built()
      decided_after(dir, "S1,1,open\n", "P1,1,closed\nP3,3,closed\n")
      decided_after(dir, "S1,1,open\nS3,3,open\n", "P1,1,closed\nP3,3,closed\n")
      dir:ok "lm conflicts decide R 3 state --value gone --reason r"
      assert.equal("_entity_id,s\n", decided_after(dir, "S1,3,open\n", "P3,3,closed\n"))
      assert.equal("_entity_id,s\n4,S3\n", decided_after(dir, "S1,1,open\nS3,3,open\n", "P3,3,closed\n"))
    end)

    it("stays with an entity that lives on", function()
      local dir <close> = built()
      dir:ok "lm conflicts decide R 1 state --value gone --reason r"
      decided_after(dir, "S1,1,open\n", "")
      assert.equal("_entity_id,s\n1,S1\n", decided_after(dir, "S1,1,open\nS5,5,open\n", "P1,5,closed\nP3,1,closed\n"))
    end)
  end)

  it("is taken from a worklist only by the store that listed it", function()
    local dir <close> = built()
    dir:ok("lm conflicts list --cells --column state -o csv | sed 's/,,,,,k/,,t_b,,,k/' > w.csv && " .. OTHER)
    assert.matches("listed from another store", (select(2, dir:run "lm --store other.db conflicts import w.csv")))
    assert.equal("Imported 2 decisions.\n", dir:ok "lm conflicts import w.csv")
  end)

  it("goes with the identities that a new mask hides", function()
    local dir <close> = built()
    dir:ok "lm entity assert-distinct R --left t_a:S1 --right t_b:P1"
    dir:ok [[sed 's/trim "s"/mask "phone"/' m.lua > n.lua && lm build n.lua && lm build m.lua]]
    dir:ok [[sed -i 's/trim "s"/mask { column = "s", keep_last = 1 }/' m.lua]]
    assert.matches("identities of t_a, and so removes 1 assertion\n", (select(2, dir:run "lm build m.lua")))
    assert.equal("0\n", (dir:run "cat lm.db* | grep -c t_aS1"))
  end)
end)
