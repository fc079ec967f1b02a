local hubs = require "spec.support.hubs"
local sample = require "spec.store.sample"
local scratch = require "spec.support.scratch"

describe("a store of format 1", function()
  it("is sound, reads as a new one does, and can be changed", function()
    local dir <close> = scratch()
    dir:ok 'gunzip < "$ROOT/spec/store/sample-1.db.gz" > kept.db'
    sample.make(dir:path "new.db")
    local kept <close> = hubs.open(dir:path "kept.db")
    local new <close> = hubs.open(dir:path "new.db")
    assert.same({ tables = 5, rows = 86 }, kept:check())
    for name, read in pairs(sample.READS) do
      assert.is_true(name == "runs" or name == "decisions" or read(kept) == read(new), name)
    end
    assert.equal(
      "id,due,amount,item,name,_conflicts\nSO-7,2026-08-01T07:30:00Z,700,i0,Anvil,{}\n",
      sample.READS.one(kept)
    )
    kept:undo("Order", "SO-1", "item")
    assert.equal("i1", kept:get("Order", { filter = { id = "SO-1" } })[1].item)
    kept:delete "Listed"
    assert.same({ tables = 4, rows = 84 }, kept:check())
  end)
end)
