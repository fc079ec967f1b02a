local Flow = require "lm.flow"
local deliver = require "lm.write.deliver"
local scratch = require "spec.support.scratch"

local function flow()
  return Flow.of_rows("t", { { name = "a", type = "text" } }, { { a = "=x" } })
end

local function refusal(target)
  return tostring(select(2, pcall(deliver.prepare, flow(), target)))
end

describe("delivering to a file", function()
  it("shows nothing in the folder until the commit", function()
    local dir <close> = scratch()
    local pending <close> = deliver.prepare(flow(), { to = dir:path "out.CSV" })
    assert.same({ "", 1, 1 }, { dir:ok "ls -A", pending.rows, pending.guarded })
    pending:commit()
    assert.same({ "out.CSV\n", "a\n'=x\n" }, { dir:ok "ls -A", dir:read "out.CSV" })
  end)

  it("leaves the earlier file whole when it is discarded or its rows fail", function()
    local dir <close> = scratch { ["out.csv"] = "old" }
    deliver.prepare(flow(), { to = dir:path "out.csv" }):close()
    local failing = flow()
    failing:each(function()
      error("broken", 0)
    end)
    assert.matches("^broken\n", select(2, pcall(deliver.prepare, failing, { to = dir:path "out.csv" })))
    assert.same({ "out.csv\n", "old" }, { dir:ok "ls -A", dir:read "out.csv" })
  end)

  it("writes a file of many megabytes byte for byte", function()
    local dir <close> = scratch()
    local rows, lines = {}, { "a" }
    for i = 1, 3000 do
      rows[i] = { a = (i .. ";"):rep(i == 1500 and 500000 or 150) }
      lines[i + 1] = rows[i].a
    end
    deliver.prepare(Flow.of_rows("t", { { name = "a", type = "text" } }, rows), { to = dir:path "out.csv" }):commit()
    assert.is_true(table.concat(lines, "\n") .. "\n" == dir:read "out.csv")
  end)

  it("keeps the file's permissions, and a link to it", function()
    local dir <close> = scratch { real = "old" }
    dir:ok "chmod 640 real && ln -s real out.ndjson"
    deliver.prepare(flow(), { to = dir:path "out.ndjson" }):commit()
    assert.same({ "640\nreal\n", '{"a": "=x"}\n' }, { dir:ok "stat -c %a real; readlink out.ndjson", dir:read "real" })
  end)

  it("refuses a missing folder, and what is not a file", function()
    local dir <close> = scratch()
    dir:ok "mkfifo pipe.csv"
    assert.equal(
      ("Error 400: cannot write %s: its folder does not exist; make it first"):format(dir:path "no/out.csv"),
      refusal { to = dir:path "no/out.csv" }
    )
    assert.equal(
      ("Error 400: cannot write %s: it is not a regular file; name a file"):format(dir:path "pipe.csv"),
      refusal { to = dir:path "pipe.csv" }
    )
  end)

  it("needs a known extension or format", function()
    assert.is_nil(deliver.check { to = "/out.txt", format = "csv" })
    assert.matches(
      "^cannot tell the format of /out.txt; end it in one of: .csv, .json",
      deliver.check { to = "/out.txt" }
    )
    assert.equal('there is no format "cvs"; did you mean "csv"?', deliver.check { to = "/out.txt", format = "cvs" })
  end)
end)
