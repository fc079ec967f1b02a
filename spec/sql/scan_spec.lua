local hubs = require "spec.support.hubs"
local lm = require "lm"
local scratch = require "spec.support.scratch"
local shop = require "spec.support.shop"
local sqlite = require "lm.core.sqlite"

local QUERIES = {
  "select k, n, s from T where k = 17",
  "select k, n, s from T where k in (1, 30, 31, 59, 999) and n >= 2",
  "select k from T where n > 1 and n <= 4 and s < 'c'",
  "select k from T where n = 3 or s = 'a' or k = 5",
  "select a.k, b.k from T a join T b on b.k = a.n",
  "select a.k, b.k from T a left join T b on a.s = b.s and a.n = b.n and b.k > a.k",
  "select a.k, b.k from T a full join T b on a.n = b.k where a.s is not 'b'",
  "select a.k, b.k from T a join T b on a.s is b.s and b.k < 9",
  "select a.k, b.k from T a join T b on a.k < b.n",
  "select a.k, b.k from T a left join T b on a.n + 1 = b.k + 0",
  "select a.k, b.k from T a full join T b on ifnull(b.n, 0) = a.k - 1 and a.s = b.s",
  "select a.k, b.k from T a left join T b on a.n = b.k + 60 where ifnull(b.s, 'a') = lower(a.s)",
  "select a.k, b.k from T a, T b where lower(a.s) = ifnull(b.s, 'a') and not a.n + 0 = b.n + 0",
  "select k, (select count(*) from T b where upper(b.s) = upper(a.s)) from T a",
  "select a.k, b.k from T a full join (select k, n + 1 m from T) b on b.m = a.k and b.k % 2 = a.n % 2",
  "select a.k, b.k from T a, (select * from T union all select * from T) b where lower(b.s) = a.s and b.n = a.k",
  "select a.k, b.k from T b join (select k, upper(s) collate nocase u from T) a on a.u = lower(b.s)",
  "select n, a.k, b.k from T a full join T b using (n, s)",
  "select k, (select count(*) from T b where b.n = a.n) from T a",
}

describe("SQL's scans", function()
  it("agree with a plain table, across chunks and patches", function()
    local _ <close> = hubs.tuned { chunk_rows = 7 }
    local hub <close> = hubs.open()
    local plain <close> = sqlite.open(":memory:", "plain", "create")
    plain:execute "CREATE TABLE plain (k INTEGER PRIMARY KEY, n INTEGER, s TEXT)"
    math.randomseed(8)
    local function made(k)
      local row = { k = k, n = ({ 1, 2, 3, 4, 5 })[math.random(6)], s = ({ "a", "b", "c" })[math.random(4)] }
      plain:run("REPLACE INTO plain VALUES (?, ?, ?)", row.k, row.n, row.s)
      return row
    end
    local rows = {}
    for k = 1, 60 do
      rows[k] = made(k)
    end
    local source = { table = hubs.feed("feed", { "k", "n", "s" }, rows, { mode = "upsert", key = { "k" } }) }
    hub:build(lm.entity { name = "E", match = { "k" }, sources = { source } })
    for _ = 1, 3 do
      local gone = math.random(60)
      hub:upsert("feed", { made(math.random(70)), made(math.random(70)) })
      hub:remove("feed", { { k = gone } })
      plain:run("DELETE FROM plain WHERE k = ?", gone)
      for _, query in ipairs(QUERIES) do
        local width = select(2, query:match("^(.-) from T"):gsub(",", "")) + 1
        local names = table.concat({ "x", "y", "z" }, ", ", 1, width)
        query = ("with r(%s) as (%s) select * from r order by %s"):format(names, query, names)
        local expected = plain:run((query:gsub("T", "plain")))
        for _, name in ipairs { "v_e", "t_feed" } do
          assert.same(expected, hub:sql((query:gsub("T", name))), query)
        end
      end
    end
  end)

  it("find a loose key as it is written", function()
    local _ <close> = hubs.tuned { chunk_rows = 1 }
    local hub <close> = hubs.open()
    local source = { table = hubs.feed("t", { "id" }, { { id = "a" }, { id = "B" }, { id = "c" } }) }
    hub:build(lm.entity { name = "E", match = { "id" }, loose = { "case" }, sources = { source } })
    assert.same({ { id = "B" } }, hub:sql "select id from e where id = 'B'")
  end)

  it("join large tables on any column in far less than quadratic time", function()
    local hub <close>, rows = hubs.open(), {}
    for i = 1, 40000 do
      rows[i] = { n = i, text = tostring(i), decimal = lm.decimal(i) }
    end
    hub:build(hubs.feed("t", { "n", "text", "decimal" }, rows))
    for _, on in ipairs {
      "a.text = b.text",
      "a.decimal = b.n",
      "a.n = b.decimal",
      "a.text = b.n",
      "lower(a.text) = upper(b.text)",
      "a.n = b.n * 1 and a.n > 0",
    } do
      for _, query in ipairs {
        "select count(b.n) n from t a left join t b on %s",
        "select count(b.n) n from t a left join t b on %s limit -1",
        "select count(b.n) n from t a left join (select * from t) b on %s limit -1",
        "with b as (select n + 0 n, lower(text) text, decimal * 1 decimal from t) "
          .. "select count(*) n from (select n + 0 n, text || '' text, decimal from t) a, b "
          .. "where %s limit -1",
        "with b as (select n + 0 n, lower(text) text, decimal * 1 decimal from t) "
          .. "select count(*) n from t a where exists (select 1 from b where %s)",
      } do
        local done, found = pcall(hub.sql, hub, query:format(on), { timeout = 20 })
        assert.equal(40000, done and found[1].n, query:format(on))
      end
    end
  end)
end)

describe("the SQLite extension", function()
  -- A sanitized library cannot load into a plain program.
  local LIBRARY = ('"$ROOT"/%s/lib/lm_sqlite'):format(
    (os.getenv "LM_BUILD" or "build"):gsub("/address$", ""):gsub("/thread$", "")
  )

  it("gives the tables to the sqlite3 shell", function()
    local dir <close> = shop()
    local shell = 'sqlite3 -readonly lm.db ".load "' .. LIBRARY
    local queries =
      [[ "select id from v_order where amount > 10.0 order by amount" "select sum(amount) > 99 from t_erp"]]
    assert.equal("C\nB\n1\n", dir:ok(shell .. queries))
    local _, refusal = dir:run(shell .. ' "delete from t_erp"')
    assert.equal("Error: in prepare, table t_erp may not be modified\n", refusal)
  end)

  it("gives them to Python, as they are at each statement", function()
    local dir <close> = shop()
    dir:write(
      "read.py",
      [[
import os, sqlite3, sys
def connect():
    store = sqlite3.connect("lm.db")
    store.enable_load_extension(True)
    store.load_extension(sys.argv[1])
    return store
store = connect()
def show():
    try:
        print(store.execute("select sum(amount), max(amount) from v_order").fetchall())
    except sqlite3.Error as failure:
        print(failure)
for line in ["D,0.1", "E,0.00000000000000000002"]:
    os.system(f"echo {line} >> erp.csv && lm build shop.lua > /dev/null")
    show()
store = connect()
show()
]]
    )
    assert.equal(
      "[(240.1, 200)]\ncolumn amount now has a value that no float holds; connect again\n"
        .. "[('240.10000000000000000002', '200')]\n",
      dir:ok("/usr/bin/python3 read.py " .. LIBRARY)
    )
  end)

  it("compares computed decimals by value, and adds them exactly", function()
    local dir <close> = shop()
    dir:ok "printf 'D,0.1\\nE,0.2\\nF,9\\n' >> erp.csv && lm build shop.lua"
    local queries = [[ "select id from v_order group by id having max(amount) > 9 order by min(amount)"]]
      .. [[ "select sum(amount) = 0.3, avg(amount) = 0.15 from v_order where amount < '1'"]]
    assert.equal("A\nC\nB\n1|1\n", dir:ok('sqlite3 -readonly lm.db ".load "' .. LIBRARY .. queries))
  end)

  it("refuses a store of another format, and one whose catalog is damaged", function()
    for change, reason in pairs {
      ["pragma user_version = 2"] = "this store has format 2, and this extension reads format 1; "
        .. "load that of the lm that wrote it",
      ["update checksums set total = 0 where name = 'nodes'"] = "lm.db is damaged "
        .. "(its table nodes fails its check); restore a copy",
    } do
      local dir <close> = shop()
      local _, refusal = dir:run(('sqlite3 lm.db "%s" ".load "%s'):format(change, LIBRARY))
      assert.equal("Error: error during initialization: " .. reason .. "\n", (refusal:gsub("/%S*/", "")))
    end
  end)

  it("refuses a database that is no store", function()
    local dir <close> = scratch()
    local _, refusal = dir:run('sqlite3 other.db ".load "' .. LIBRARY)
    local reason = "this database is not a store of lm; open one, as in sqlite3 lm.db"
    assert.equal("Error: error during initialization: " .. reason .. "\n", refusal)
  end)
end)
