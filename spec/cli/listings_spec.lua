local shop = require "spec.support.shop"

describe("the commands that list", function()
  local dir
  lazy_setup(function()
    dir = shop()
  end)
  lazy_teardown(function()
    dir:__close()
  end)

  it("show declarations of every kind, or of one", function()
    assert.equal("name\nerp\ncrm\nOrder\n", dir:ok "lm list -o csv | cut -d, -f1")
    assert.equal("name\nerp\ncrm\n", dir:ok "lm connector list -o csv | cut -d, -f1")
  end)

  it("show runs, and no rejects", function()
    assert.equal("2\n", dir:ok "lm run list | grep -c Completed")
    assert.equal("", dir:ok "lm rejects erp -o jsonl")
  end)

  it("make conflicts a gate with --fail", function()
    local listed = "ENTITY  KEY  COLUMNS  SOURCES\nOrder   B    amount   t_erp,t_crm\n"
    assert.same({ listed, "", 0 }, { dir:run "lm conflicts list" })
    assert.same({ listed, "", 3 }, { dir:run "lm conflicts list Order --fail" })
  end)

  it("keep that gate shut when there is nothing to check", function()
    assert.same(
      { "", "Error 404: none.db has no entity to check; lm build a manifest, or name another store with --store\n", 1 },
      { dir:run "lm conflicts list --fail --store none.db" }
    )
    dir:ok "lm apply shop.lua --store applied.db"
    local waiting = "Error 409: Order has no rows yet; run the source connectors first, or lm build its manifest\n"
    assert.same({ "", waiting, 1 }, { dir:run "lm conflicts list --fail --store applied.db" })
    assert.same({ "", waiting, 1 }, { dir:run "lm conflicts list order --cells --fail --store applied.db" })
  end)

  it("give a schema for people or as rows", function()
    assert.matches("^connector.v_order\n  id                       text\n", dir:ok "lm source schema --scope desk")
    assert.matches("^table,column,type\nt_crm,id,text\nt_crm,amount,numeric\n", dir:ok "lm source schema -o csv")
  end)

  it("describe hooks from their definitions", function()
    assert.matches("^parse_date: [^\n]+\n  column  .*\n  Example: [%l.]*hooks.parse_date", dir:ok "lm hooks parse_date")
    assert.matches("\nparse_number: ", dir:ok "lm hooks")
    assert.same(
      { "", 'Error 404: there is no hook "parse_dat"; did you mean "parse_date"?\n', 1 },
      { dir:run "lm hooks parse_dat" }
    )
  end)
end)
