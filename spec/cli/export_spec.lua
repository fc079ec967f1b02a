local shop = require "spec.support.shop"

describe("lm export", function()
  it("writes the chosen rows, and replaces a file only with --force", function()
    local dir <close> = shop()
    assert.equal("Wrote 1 row to b.csv.\n", dir:ok "lm export erp --to b.csv --filter id=B")
    assert.same(
      { "", "Error 409: b.csv exists; pass --force to replace it\n", 1 },
      { dir:run "lm export erp --to b.csv" }
    )
    assert.equal("id,amount\nB,200\n", dir:read "b.csv")
    dir:ok "lm export erp --to b.csv --force -o jsonl --columns id --limit 1"
    assert.equal('{"id": "A"}\n', dir:read "b.csv")
  end)

  it("leaves the earlier file whole when the new one does not fit", function()
    local dir <close> = shop { built = false }
    dir:ok "seq 30000 | sed 's/$/,1/' >> erp.csv && lm build shop.lua && mkdir out && echo old > out/o.json"
    assert.same(
      { "", "Error 500: cannot write out/o.json: File too large\n", 1 },
      { dir:run "trap '' XFSZ; ulimit -f 512; lm export Order --to out/o.json --force" }
    )
    assert.equal("o.json\nold\n", dir:ok "ls -A out; cat out/o.json")
  end)
end)
