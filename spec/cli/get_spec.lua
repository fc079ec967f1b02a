local shop = require "spec.support.shop"

local function with_many_rows(count)
  local dir = shop { built = false }
  dir:ok(("seq %d | sed 's/$/,1/' >> erp.csv && lm build shop.lua"):format(count))
  return dir
end

describe("lm get", function()
  it("filters, sorts and cuts", function()
    local dir <close> = shop()
    assert.equal(
      "AMOUNT  ID\n30      C\n",
      dir:ok "lm get order --filter 'amount>10' --filter id!=X --sort -amount --columns amount,id --offset 1"
    )
  end)

  it("shows a hundred rows unless told how many", function()
    local dir <close> = with_many_rows(150)
    assert.same(
      { "101\n", "These are the first 100 rows; -o csv, -o json and -o jsonl give them all.\n", 0 },
      { dir:run "lm get erp | wc -l" }
    )
    assert.same({ "121\n", "", 0 }, { dir:run "lm get erp --limit 120 | wc -l" })
    assert.same({ "154\n", "", 0 }, { dir:run "lm get erp -o csv | wc -l" })
  end)

  it("ends quietly when its reader leaves", function()
    local dir <close> = with_many_rows(20000)
    assert.same({ "[\n", "", 0 }, { dir:run "lm get erp -o json | head -1" })
  end)

  it("guards formulas unless verbatim", function()
    local dir <close> = shop()
    local command = "lm get crm --columns note --limit 1 -o csv"
    assert.same(
      { "note\n'=1+1\n", "1 cell that a spreadsheet would run got a leading '; --verbatim turns that off.\n", 0 },
      { dir:run(command) }
    )
    assert.same({ "note\n=1+1\n", "", 0 }, { dir:run(command .. " --verbatim") })
  end)
end)
