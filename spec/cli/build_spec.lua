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
