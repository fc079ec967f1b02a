local written = require "spec.support.written"

describe("CSV output", function()
  it("spells each type, and null as nothing", function()
    local columns = { "t", "n numeric", "i bigint", "d date", "at timestamp", "b boolean", "_conflicts conflicts" }
    local rows = { { "é", "-980.50", -7, "2026-07-04", "2026-07-01T14:30:00Z", false }, {} }
    assert.equal(
      "t,n,i,d,at,b,_conflicts\né,-980.5,-7,2026-07-04,2026-07-01T14:30:00Z,false,{}\n,,,,,,{}\n",
      (written("csv", columns, rows))
    )
  end)

  it("keeps a row whose only cell is null", function()
    assert.equal('a\nx\n""\n', (written("csv", { "a" }, { { "x" }, {} })))
  end)

  it("has a header when there are no rows", function()
    assert.same({ 'a,"b,c"\n', { rows = 0, guarded = 0 } }, { written("csv", { "a", "b,c" }, {}) })
  end)

  it("joins a list with commas", function()
    assert.equal('ids\n"C1, C2"\nC3\n', (written("csv", { "ids text[]" }, { { { "C1", "C2" } }, { { "C3" } } })))
  end)

  it("guards and counts what a spreadsheet would run, in the header too", function()
    local rows = { { "=1+1", -1 }, { "@x", -2 }, { "+33 (0)1 23-45" }, { "-A1" }, { "\rx" }, { "-" } }
    local text, counted = written("csv", { "=a", "n bigint" }, rows)
    assert.equal("'=a,n\n'=1+1,-1\n'@x,-2\n+33 (0)1 23-45,\n'-A1,\n\"'\rx\",\n-,\n", text)
    assert.same({ rows = 6, guarded = 5 }, counted)
  end)

  it("guards nothing when verbatim", function()
    local text, counted = written("csv", { "=a" }, { { "=1+1" } }, { verbatim = true })
    assert.same({ "=a\n=1+1\n", 0 }, { text, counted.guarded })
  end)

  it("agrees with a plain model on random text of every length", function()
    math.randomseed(7)
    local rare, rows, lines = { '"', '"', ",", "\n", "\r", "\t", " ", "=", "+", "-", "1", "é" }, {}, { "a,b" }
    for i = 1, 3000 do
      local pieces, odds = {}, 1 << math.random(0, 6)
      for j = 1, math.random(70) do
        pieces[j] = math.random(odds) == 1 and rare[math.random(#rare)] or "x"
      end
      local text = table.concat(pieces)
      rows[i] = { text, "z" }
      if text:find "^[=@\t\r]" or text:find "^[+-].*[^%d .,()/-]" then
        text = "'" .. text
      end
      if text:find '[",\r\n]' or text:find "^[ \t]" or text:find "[ \t]$" then
        text = '"' .. text:gsub('"', '""') .. '"'
      end
      lines[i + 1] = text .. ",z"
    end
    assert.equal(table.concat(lines, "\n") .. "\n", (written("csv", { "a", "b" }, rows)))
  end)
end)
