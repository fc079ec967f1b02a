local definition = require "lm.connectors.csv"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local scratch = require "spec.support.scratch"

--- Reads a source to its end. A row reads "file:line cell,cell", and a bad one ends in "!".
local function run(source, mode, seen)
  local result = { rows = {}, notes = {} }
  local context = { connector = { mode = mode }, seen = seen or {}, saw = {}, skipped = 0 }
  function context.notify(note)
    table.insert(result.notes, (note:gsub("[%w_/.-]*/tmp%.%w+/", "")))
  end
  local flow = definition.open(source, context)
  flow.on_faults = error
  for batch in flow:batches() do
    local bad = {}
    for _, fault in ipairs(batch:take_faults(true) or {}) do
      bad[tonumber(fault.cells[flow.hidden.line])] = fault.cells[flow.hidden.raw] .. "!"
    end
    for row = 1, batch:size() do
      local cells, line = {}, batch:get(flow.hidden.line, row)
      for i, column in ipairs(flow.columns) do
        cells[i] = batch:get(column.slot, row) or ""
      end
      local file = batch:get(flow.hidden.file, row):match "[^/]*$"
      table.insert(result.rows, ("%s:%d %s"):format(file, line, bad[line] or table.concat(cells, ",")))
    end
  end
  result.columns = table.concat(require("lm.names").of(flow.columns), ",")
  result.saw, result.skipped = context.saw, context.skipped
  return result
end

local function rows(path)
  return run(lm.csv(path)).rows
end

describe("a source's path", function()
  it("may be a folder, whose files are matched by column name", function()
    local dir <close> = scratch {
      ["in/a.csv"] = "id,town\n1,Lyon\n",
      ["in/b.CSV"] = "TOWN;zip;Id\nNice;06;2\nbad\n",
      ["in/.c.csv"] = "hidden",
      ["in/~$a.csv"] = "lock",
      ["in/notes.md"] = "other",
    }
    local result = run(lm.csv(dir:path "in"))
    assert.equal("id,town,zip", result.columns)
    assert.same({ "a.csv:2 1,Lyon,", "b.CSV:2 2,Nice,06", "b.CSV:3 bad!" }, result.rows)
    assert.same({ 'in/a.csv lacks "zip"; its rows are null there' }, result.notes)
  end)

  it("may be a pattern, unless a file has that very name", function()
    local dir <close> = scratch { ["[x]/a1.csv"] = "n\n1\n", ["[x]/a[1].csv"] = "n\n2\n", ["[x]/y/z/b.csv"] = "n\n3\n" }
    assert.same({ "a[1].csv:2 2" }, rows(dir:path "[x]/a[1].csv"))
    assert.same({ "a1.csv:2 1" }, rows(dir:path "[x]/a[0-9].csv"))
    assert.same({ "a1.csv:2 1", "a[1].csv:2 2" }, rows(dir:path "[x]/*"))
    assert.same({ "a1.csv:2 1", "a[1].csv:2 2", "b.csv:2 3" }, rows(dir:path "**/*.csv"))
  end)

  it("says what may have been meant when it names nothing", function()
    local dir <close> = scratch { ["data/orders.csv"] = "n\n" }
    local function missing(path)
      return refusal(rows, dir:path(path)):match "^Error 404: SPEC: csv: (.*)"
    end
    assert.equal("there is no file data/order.csv; did you mean data/orders.csv?", missing "data/order.csv")
    assert.equal("there is no file dta/orders.csv; did you mean data/orders.csv?", missing "dta/orders.csv")
    assert.equal("no file matches data/*.tsv", missing "data/*.tsv")
  end)

  it("tells which files it reads, and which it would", function()
    local dir <close> = scratch { ["in/a.csv"] = "n\n" }
    local folder, pattern = lm.csv(dir:path "in"), lm.csv(dir:path "**/a*.csv")
    assert.same({ dir:path "in/a.csv" }, definition.files(folder))
    assert.is_true(definition.claims(folder, dir:path "in/b.csv"))
    assert.is_false(definition.claims(folder, dir:path "in/b.json"))
    assert.is_true(definition.claims(pattern, dir:path "x/y/a2.csv"))
    assert.is_false(definition.claims(pattern, dir:path "b.csv"))
  end)

  it("is unchanged only while its files and their bytes are", function()
    local dir <close> = scratch { ["a.csv"] = "n\n1\n", ["b.csv"] = "n\n2\n" }
    local source = lm.csv(dir.folder)
    local seen = run(source).saw
    assert.is_true(definition.unchanged(source, seen))
    dir:ok "cp -p a.csv old && printf 'n\\n7\\n' > a.csv && touch -r old a.csv"
    assert.is_false(definition.unchanged(source, seen))
    dir:ok "mv old a.csv && rm b.csv"
    assert.is_false(definition.unchanged(source, seen))
  end)

  it("fails when its file changes while it is read", function()
    local dir <close> = scratch { ["a.csv"] = "n\n" .. ("1234567\n"):rep(100000) }
    local flow = definition.open(lm.csv(dir:path "a.csv"), { connector = {}, seen = {}, saw = {}, skipped = 0 })
    dir:ok "echo 8 >> a.csv"
    assert.equal("Error 409: a.csv changed while it was read; run again once it is complete", refusal(flow.list, flow))
  end)
end)

describe("gzip", function()
  it("is unpacked, member after member, and then decoded", function()
    local dir <close> = scratch()
    dir:ok [[(printf 'n\n\351\n' | gzip; seq 2 50000 | gzip; head -c 500 /dev/zero) > a.csv.gz]]
    local found = run(lm.csv { path = dir.folder, encoding = "latin1" }).rows
    assert.same({ 50000, "a.csv.gz:2 é", "a.csv.gz:50001 50000" }, { #found, found[1], found[#found] })
  end)

  it("is unpacked wherever a read cuts a header or a checksum", function()
    local dir <close> = scratch()
    dir:ok "echo 1 > r.csv1 && gzip r.csv1"
    local inputs, member = require "lm.core.input", dir:read "r.csv1.gz"
    assert.equal(1, #member % 2) -- So each of its bytes comes last in some block.
    local function digest(path)
      return inputs.digest(inputs.hashed(inputs.gunzip(inputs.file(path, "a"), "a")))
    end
    assert.same(digest(dir:write("a.csv", ("1\n"):rep(1 << 16))), digest(dir:write("a.gz", member:rep(1 << 16))))
  end)

  it("fails when a byte has changed", function()
    local dir <close> = scratch()
    local packed = dir:ok "seq 1000 | gzip > a.gz" and dir:read "a.gz"
    dir:write("a.gz", packed:sub(1, -7) .. string.char(packed:byte(-6) ~ 1) .. packed:sub(-5))
    assert.equal(
      "Error 400: a.gz is a damaged gzip file (its data fails a check); get it again",
      refusal(rows, dir:path "a.gz")
    )
  end)

  it("fails when cut short", function()
    local dir <close> = scratch()
    dir:ok "seq 1000 | gzip | head -c -4 > a.gz"
    assert.equal(
      "Error 400: a.gz is a damaged gzip file (it is cut short); get it again",
      refusal(rows, dir:path "a.gz")
    )
  end)

  it("is refused when it unpacks beyond the limit", function()
    local dir <close> = scratch()
    dir:ok [[head -c 4M /dev/zero | tr '\0' x | gzip > part && for _ in $(seq 80); do cat part; done > a.gz]]
    local inputs = require "lm.core.input"
    assert.equal(
      "Error 400: a.gz unpacks to over 256 MiB and over 200 times its size, which is the limit; "
        .. "if that is right, unpack it first",
      refusal(inputs.digest, inputs.hashed(inputs.gunzip(inputs.file(dir:path "a.gz", "a.gz"), "a.gz")))
    )
  end)
end)

describe("append mode", function()
  local dir, seen
  local function append(options)
    options = options or {}
    options.path = dir.folder
    local result = run(lm.csv(options), "append", seen)
    seen = result.saw
    return result
  end

  before_each(function()
    dir, seen = scratch { ["a.csv"] = "n,t\n1,a\n\nbad\n" }, {}
    assert.same({ "a.csv:2 1,a", "a.csv:4 bad!" }, append().rows)
  end)

  after_each(function()
    dir:__close()
  end)

  it("gives the same columns and no rows when nothing is new, or nothing is there", function()
    assert.same({}, append().rows)
    dir:ok "rm a.csv"
    local result = append()
    assert.same({ "n,t", {} }, { result.columns, result.rows })
    dir:write("a.csv", "n,t\n1,a\n\nbad\n")
    assert.same({}, append().rows)
  end)

  it("gives new files, and only the new rows of a file that grew", function()
    dir:ok [[printf '2,b\nworse\n' >> a.csv; printf 'T,N\nc,3' > b.csv]]
    local result = append()
    assert.same({ "a.csv:5 2,b", "a.csv:6 worse!", "b.csv:2 3,c" }, result.rows)
    assert.equal(0, result.skipped)
    dir:ok [[printf '\nd,4\n' >> b.csv]]
    assert.same({ "b.csv:3 4,d" }, append().rows)
  end)

  it("follows a growing file over many batches, in UTF-16 too", function()
    dir:ok [[rm a.csv; (echo n; seq 3000) | iconv -t UTF-16LE > b.csv]]
    assert.equal(3000, #append({ encoding = "UTF-16LE" }).rows)
    dir:ok [[echo 3001 | iconv -t UTF-16LE >> b.csv]]
    assert.same({ "b.csv:3002 3001," }, append({ encoding = "UTF-16LE" }).rows)
  end)

  it("takes other content under an old name as new, but not a renamed file", function()
    dir:ok [[mv a.csv done.csv; printf 'n,t\n5,e\n6,f\n7,g\n' > a.csv]]
    local result = append()
    assert.same({ "a.csv:2 5,e", "a.csv:3 6,f", "a.csv:4 7,g" }, result.rows)
    assert.same({ "done.csv is left out: it was landed as a.csv" }, result.notes)
    assert.same({}, append().rows)
  end)

  it("takes a second file with the same rows as a delivery of its own", function()
    dir:ok "cp a.csv b.csv"
    assert.same({ "b.csv:2 1,a", "b.csv:4 bad!" }, append().rows)
  end)

  it("follows a log that is rotated, and then packed", function()
    dir:ok [[printf 2,b >> a.csv; mv a.csv a-1.csv; printf 'n,t\n3,c\n' > a.csv]]
    local result = append()
    assert.same({ "a-1.csv:5 2,b", "a.csv:2 3,c" }, result.rows)
    assert.same({ "a-1.csv gives only what follows its first 2 rows, which were landed from a.csv" }, result.notes)
    dir:ok "gzip a-1.csv"
    assert.same({}, append().rows)
    assert.same({}, append().notes)
  end)

  it("takes a file of another name for new though it starts as one that has gone", function()
    dir:ok [[(cat a.csv; echo 2,b) > till1.csv; rm a.csv]]
    assert.equal(3, #append().rows)
    dir:ok [[(cat till1.csv; echo 3,c) > till10.csv; rm till1.csv]]
    local result = append()
    assert.equal(4, #result.rows)
    assert.matches("^till10.csv lands whole: it starts with the 3 rows of till1.csv, but", result.notes[1])
    dir:ok "mv till10.csv till.1.csv"
    append()
    dir:ok [[(cat till.1.csv; echo 4,d) > till.2.csv; rm till.1.csv]]
    assert.equal(5, #append().rows)
  end)

  it("follows a log through numbered and dated names", function()
    local old = "a.csv"
    for i, new in ipairs { "a.1.csv", "a.2.csv", "2027-01-04-a.csv" } do
      dir:ok(("echo %d,x >> %s; mv %s %s; echo n,t > a.csv"):format(i, old, old, new))
      assert.same({ ("%s:%d %d,x"):format(new, 4 + i, i) }, append().rows)
      old = new
    end
  end)

  it("says that a file lands whole which has shrunk, or changed above its end", function()
    for text, count in pairs { ["n,t\n"] = 0, ["n,t\n1,ab\n2,b\n"] = 2 } do
      local before = seen
      dir:write("a.csv", text)
      local result = append()
      assert.equal(count, #result.rows)
      local note = "a.csv lands whole, beside its earlier 2 rows: it has changed, and not just by new rows at its end"
      assert.same({ note }, result.notes)
      seen = before
    end
  end)

  it("says so once of a file that is always written anew, and again after it has grown", function()
    local counts = {}
    for i, text in ipairs { "3,c\n", "4,d\n", "", "5,e\n", "5,e\n6,f\n", "7,g\n" } do
      dir:write("a.csv", "n,t\n" .. text)
      counts[i] = #append().notes
    end
    assert.same({ 1, 0, 0, 0, 0, 1 }, counts)
  end)

  describe("with a row of totals", function()
    local function deliver(text, totals)
      dir:write("b.csv", text)
      return append({ totals = totals or "skip" }).rows
    end

    for _, footer in ipairs { "Total,%d\n", "Total,%d", "\nTotal,%d\n\n", "Total,1\n\nGrand total,%d\n" } do
      it(("gives only the rows put above %q"):format(footer), function()
        for _, ending in ipairs { "\n", "\r\n" } do
          seen = {}
          dir:ok "rm -f a.csv"
          local function rows_of(body, sum)
            return deliver((("\u{FEFF}n,t\n" .. body .. footer:format(sum)):gsub("\n", ending)))
          end
          assert.same({ "b.csv:2 a,1" }, rows_of("a,1\n", 1))
          assert.same({}, rows_of("a,1\n", 1))
          assert.same({}, rows_of("a,1\n", 15))
          assert.same({ "b.csv:3 a,1", "b.csv:4 b,2" }, rows_of("a,1\na,1\nb,2\n", 4))
          assert.same({ "b.csv:2 a,1", "b.csv:3 b,2" }, rows_of("a,1\nb,2\n", 3))
        end
      end)
    end

    it("gives the new totals too if they are kept or bad", function()
      deliver("n,t\na,1\nTotal,1\n", "keep")
      assert.same({ "b.csv:3 b,2", "b.csv:4 Total,3" }, deliver("n,t\na,1\nb,2\nTotal,3\n", "keep"))
      dir:write("b.csv", "n,t\na,1\nb,2\nc,3\nTotal,6\n\nprinted today\n")
      assert.same({ "b.csv:4 c,3", "b.csv:5 Total,6!", "b.csv:7 printed today!" }, append().rows)
    end)

    it("follows the file over many batches, packed, decoded and rotated", function()
      local options = { totals = "skip", encoding = "UTF-16" }
      local write = "rm -f *; (echo n,t; seq -f %%g,x %d; echo Total,%d) | iconv -t UTF-16 | gzip > %s"
      dir:ok(write:format(40000, 1, "b.csv"))
      assert.equal(40000, #append(options).rows)
      dir:ok(write:format(40001, 2, "b.csv"))
      assert.same({ "b.csv:40002 40001,x" }, append(options).rows)
      dir:ok(write:format(40002, 3, "b-1.csv.gz"))
      assert.same({ "b-1.csv.gz:40003 40002,x" }, append(options).rows)
      assert.same({}, append(options).rows)
    end)
  end)

  it("stops when a landed line turns out to have been half written", function()
    dir:ok "printf 2,b >> a.csv"
    append()
    dir:ok "echo c >> a.csv"
    assert.equal(
      "Error 409: a.csv: its last line has grown since it was landed; "
        .. 'to land every file afresh, run once with mode = "replace"',
      refusal(append)
    )
    dir:ok "mv a.csv a-1.csv"
    assert.matches("a-1.csv: its last line has grown", refusal(append), 1, true)
  end)
end)
