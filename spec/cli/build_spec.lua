local shop = require "spec.support.shop"

describe("lm build", function()
  it("sums up what it did, and then that nothing changed", function()
    local dir <close> = shop { built = false }
    local out, err = dir:run "lm build shop.lua"
    assert.matches("^connector erp: 3 rows in t_erp\n  3 rows read\n.*\nentity Order: 3 rows in v_order\n  ", out)
    assert.matches("\nDone in %d+%.%d%d s%.\n$", out)
    assert.equal("", err)
    assert.equal(
      "connector erp: unchanged\nconnector crm: unchanged\nentity Order: unchanged\nUp to date: nothing changed.\n",
      dir:ok "lm build shop.lua"
    )
  end)

  it("gives its summary as rows in another format", function()
    local dir <close> = shop()
    assert.equal(
      "kind,name,table,status,rows,facts\nconnector,erp,t_erp,built,3,3 rows read\n",
      dir:ok "lm build shop.lua --force -o csv | sed -n 1,2p"
    )
  end)

  it("counts the cells that an export guarded", function()
    local dir <close> = shop()
    dir:write("out.lua", 'return require("lm").export { table = "Order", to = "out.csv" }')
    assert.equal(
      "1 cell that a spreadsheet would run got a leading '; --verbatim turns that off.\n",
      (select(2, dir:run "lm build out.lua"))
    )
  end)

  it("writes an export again when --verbatim comes or goes", function()
    local dir <close> = shop()
    dir:write("out.lua", 'return require("lm").export { table = "crm", to = "out.csv", columns = "note", limit = 1 }')
    for _, step in ipairs {
      { "build out.lua", "'=1+1" },
      { "build out.lua --verbatim", "=1+1" },
      { "build out.lua", "'=1+1" },
      { "connector run crm --verbatim", "=1+1" },
    } do
      dir:ok("lm " .. step[1])
      assert.equal("note\n" .. step[2] .. "\n", dir:read "out.csv")
    end
  end)

  it("builds every declaration that a manifest returns, also with no braces around them", function()
    local dir <close> = shop { built = false }
    dir:write("two.lua", 'return require "shop", require("lm").export { table = "erp", to = "out.csv" }')
    assert.matches("\nentity Order: 3 rows.*\nexport out.csv: 3 rows\n", dir:ok "lm build two.lua")
  end)

  it("says when another manifest takes over a name", function()
    local dir <close> = shop()
    dir:write("other.lua", 'local lm = require "lm" return lm.connector { name = "erp", from = lm.csv "crm.csv" }')
    local _, err = dir:run "lm build other.lua"
    assert.matches("^connector erp came from shop.lua, and other.lua declares it differently\n", err)
    assert.equal("", (select(2, dir:run "lm build other.lua")))
  end)

  it("does not take rows for current that a run made under another environment", function()
    local dir <close> = shop { built = false }
    dir:write(
      "m.lua",
      [[
local lm, suffix = require "lm", os.getenv "SUFFIX"
local hook = lm.hooks.cell { column = "id", fn = function(id) return id .. suffix end }
return lm.connector { name = "erp", from = lm.csv "erp.csv", hooks = { hook } }]]
    )
    dir:ok "SUFFIX=1 lm build m.lua && SUFFIX=2 lm connector run erp && SUFFIX=1 lm build m.lua"
    assert.equal("id\nA1\n", dir:ok "lm get erp --columns id --limit 1 -o csv")
    assert.equal("connector erp: unchanged\nUp to date: nothing changed.\n", dir:ok "SUFFIX=1 lm build m.lua")
  end)

  it("does not run other hooks or files than were applied, though the environment now gives them", function()
    local dir <close> = shop { built = false }
    dir:write(
      "m.lua",
      [[
local lm = require "lm"
local hooks = { lm.hooks.cell { column = "id", fn = tostring }, os.getenv "MASK" and lm.hooks.mask "id" }
return lm.connector { name = "erp", from = lm.csv "erp.csv", hooks = hooks }]]
    )
    dir:ok "MASK=1 lm build m.lua && MASK=2 lm connector run erp"
    assert.equal(
      "Error 409: m.lua now declares connector erp otherwise than when it was applied, as if its environment had "
        .. "changed; restore that, or: lm build m.lua\n",
      (select(2, dir:run "lm connector run erp"))
    )
    assert.equal("id\n*\n", dir:ok "lm get erp --columns id --limit 1 -o csv")
    dir:ok "mkdir moved && mv m.lua erp.csv lm.db moved && cd moved && MASK=1 lm connector run erp"
  end)

  it("notes text that is ordered against a number, and a field that is nearly a column", function()
    local dir <close> = shop { built = false }
    dir:write("a.csv", "amount\n75\n200\n")
    dir:write(
      "m.lua",
      [[
local lm = require "lm"
local hooks = { lm.hooks.filter "amount>100", lm.hooks.filter(function(row) return not (row.amuont or row.x) end) }
return lm.connector { name = "a", from = lm.csv "a.csv", hooks = hooks }]]
    )
    local note = "filter: amount is text, in which 75 comes after 100; "
      .. 'to compare numbers, add lm.hooks.parse_number "amount"\n'
    local slip = 'the function at m.lua:2 reads "amuont", which is no column and so is nil; did you mean "amount"?\n'
    assert.equal("m.lua:2: " .. note .. slip, (select(2, dir:run "lm build m.lua")))
    assert.equal(note, (select(2, dir:run "lm get a --filter 'amount<9'")))
    assert.equal("", (select(2, dir:run "lm get a --filter 'amount<a' --filter amount=75")))
  end)

  it("says once that a table which the manifest has dropped stays", function()
    local dir <close> = shop()
    dir:ok "sed -i s/Order/Sale/ shop.lua"
    local note = "shop.lua no longer declares Order, which stays in the store until: lm delete v_order\n"
    assert.equal(note, (select(2, dir:run "lm build shop.lua")))
    assert.equal("", (select(2, dir:run "lm build shop.lua")))
  end)

  it("says how to be rid of a table that the manifest has dropped, when that is in the way", function()
    local dir <close> = shop()
    dir:write("shop.lua", 'local lm = require "lm" return lm.connector { name = "erp", from = lm.csv "new.csv" }')
    dir:write("new.csv", "ref\n1\n")
    local _, err = dir:run "lm build shop.lua"
    assert.matches("\n  shop.lua no longer declares Order, which stays in the store until: lm delete v_order\n$", err)
    dir:ok "lm delete v_order --force && lm build shop.lua"
  end)

  it("fails with a message and no traceback", function()
    local dir <close> = shop { built = false }
    local out, err, status = dir:run "rm crm.csv && lm build shop.lua"
    assert.same({ "", 1 }, { out, status })
    assert.matches("^Error 40%d: [^\n]*crm%.csv[^\n]*\n$", err)
  end)
end)

describe("lm validate, apply and connector run", function()
  it("do the same in steps, in the store that is named", function()
    local dir <close> = shop { built = false }
    assert.matches("\nNo mistakes found.\n$", dir:ok "lm validate -f shop.lua && test ! -e lm.db")
    dir:ok "lm --store s.db apply shop.lua && lm connector run erp --store s.db && LM_STORE=s.db lm connector run crm"
    assert.equal("id\nA\nB\nC\n", dir:ok "lm get Order --store=s.db --columns id -o csv && test ! -e lm.db")
  end)
end)
