local landed = require "spec.support.landed"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local scratch = require "spec.support.scratch"

local function read(content, options, on_error)
  local dir <close> = scratch()
  options = options or {}
  options.path = dir:write("t.csv", content)
  return landed { from = lm.csv(options), on_error = on_error }
end

local function refused(content, options)
  return (refusal(read, content, options):gsub("^Error 400: ", ""))
end

--- The lines and raw texts of the rows that are set aside, and the first cells of the others.
local function sorted_out(content)
  local result, bad, good = read(content, nil, "reject"), {}, {}
  for i, reject in ipairs(result.rejects) do
    bad[i] = reject.line .. ": " .. reject.raw
  end
  for i, row in ipairs(result.rows) do
    good[i] = row[1]
  end
  return { bad = bad, good = good }
end

describe("lm.csv", function()
  describe("gives one table for", function()
    local forms = {
      { "plain text", "id,town\n1,Nîmes\n2,Lyon\n" },
      { "a BOM, quotes, CRLF and no last line end", '\u{FEFF}"id","town"\r\n"1","Nîmes"\r\n"2","Lyon"' },
      { "tabs, CR and decomposed accents", "id\ttown\r1\tNi\u{302}mes\r2\tLyon\r" },
      { "bars and mixed line ends", "id|town\r\n1|Nîmes\n2|Lyon\r" },
      { "spaces around cells and names", '" id\u{A0}", town \n1 , "Nîmes" \n 2,\tLyon\n' },
      { "a separator after every row", "id;town;\n1;Nîmes;\n2;Lyon;\n" },
      { "a separator after the data only", "id,town\n1,Nîmes,\n2,Lyon,\n" },
      { "a separator after the header only", "id,town,\n1,Nîmes\n2,Lyon\n" },
      { "a sep= line", "sep=:\nid:town\n1:Nîmes\n2:Lyon\n", skipped = 1 },
      { "blank and empty rows", '\n;\nid;town\n1;Nîmes\n  \n"";""\n2;Lyon\n;;;\n\n', skipped = 6 },
      { "a blank line after every row", "id,town\r\r\n1,Nîmes\r\r\n2,Lyon\r\r\n", skipped = 3 },
      { "a title", "Towns\nid,town\n1,Nîmes\n2,Lyon\n", skipped = 1 },
      { "a padded title", "Towns,\n,\nid,town\n1,Nîmes\n2,Lyon\n", skipped = 2 },
      { "a title with another separator", "Towns, July\n\nid;town\n1;Nîmes\n2;Lyon\n", skipped = 2 },
      { "a title with a stray quote", '"Big" towns\n\nid,town\n1,Nîmes\n2,Lyon\n', skipped = 2 },
      { "a title wider than the table", "Towns, July, all, open\n\nid,town\n1,Nîmes\n2,Lyon\n", skipped = 2 },
      { "comments above it", "# Made: today\n# By: us\nid,town\n1,Nîmes\n2,Lyon\n", skipped = 2 },
      { "skipped lines", 'a,"b\n\nid,town\n1,Nîmes\n2,Lyon\n', { skip = 2 }, skipped = 2 },
      { "no header", "1;Nîmes\n2;Lyon\n", { header = false, columns = { "id", "town" } } },
      { "Windows-1252", "id,town\n1,N\238mes\n2,Lyon\n", { encoding = "windows-1252" } },
      { "UTF-16", "\255\254" .. ("id\ttown\r\n1\tN\238mes\r\n2\tLyon\r\n"):gsub(".", "%0\0"), { encoding = "UTF-16" } },
    }
    for _, form in ipairs(forms) do
      it(form[1], function()
        local result = read(form[2], form[3])
        assert.same({ "id:text", "town:text" }, result.columns)
        assert.same({ { "1", "Nîmes" }, { "2", "Lyon" } }, result.rows)
        assert.equal(form.skipped or 0, result.account.skipped)
      end)
    end
  end)

  it("keeps what quotes hold, and a quote inside an unquoted cell", function()
    assert.same(
      { { ' a,"b" ', "c\r\nd" }, { '3/4" hose', '1/2" tap' } },
      read('x,y\n" a,""b"" ","c\r\nd"\n3/4" hose,1/2" tap\n').rows
    )
  end)

  it("makes null only of empty and listed cells", function()
    local content = 'a,b,c,d\nNA,"",,"NULL"\n'
    assert.same({ { "NA", false, false, "NULL" } }, read(content).rows)
    assert.same({ { false, false, false, false } }, read(content, { null = { "NA", "NULL" } }).rows)
  end)

  it("keeps spaces with trim = false", function()
    assert.same({ { " 1 ", " ", "b" } }, read('a,b,c\n 1 , , "b"\n', { trim = false }).rows)
  end)

  it("names a column that has values but no name by its position", function()
    assert.same({ "column_1:text", "a:text", "b:text", "column_4:text" }, read(",a,b,,\n0,x,y,z,\n1,x,y,,\n").columns)
  end)

  it("takes other separators as text in a table of one column", function()
    assert.same({ { "a;b" }, { false }, { "c" } }, read('to\na;b\n""\nc\n').rows)
  end)

  it("is not misled by separators inside cells", function()
    assert.same({ { "1", "a|b|c" } }, read("id,tags\n1,a|b|c\n").rows)
    assert.same({ { "1,5", "2,5" } }, read("a;b\n1,5;2,5\n").rows)
  end)

  it("takes a header alone as a table of no rows", function()
    assert.same({ "a:text", "b:text" }, read("a,b").columns)
    assert.same({}, read("a,b").rows)
  end)

  it("asks what to do with a last row of totals", function()
    local content = 'town,zip,sum\nLyon,69,1\nTotal,,2\n"TOTAL:",,3.00\n\n'
    assert.equal(
      't.csv:4: the row looks like the totals of those above it; set totals = "skip", or "keep" if it is data',
      refused(content)
    )
    local skipping = read(content, { totals = "skip" })
    assert.same({ 2, 2 }, { #skipping.rows, skipping.account.skipped })
    assert.equal(3, #read(content, { totals = "keep" }).rows)
    assert.equal(1, #read("id,town,sum\n1,Lyon,2\n,Total,2\n", { totals = "skip" }).rows)
    assert.equal(2, #read("firm,town,n\nShell,Leek,1\nTotal,Paris,2\n").rows)
  end)

  it("knows totals before a footer and between files too, wherever a batch ends", function()
    local content = "id,sum\n1,3\nTotal,3\nid,sum\n2,4\n3,1\nTotal,5\n\n\nPrinted,today\n"
    for rows = 1, 5 do
      local _ <close> = require("spec.support.hubs").tuned { chunk_rows = rows }
      assert.matches("^t.csv:3: the row looks like the totals", refused(content))
      local skipping = read(content, { totals = "skip" })
      assert.same({ 4, 5 }, { #skipping.rows, skipping.account.skipped })
      local spaced = ("firm,n\nShell,1\nTotal,2\nBP,3\nTotal,6\n\nEni,1\nTotal,1\n"):gsub("\n", "\r\r\n")
      assert.equal(4, #read(spaced, { totals = "skip" }).rows)
      assert.equal(4, #read("no,n\n#1,1\n#2,2\n\nTotal,3\n\n#3,4\n#4,5\n\nTotal,9\n", { totals = "skip" }).rows)
    end
  end)

  describe("stops at", function()
    it("a row of another width", function()
      assert.equal("t.csv:3: the row has 1 cell where the table has 2 columns", refused "a,b\n1,2\n3\n4,5\n")
      assert.equal(
        "t.csv:3: the row has 3 cells where the table has 2 columns; put quotes around a cell that holds the separator",
        refused "name,note\nAda,x\nKing, Ada,\n"
      )
    end)

    it("a flawed quote", function()
      assert.equal(
        't.csv:2: the row opens a quote that is not closed; close it, and write a quote inside quotes as ""',
        refused 'a,b\n"1,2\n3,4\n'
      )
      assert.equal(
        't.csv:2: the row has text after a closing quote; write a quote inside quotes as ""',
        refused 'a,b\n"1"x,2\n'
      )
    end)

    it("bytes that are not in the encoding", function()
      assert.equal(
        [[t.csv:2: the row has bytes that are not UTF-8; name the file's encoding, as in encoding = "windows-1252"]],
        refused "a,b\nN\238mes,2\n"
      )
      assert.equal(
        [[t.csv:1: the header is not UTF-8 text; name the file's encoding, as in encoding = "UTF-16"]],
        refused("\255\254" .. ("a,b\n1,2\n"):gsub(".", "%0\0"))
      )
      for _, options in ipairs {
        { encoding = "windows-1252" },
        { encoding = "windows-1250" },
        { encoding = "latin1", header = false, columns = { "a", "b" } },
      } do
        assert.equal(
          "t.csv:1: the file starts with the mark of UTF-8, so it is not in another encoding; leave out encoding",
          refused("\u{FEFF}a,b\nNîmes,2\n", options)
        )
      end
      assert.equal(
        "t.csv:3: the byte 0x81 is not windows-1252; set `encoding` to the one the file is in",
        refused("a\r\nb\r\n\129\r\n", { encoding = "windows-1252" })
      )
    end)

    it("a duplicate header", function()
      assert.equal(
        't.csv:1: columns 1 and 3 are both called "a"; '
          .. "rename one, or name them all with header = false, skip = 1 and columns",
        refused "a,b,a \n1,2,3\n"
      )
    end)

    it("an empty file", function()
      assert.equal("t.csv is empty; it needs at least a header", refused "\u{FEFF}\n")
    end)

    it("a first row that may be a title or the header", function()
      local message =
        "t.csv:1: cannot tell whether this row or line %d is the header; set skip = 0 if this one is, or skip = %d"
      assert.equal(message:format(2, 1), refused "name\nKing, Ada\nBoole, George\n")
      assert.equal(message:format(2, 1), refused "amount\n1,5\n2,5\n")
      assert.equal(message:format(3, 2), refused "Towns, July\n\nid,town\n1,Lyon\n")
      assert.equal(message:format(4, 3), refused "id,town\n1,Lyon\n\nsku,size,count,price\nA,1,2,3\nB,1,2,3\n")
      assert.equal(message:format(3, 2), refused "Sales,,\n\ntown,2025,2026\nLyon,1,2\n")
      local statement = "Account:;12345;;\nPeriod:;July;;\n;;;\nday;text;sum;left\n1.7.26;a;5;5\n2.7.26;b;6;11\n"
      assert.equal(message:format(4, 3), refused(statement))
    end)

    it("two separators that fit alike", function()
      assert.equal(
        't.csv: both "," and ";" split every row; set separator = "," or separator = ";"',
        refused "item;price, net\nnut;1,5\n"
      )
    end)

    it("its limits", function()
      assert.equal("t.csv:1: the header has more than 16384 columns, which is the limit", refused(("a,"):rep(50000)))
      assert.equal(
        "t.csv:2: the row is longer than 64 MiB, which is the limit",
        refused("a\n" .. ("x"):rep(1024):rep(65 << 10), { separator = "," })
      )
    end)

    it("options that do not go together", function()
      assert.equal(
        "Error 400: SPEC: csv.columns: is missing; with header = false, list the columns' names",
        refusal(function()
          return lm.csv { path = "a.csv", header = false }
        end)
      )
    end)
  end)

  describe("sets a bad row aside without its neighbours:", function()
    it("a quote that never closes", function()
      assert.same({ bad = { '3: "2,b' }, good = { "1", "3" } }, sorted_out 'n,t\n1,a\n"2,b\n3,c\n')
    end)

    it("a quote that the next row's first quote would close", function()
      assert.same({ bad = { '2: "1","a' }, good = { "2", "3" } }, sorted_out 'n,t\n"1","a\n"2","b"\n"3","c"\n')
    end)

    it("a quote that a stray one would close", function()
      assert.same({ bad = { '2: "1,a' }, good = { "2", "3" } }, sorted_out 'n,t\n"1,a\n2,b\n3,5"\n')
    end)

    it("a row of several lines that is too wide", function()
      assert.same({ bad = { '4: 2,x,"b\nc"' }, good = { "1", "3" } }, sorted_out 'n,t\n1,"a\r\na"\n2,x,"b\nc"\n3,d\n')
    end)

    it("bytes that are not UTF-8, which it spells out", function()
      assert.same({ bad = { "2: 1,é\\xEE" }, good = { "2" } }, sorted_out "n,t\n1,é\238\n2,é\n")
    end)
  end)
end)

describe("CSV files put end to end", function()
  it("lose their later headers, which are counted", function()
    local result = read '\239\187\191id,"a b"\r\n1,x\r\n\239\187\191id,"a b"\r\nid,y\nid,"a b"\n'
    assert.same({ { { "1", "x" }, { "id", "y" } }, 2 }, { result.rows, result.account.skipped })
    assert.same({ { "id" } }, read("id\nid\n").rows)
  end)
end)
