local hubs = require "spec.support.hubs"
local lm = require "lm"
local scratch = require "spec.support.scratch"

describe("stored rejects", function()
  it("are cut into small chunks, and listed by line whichever hook found them", function()
    local _ <close> = hubs.tuned { chunk_bytes = 4000 }
    local lines, expected = { "a,b,note" }, {}
    for line = 2, 41 do
      lines[line] = ("x%d,y%d,%s"):format(line, line, ("n"):rep(300))
      expected[#expected + 1] = ("%d a x%d %s"):format(line, line, lines[line])
      expected[#expected + 1] = ("%d b y%d %s"):format(line, line, lines[line])
    end
    local dir <close> = scratch { ["t.csv"] = table.concat(lines, "\n") }
    local hub <close> = hubs.open()
    local hooks = {}
    for i, column in ipairs { "a", "b" } do
      hooks[i] = lm.hooks.parse_number { column = column, decimal_separator = "." }
    end
    hub:build(lm.connector { name = "t", from = lm.csv(dir:path "t.csv"), hooks = hooks, on_error = "empty" })

    local found = {}
    for i, reject in ipairs(hub:rejects "t") do
      found[i] = ("%d %s %s %s"):format(reject.line, reject.column, reject.value, reject.raw)
    end
    assert.same(expected, found)
    local session <close> = hub.store:read()
    assert.is_true(session.database:run("SELECT max(length(data)) AS most FROM rejects")[1].most < 2000)
  end)
end)
