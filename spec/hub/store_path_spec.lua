local scratch = require "spec.support.scratch"

describe("the path of a store", function()
  it("cannot be a folder", function()
    local dir <close> = scratch { ["in/a.csv"] = "id\n1\n" }
    local message = "Error 400: the store in/ is a folder; name a file, such as in/lm.db\n"
    assert.same({ "", message, 1 }, { dir:run "lm --store in/ list" })
  end)
end)
