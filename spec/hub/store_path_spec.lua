local scratch = require "spec.support.scratch"

describe("the path of a store", function()
  local function refused(command)
    local manifest = 'local lm = require "lm" return lm.connector { name = "a", from = lm.csv "in/a.csv" }'
    local dir <close> = scratch { ["m.lua"] = manifest, ["in/a.csv"] = "id\n1\n" }
    return (select(2, dir:run(command)))
  end

  it("cannot be a folder", function()
    assert.equal("Error 400: the store in/ is a folder; name a file, such as in/lm.db\n", refused "lm --store in/ list")
  end)

  it("needs its folder", function()
    assert.equal(
      "Error 400: cannot make the store db/a.db: its folder does not exist; make it first\n",
      refused "lm --store db/a.db build m.lua"
    )
  end)
end)
