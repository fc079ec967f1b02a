local hubs = require "spec.support.hubs"
local scratch = require "spec.support.scratch"

local ERP, CRM = "id,city\n2,Milano\n1,Lyon\n,Oslo\n", "id,city,tier\n2,Milan,B\n3,Porto,C\n"
local DISPUTED = '2,Milano,B,"{""city"": [{""src"": ""%s"", ""value"": ""Milano""}, '
  .. '{""src"": ""%s"", ""value"": ""Milan""}]}"\n'

local NEXT = "Text counts as it is written, so 75 and 75.00 conflict. To compare numbers and dates by value, "
  .. "save what lm init prints for these files, and lm build it.\n"

local function outcome(files, command)
  local dir <close> = scratch(files)
  return { dir:run(command) }
end

describe("lm fuse", function()
  it("gives what the entity of a manifest gives, and leaves nothing behind", function()
    local dir <close> = scratch { ["erp.csv"] = ERP, ["crm.csv"] = CRM }
    local out, err, status = dir:run "lm fuse erp.csv crm.csv --match ID -o csv"

    assert.equal(
      "id,city,tier,_conflicts\n1,Lyon,,{}\n" .. DISPUTED:format("t_erp", "t_crm") .. "3,Porto,C,{}\n,Oslo,,{}\n",
      out
    )
    assert.same({ "Fused from 5 rows; 1 keyless row; 1 row with conflicts: 1 in city.\n" .. NEXT, 0 }, { err, status })
    assert.equal("crm.csv\nerp.csv\n", dir:ok "ls -A")
    assert.equal(out, dir:ok "lm init erp.csv crm.csv > m.lua && lm build m.lua > log && lm get Fused -o csv")
  end)

  it("tells apart files that have one name", function()
    local dir <close> = scratch { ["jan/a.csv"] = ERP, ["feb/a.csv"] = CRM, ["jan/a.tsv"] = CRM, ["b c.csv"] = CRM }
    for command, sources in pairs {
      ["jan/a.csv feb/a.csv"] = { "t_jan_a", "t_feb_a" },
      ["jan/a.csv jan/a.tsv"] = { "t_a_csv", "t_a_tsv" },
      ["- 'b c.csv' < jan/a.csv"] = { "t_stdin", "t_b_c" },
    } do
      local line = dir:ok(("lm fuse --match id -o csv %s | grep ^2"):format(command))
      assert.equal(DISPUTED:format(table.unpack(sources)), line)
    end
    assert.same({ "a_1", "a_2" }, require("lm.direct.files").names { { path = "a.csv" }, { path = "a.csv" } })
  end)

  it("matches differing headers, and keeps a column whose name the key takes", function()
    local files = { ["a.csv"] = "id,n\nx,1\n", ["b.csv"] = "id,ref,n,_conflicts\n7,x,1,{}\n" }

    assert.same({
      "id,n,b_id,b_conflicts,_conflicts\nx,1,7,{},{}\n",
      "b.csv: id is called b_id here, as its name is taken.\n"
        .. "b.csv: _conflicts is called b_conflicts here, as its name is taken.\nFused from 2 rows; no conflicts.\n",
      0,
    }, outcome(files, "lm fuse a.csv b.csv --match id=ref -o csv"))
  end)

  it("compares typed values with text as they print", function()
    local files = { ["a.jsonl"] = '{"id": 1, "n": 12.5}\n', ["b.csv"] = "id,n\n1.0,12.5\n" }

    assert.same({
      "id,n,_conflicts\n1,12.5,{}\n",
      "Compared as text, which some files hold: n. lm init drafts the hooks.\nFused from 2 rows; no conflicts.\n",
      0,
    }, outcome(files, "lm fuse a.jsonl b.csv --match id -o csv"))
  end)

  it("reads a file in the encoding given for it, and a database's only table", function()
    local dir <close> = scratch { ["a.csv"] = "id,city\n1,K\246ln\n", ["b.csv"] = "id,city\n1,Köln\n" }
    local database <close> = require("lm.core.sqlite").open(dir:path "c.db", "c.db", "create")
    database:execute "CREATE TABLE t (id, city); INSERT INTO t VALUES (1, 'Köln')"

    assert.equal(
      "id,city,_conflicts\n1,Köln,{}\n",
      dir:ok "lm fuse a.csv b.csv c.db --match id --encoding a.csv=latin1 -o csv"
    )
  end)

  it("closes the gate on a conflict past the rows shown", function()
    local command = "(echo id,n; seq -f %g,a 5000) > a.csv; lm fuse a.csv b.csv --match id --fail > out"
    local result = outcome({ ["b.csv"] = "id,n\n5000,b\n" }, command)

    assert.equal("Fused from 5,001 rows; 1 row with conflicts: 1 in n.\n" .. NEXT, result[2]:match "Fused.*")
    assert.equal(3, result[3])
  end)

  it("says when nothing can be compared", function()
    assert.equal(
      "The files have only the key in common, so nothing is compared between them. lm init pairs their columns.\n"
        .. "Fused from 2 rows; no conflicts.\n",
      outcome({ ["a.csv"] = "id,a\n1,x\n", ["b.csv"] = "id,b\n1,y\n" }, "lm fuse a.csv b.csv --match id")[2]
    )
  end)

  it("asks for --fold when a file spells a key in two ways", function()
    local dir <close> = scratch { ["a.csv"] = "v\n1.1\n1.10\n" }

    assert.equal(
      'Error 400: fuse: t_a spells one v in two ways, "1.1" and "1.10"; '
        .. "say --fold number if they are one thing, or --fold exact if they are two\n",
      (select(2, dir:run "lm fuse a.csv --match v"))
    )
    assert.equal("v,_conflicts\n1.1,{}\n1.10,{}\n", dir:ok "lm fuse a.csv --match v --fold exact -o csv")
    assert.equal("v,_conflicts\n1.1,{}\n", dir:ok "lm fuse a.csv --match v --fold number -o csv")
  end)

  it("says what is wrong with a command line", function()
    local dir <close> = scratch { ["a.csv"] = "id,n\n", ["b.csv"] = "ref,n\n", ["c.csv"] = "n\n\233\n" }
    for arguments, message in pairs {
      ["a.csv b.csv --match id"] = '--match: b.csv has no column "id"; use one of: ref, n\n'
        .. "  Where the headers differ, match on id=OTHER.",
      ["a.csv b.csv --match id=ref=x"] = '--match: "id=ref=x" has 3 names; give at most one for each file',
      ["a.csv b.csv --match n,n"] = '--match: "n" of a.csv is given twice; keep one',
      ["c.csv --match n"] = "c.csv:2: the row has bytes that are not UTF-8; "
        .. "name the file's encoding, as in --encoding windows-1252",
      ["- - --match n"] = '"-" is given twice, and standard input can be read only once; name the other file',
      ["a.csv --match n --encoding a.cs=latin1"] = '--encoding: "a.cs" is none of the files; did you mean "a.csv"?',
    } do
      assert.same({ "", "Error 400: " .. message .. "\n", 1 }, { dir:run("lm fuse " .. arguments) })
    end
  end)
end)

describe("hub:fuse", function()
  it("gives the rows and their counts", function()
    local dir <close>, hub = scratch { ["erp.csv"] = ERP, ["crm.csv"] = CRM }, hubs.open()
    local rows, stats = hub:fuse({ dir:path "erp.csv", dir:path "crm.csv" }, { match = "id" })

    assert.same({ 4, "Milan", 1 }, { #rows, rows[2]._conflicts.city[2].value, stats.disputed })
  end)
end)
