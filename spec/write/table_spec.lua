local hubs = require "spec.support.hubs"
local render_rows = require("lm.write.table").render_rows
local written = require "spec.support.written"

describe("table output", function()
  it("aligns columns under upper-case headers, with no spaces at the ends", function()
    local text = written("table", { "id", "café", "n bigint" }, { { "SO-1", "x", 1 }, { "2" }, { nil, nil, 30 } })
    assert.equal("ID    CAFÉ  N\nSO-1  x     1\n2\n            30\n", text)
  end)

  it("counts the columns that characters take", function()
    assert.equal(
      "A     B\n東京  1\nq\u{301}     2\n",
      (written("table", { "a", "b" }, { { "東京", 1 }, { "q\u{301}", 2 } }))
    )
  end)

  it("lets no cell command the terminal", function()
    local text = written("table", { "a" }, { { "\27[2J\r\n\t\u{9B}\u{202E}" } })
    assert.equal("A\n\\x1B[2J\\r\\n\\t\\x9B\\u202E\n", text)
  end)

  it("does not widen every line for one huge cell", function()
    local long = ("x"):rep(5000)
    assert.equal("A  B\n" .. long .. "  1\ny  2\n", (written("table", { "a", "b" }, { { long, 1 }, { "y", 2 } })))
  end)

  it("lines up rows of many batches, and needs no file for the first hundred", function()
    local _ <close> = hubs.tuned { chunk_rows = 2 }
    local hub <close>, rows, open = hubs.open(), {}, spy.on(require "lm.core.spill", "open")
    finally(function()
      open:revert()
    end)
    for k = 1, 1500 do
      rows[k] = { k, "x" }
    end
    hub:build { hubs.feed("t", { "k", "s" }, rows) }
    local function shown(query)
      open:clear()
      local lines = {}
      local output = {
        write = function(_, batch)
          lines[#lines + 1] = batch:bytes()
          return true
        end,
      }
      local flow <close> = hub:flow("t", query)
      require("lm.write.table").write(flow, output, {})
      return table.concat(lines)
    end
    assert.matches("^K     S\n1     x\n.*\n1500  x\n$", shown {})
    assert.spy(open).was_called()
    assert.matches("^K    S\n1    x\n.*\n100  x\n$", shown { limit = 100 })
    assert.spy(open).was_not_called()
  end)

  it("tells whether it left rows out", function()
    local rows = { { "x" }, { "y" } }
    assert.same({ "A\nx\n", { rows = 1, guarded = 0, more = true } }, { written("table", { "a" }, rows, { most = 1 }) })
    assert.is_false(select(2, written("table", { "a" }, rows, { most = 2 })).more)
  end)
end)

describe("rows held by Lua", function()
  it("print their conflicts in the order of the columns", function()
    local columns = { { name = "z" }, { name = "a" }, { name = "_conflicts", type = "conflicts" } }
    local conflicts = { a = { { src = "t_a" } }, z = { { src = "t_a", value = "1" }, { src = "t_b", value = "2" } } }
    assert.equal(
      "Z  A      _CONFLICTS\n1  false  "
        .. '{"z": [{"src": "t_a", "value": "1"}, {"src": "t_b", "value": "2"}], "a": [{"src": "t_a", "value": null}]}',
      render_rows(columns, { { z = 1, a = false, _conflicts = conflicts } })
    )
  end)

  it("say how many there are beyond the first hundred", function()
    local rows = {}
    for i = 1, 101 do
      rows[i] = { n = i }
    end
    assert.matches("\n100\n%(the first 100 of 101 rows%)$", render_rows({ { name = "n" } }, rows))
  end)
end)
