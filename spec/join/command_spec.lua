local scratch = require "spec.support.scratch"

local FILES = {
  ["sales.csv"] = "code,n\nDE,1\nXX,2\nCG,3\nCG,4\n",
  ["lands.csv"] = "iso,name\nCG,Congo\nDE,Germany\nCG,Kongo\nFR,France\n",
}
local INNER = "code,n,name\nDE,1,Germany\nCG,3,Congo\nCG,3,Kongo\nCG,4,Congo\nCG,4,Kongo\n"

describe("lm join", function()
  it("joins a file or a pipe, writes the unmatched rows, and makes no store", function()
    for _, left in ipairs { "lm join sales.csv", "cat sales.csv | lm join -" } do
      local dir <close> = scratch(FILES)
      local result = { dir:run(left .. " lands.csv --on code=iso --kind inner --unmatched rest.csv -o csv") }
      assert.same({ INNER, "Wrote 1 unmatched row to rest.csv.\n", 0 }, result)
      assert.equal("code,n\nXX,2\n", dir:read "rest.csv")
      assert.is_nil(dir:read "lm.db")
    end
  end)

  it("reads other formats, whose numbers meet text by value", function()
    local dir <close> =
      scratch { ["a.csv"] = "id\n1.0\n", ["b.jsonl"] = '{"id": 1, "x": "one"}\n{"id": 2, "x": "two"}\n' }
    assert.equal("id,x\n1.0,one\n2,two\n", dir:ok "lm join a.csv b.jsonl --on id --kind outer -o csv")
  end)

  it("prints nothing for a bad row near the start, and says when its output is incomplete", function()
    local dir <close> = scratch { ["a.csv"] = "id\n1\n\xE9\n", ["b.csv"] = "id,x\n1,y\n" }
    local message = "Error 400: a.csv:%d: the row has bytes that are not UTF-8; name the file's encoding, "
      .. "as in --encoding windows-1252\n"
    assert.same({ "", message:format(3), 1 }, { dir:run "lm join a.csv b.csv --on id -o json" })
    dir:write("a.csv", "id\n" .. ("1234567\n"):rep(200000) .. "\xE9\n")
    assert.same(
      { "", message:format(200002) .. "  The rows printed so far are not the whole join.\n", 1 },
      { dir:run "lm join a.csv b.csv --on id -o csv > out.csv" }
    )
  end)

  it("reads a file in another encoding", function()
    local dir <close> = scratch { ["a.csv"] = "id\né\n", ["b.csv"] = "id,x\n\xE9,1\n" }
    assert.equal("id,x\né,1\n", dir:ok "lm join a.csv b.csv --on id --encoding b.csv=latin1 -o csv")
  end)

  it("streams a left side that has no end", function()
    local dir <close> = scratch(FILES)
    local command = "(echo code,n; yes DE,1) | lm join - lands.csv --on code=iso --kind first -o csv | head -2"
    assert.equal("code,n,name\nDE,1,Germany\n", (dir:run(command)))
  end)

  it("refuses before it writes anything, in its own options' terms", function()
    local dir <close> = scratch(FILES)
    local function refused(arguments)
      local out, err, status = dir:run("cat sales.csv | lm join -o csv " .. arguments)
      assert.same({ "", 1 }, { out, status })
      return err
    end
    assert.equal(
      "Error 400: join: many-to-many matches would give 4 rows, more than the limit of 3 rows\n"
        .. '  "CG": 2 left rows x 2 right rows\n  Add to the key, use the kind first or list, or raise --max-rows.\n',
      refused "- lands.csv --on code=iso --max-rows 3 --unmatched rest.csv"
    )
    assert.is_nil(dir:read "rest.csv")
    assert.equal(
      'Error 400: --map: sales.csv and sales.csv both have "n"; '
        .. "rename or leave out the second file's with --map COL=NAME,...\n",
      refused "sales.csv sales.csv --on code"
    )
    assert.equal(
      'Error 400: --on: lands.csv has no column "code"; use one of: iso, name\n',
      refused "sales.csv lands.csv --on code"
    )
    dir:write("ragged.csv", "code\nDE\nDE,1\n")
    assert.equal(
      "Error 400: ragged.csv:3: the row has 2 cells where the table has 1 column; "
        .. "put quotes around a cell that holds the separator\n",
      refused "sales.csv ragged.csv --on code"
    )
    assert.equal(
      "Error 400: --unmatched: lands.csv is one of the files to join; name another\n",
      refused "sales.csv lands.csv --on code=iso --unmatched lands.csv --force"
    )
  end)
end)
