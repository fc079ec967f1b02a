-- `make test` runs these with a stand-in for Spark. `make test-spark` runs those tagged #spark on Spark.
local scratch = require "spec.support.scratch"

local MASTER = os.getenv "LM_SPARK_MASTER"
local SPARK = MASTER and "SPARK_LOCAL_IP=127.0.0.1 SPARK_SCALA_VERSION=2.13 lm build --spark '" .. MASTER .. "' "
  or 'SPARK_HOME="$ROOT/spec/support/spark" lm build --spark local '
local BUILD = SPARK .. "--tasks 3 "

local function csv(header, count, row)
  local lines = { header }
  for i = 1, count do
    lines[i + 1] = row(i)
  end
  return table.concat(lines, "\n") .. "\n"
end

local function manifest(body)
  return 'local lm = require "lm"\nlocal hooks = lm.hooks\n' .. body
end

--- The exports that one machine writes and those that Spark does, which must be the same bytes.
local function agree(dir, file, exports)
  dir:ok("lm build --store one.db " .. file)
  local expected = {}
  for _, name in ipairs(exports) do
    expected[name] = assert(dir:read(name))
    os.remove(dir:path(name))
  end
  local said = dir:ok(BUILD .. file)
  for _, name in ipairs(exports) do
    assert(expected[name] == dir:read(name), name .. " differs")
  end
  return expected, said
end

local function failure(dir, command)
  local out, err, status = dir:run(command)
  assert.same({ "", 1, "" }, { out, status, dir:ok "find . -name '.lm-*'" })
  return err
end

local NOTES = { '"two\nlines"', '"a\tb"', "back\\slash\\N", '"say ""hi""\r\n1,2,3"', "=1+1", "é", "" }
local NUMBERS = csv("id,n", 5000, function(i)
  return ("%d,%d"):format(i, i % 7)
end)
local COPY = 'return lm.export { to = "out.csv", table = lm.connector { name = "a", from = lm.csv "a.csv", %s } }'

describe("a build on Spark", function()
  it("writes what one machine does, whatever the cells and the paths hold #spark", function()
    local folder = "it's $(touch x) é;"
    local dir <close> = scratch {
      [folder .. "/erp.csv"] = csv("id,due,amount,land,note", 12000, function(i)
        local id = i % 500 == 0 and "" or i * 7919 % 9000
        return ("%s,%02d/03/2024,%d.5,L%d,%s"):format(id, 1 + i % 28, i % 90, i % 9, NOTES[1 + i % 7])
      end),
      [folder .. "/crm.jsonl"] = csv('{"id": "x", "amount": 1}', 3000, function(i)
        return ('{"id": "%d", "amount": %d, "owner": "o%d"}'):format(i * 3, i % 90, i % 5)
      end),
      [folder .. "/lands.csv"] = "code,name\nL1,One\nL2,Two\nL2,Deux\nL3,Three\nL77,None\n,Null\n",
      [folder .. "/job.lua"] = manifest [[
print "a manifest may print"
local erp = lm.connector { name = "erp", from = lm.csv "erp.csv", hooks = {
  hooks.parse_date { column = "due", formats = { "dd/MM/yyyy" } },
  hooks.parse_number "amount",
  hooks.cell { column = "note", pure = true, fn = function(note) return "=" .. note .. "\t\\" end },
  hooks.filter "amount!=3.5",
} }
local seen = 0
local crm = lm.connector { name = "crm", from = lm.jsonl "crm.jsonl", hooks = {
  hooks.cell { column = "id", into = "nth", fn = function() seen = seen + 1; return seen end },
} }
local lands = lm.connector { name = "lands", from = lm.csv "lands.csv" }
local order = lm.entity { name = "Order", match = { "id" }, sources = { { table = erp }, { table = crm } },
  columns = { amount = { tolerance = "0.5", prefer = crm }, note = { pick = "longest" } },
  joins = { { table = lands, from = "land", to = "code" } } }
local named = lm.join { name = "Named", kind = "outer",
  left = { table = order, key = "land" }, right = { table = lands, key = "code", map = { name = "label" } } }
return {
  lm.export { table = order, to = "orders.csv" },
  lm.export { table = named, to = "named.jsonl" },
  lm.export { table = order, to = "parts", format = "csv" },
}]],
    }
    local file, parts = [["$(echo it*)"/job.lua]], [["$(echo it*)"/parts]]
    dir:ok("lm build --store one.db " .. file)
    local orders, named = dir:read(folder .. "/orders.csv"), dir:read(folder .. "/named.jsonl")
    assert.matches('"=two\nlines\t\\"', orders:gsub("'", ""), 1, true)
    assert.matches("Deux", orders, 1, true)
    dir:ok("cd it* && rm orders.csv named.jsonl parts && mkdir parts")
    assert.matches(". connector erp: 3 tasks\n", dir:ok(BUILD .. "--print-job " .. file), 1, true)

    local said = dir:ok(BUILD .. file)
    assert(orders == dir:read(folder .. "/orders.csv"), "orders.csv differs")
    assert(named == dir:read(folder .. "/named.jsonl"), "named.jsonl differs")
    assert.matches("\nconnector lands: 6 rows\n", said, 1, true)
    assert.equal("part-00000.csv\npart-00001.csv\npart-00002.csv\n", dir:ok("ls -A " .. parts))
    local whole = dir:ok "tail -n +2 it*/orders.csv | sort"
    assert(whole == dir:ok "tail -qn +2 it*/parts/* | sort", "the parts differ")
    assert.equal(folder .. "\none.db\n", dir:ok "ls -A | grep -v one.db-")
  end)

  it("shows the first bad cells, whichever tasks have them, and leaves the export whole #spark", function()
    local dir <close> = scratch {
      ["a.csv"] = csv("id,n", 9000, function(i)
        return ('"%d\n",%s'):format(i, i > 2000 and i % 1100 == 0 and "many" or i)
      end),
      ["job.lua"] = manifest(COPY:format 'hooks = { hooks.parse_number { column = "n", decimal_separator = "." } }'),
      ["out.csv"] = "earlier\n",
    }
    local lines = {}
    for i = 1, 5 do
      lines[i] = ('a.csv:%d: n: "many" is not a number such as 1,234.5 or 1234.5\n  '):format(2200 * (i + 1))
    end
    local advice = 'To carry on, set on_error = "reject" (sets such rows aside) or "empty" (empties such cells).\n'
    assert.equal("Error 400: " .. table.concat(lines) .. "and more\n  " .. advice, failure(dir, BUILD .. "job.lua"))
    assert.equal("earlier\n", dir:read "out.csv")
  end)

  it("joins by every kind, over keys that are folded or null", function()
    local dir <close> = scratch {
      ["a.csv"] = csv("k,x", 2500, function(i)
        return ("%s,%d"):format(({ i % 40, i % 40 .. ".0", "Key" .. i % 9, "" })[1 + i % 4], i)
      end),
      ["b.csv"] = csv("k,y", 90, function(i)
        return ("%s,%d"):format(({ i % 50, "KEY" .. i % 12, "" })[1 + i % 3], i)
      end),
      ["job.lua"] = manifest [[
local a, b = lm.connector { name = "a", from = lm.csv "a.csv" }, lm.connector { name = "b", from = lm.csv "b.csv" }
local all = { lm.export { table = "Lost", to = "lost.csv", sort = { "-x" }, limit = 50, filter = "k!=3" } }
for _, kind in ipairs { "inner", "right", "first", "list" } do
  all[#all + 1] = lm.export { to = kind .. ".json", table = lm.join { name = kind, kind = kind, loose = { "case" },
    left = { table = a, key = "k" }, right = { table = b, key = "k" }, unmatched = kind == "list" and "Lost" or nil } }
end
local twice = lm.join { name = "twice", left = { table = b, key = "k" },
  right = { table = b, key = "y", map = { k = "z" } } }
return { all, lm.export { table = twice, to = "twice.csv" } }]],
    }
    agree(dir, "job.lua", { "lost.csv", "inner.json", "right.json", "first.json", "list.json", "twice.csv" })
  end)

  it("types a column by all its rows, and keeps several files and split rows in order", function()
    local dir <close> = scratch {
      ["a.csv"] = NUMBERS,
      ["in/1.csv"] = NUMBERS,
      ["in/2.csv"] = "id,tags\n1,a;b\n2,c;d;e\n",
      ["job.lua"] = manifest [[
local late = hooks.cell { column = "id", pure = true, fn = function(id) return id == "4999" and "last" or #id end }
local split = hooks.split_rows { column = "tags", separator = ";" }
local several = lm.connector { name = "b", from = lm.csv "in", hooks = { split } }
return {
  lm.export { to = "a.jsonl", table = lm.connector { name = "a", from = lm.csv "a.csv", hooks = { late } } },
  lm.export { to = "b.csv", table = several },
}]],
    }
    assert.matches('^{"id": "1",', agree(dir, "job.lua", { "a.jsonl", "b.csv" })["a.jsonl"])
  end)

  it("holds all tasks together to a join's max_rows", function()
    local dir <close> = scratch {
      ["a.csv"] = csv("k", 60, function(i)
        return i % 30
      end),
      ["job.lua"] = manifest [[
local function side(name) return { key = "k", table = lm.connector { name = name, from = lm.csv "a.csv" } } end
local join = lm.join { name = "J", left = side "a", right = side "b", max_rows = 119 }
return lm.export { to = "out.csv", table = join }]],
    }
    assert.equal(
      "Error 400: join J: many-to-many matches would give 120 rows, more than the limit of 119 rows\n"
        .. "  Add to the key, use the kind first or list, or raise max_rows.\n",
      failure(dir, BUILD .. "job.lua")
    )
  end)
end)

describe("the exports of a build on Spark", function()
  local function project(rows)
    return scratch { ["a.csv"] = rows or "id\n1\n", ["job.lua"] = manifest(COPY:format ""), ["out.csv"] = "earlier\n" }
  end

  it("stay as they were if Spark fails or an input changes", function()
    local dir <close> = project()
    assert.equal(
      "Error 500: Spark failed, and no export was changed:\n  java.io.IOException: lost\n",
      failure(dir, "MEANWHILE='echo java.io.IOException: lost; false' " .. BUILD .. "job.lua")
    )
    local cut = "Error 500: Spark failed, and no export was changed:\n  Error 500: the task's input was cut short\n"
    assert.equal(cut, failure(dir, "CUT=1 " .. BUILD .. "job.lua"))
    assert.equal(
      "Error 409: a.csv changed while it was read; run again once it is complete\n",
      failure(dir, "MEANWHILE='echo 2 >> a.csv' " .. BUILD .. "job.lua")
    )
    assert.equal("earlier\n", dir:read "out.csv")
  end)

  it("are emptied only with --allow-empty", function()
    local dir <close> = project "id\n"
    assert.equal(
      "Error 409: connector a gives no rows, and an export would be replaced; if that is meant, pass --allow-empty\n",
      failure(dir, BUILD .. "job.lua")
    )
    dir:ok(BUILD .. "job.lua --allow-empty")
    assert.equal("id\n", dir:read "out.csv")
  end)

  it("replace a folder's parts, keep its permissions, and leave other files alone", function()
    local dir <close> = project()
    dir:ok("rm out.csv && mkdir -m 750 out.csv && " .. BUILD .. "job.lua && " .. SPARK .. "--tasks 1 job.lua")
    assert.equal("750\npart-00000.csv\n", dir:ok "stat -c %a out.csv && ls -A out.csv")
    dir:write("out.csv/mine.txt", "")
    assert.equal(
      'Error 409: cannot export to the folder out.csv: it holds "mine.txt", which is not a part; '
        .. "choose an empty folder\n",
      failure(dir, BUILD .. "job.lua")
    )
    assert.equal("id\n1\n", dir:read "out.csv/part-00000.csv")
  end)

  it("are not written from a manifest that reads otherwise in a task", function()
    local dir <close> = project()
    dir:write("job.lua", manifest(COPY:format "description = arg[1]"))
    assert.equal(
      "Error 409: the declaration of connector a is not the same in a task as when the job was planned; "
        .. "keep it unchanged during a build, and the same on every machine\n",
      failure(dir, BUILD .. "job.lua")
    )
  end)

  it("need SPARK_HOME", function()
    local dir <close> = project()
    local advice = "set SPARK_HOME to the folder that has bin/spark-submit\n"
    assert.equal(
      "Error 400: --spark needs Spark; " .. advice,
      failure(dir, "SPARK_HOME= lm build --spark local job.lua")
    )
    assert.equal(
      "Error 400: cannot run ./bin/spark-submit: No such file or directory; " .. advice,
      failure(dir, "SPARK_HOME=. lm build --spark local job.lua")
    )
  end)
end)
