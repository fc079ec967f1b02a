local hubs = require "spec.support.hubs"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local scratch = require "spec.support.scratch"
local sqlite = require "lm.core.sqlite"
local with_postgres = require "spec.support.postgres"

local PARTS = [[
  CREATE TABLE parts (id integer, code text, day date, price numeric);
  INSERT INTO parts VALUES (1, 'a''b"\,{}', '2026-07-01', 1.5), (2, '7', '2026-07-02', 2), (2, 'twin', NULL, 3);
]]

local function codes(rows)
  local list = {}
  for i, row in ipairs(rows) do
    list[i] = row.code
  end
  table.sort(list)
  return table.concat(list, " ")
end

--- What holds for any database. `sql` runs statements in it.
local function behaves(source, sql)
  sql(PARTS)
  local by_id <close> = lm.index { table = source, key = "id", cache = 8 }
  assert.same(
    { { id = 1, code = "a'b\"\\,{}", day = lm.date "2026-07-01", price = lm.decimal "1.5" } },
    by_id:get "1.0"
  )
  local found = by_id:get_many { 2, "02", "x'); --", 3, lm.decimal "99999999999999999999" }
  assert.same({ "7 twin", {}, {}, {}, {} }, { codes(found[1]), table.unpack(found, 2) })

  sql "INSERT INTO parts VALUES (3, 'late', NULL, 0)"
  assert.same({}, by_id:get(3), "a miss is remembered")
  by_id:get_many { 11, 12, 13, 14, 15, 16, 17, 18, 19 }
  assert.equal("late", codes(by_id:get(3)), "the cache is bounded")

  local by_all <close> = lm.index { table = source, key = { "code", "day", "price" } }
  assert.equal(1, by_all:get("a'b\"\\,{}", lm.date "2026-07-01", "1.50")[1].id)
  assert.equal(2, by_all:get(7, "2026-07-02", 2)[1].id)
  assert.same({}, by_all:get("\0", "2026-07-02", 2))

  local hub <close> = hubs.open()
  local hook = lm.hooks.lookup { table = source, from = "id", to = "id", map = { "price" }, on_error = "empty" }
  local join = lm.join {
    name = "J",
    unmatched = "Rest",
    left = { table = hubs.feed("lines", { "id" }, { { 3 }, { 2 }, { 4 }, { 3 } }, { hooks = { hook } }), key = "id" },
    right = { table = source, key = "id", map = { "code" }, where = "code!=twin" },
  }
  hub:build(join)
  assert.equal("id,price,code\n3,0,late\n2,,7\n4,,\n3,0,late\n", hubs.csv(hub, "J"))
  sql "INSERT INTO parts VALUES (4, 'new', NULL, 9)"
  hub:build(join)
  assert.equal("id,price,code\n3,0,late\n2,,7\n4,9,new\n3,0,late\n", hubs.csv(hub, "J"))
  assert.equal("id,price\n", hubs.csv(hub, "Rest"))

  sql "INSERT INTO parts VALUES (5, '1.50', NULL, 0), (6, '1.5', NULL, 0), (7, '7.000', NULL, 0), (8, '-0.0', NULL, 0)"
  local by_code <close> = lm.index { table = source, key = "code" }
  local function sorted_codes(code)
    return codes(by_code:get(code))
  end
  assert.same({ "1.5 1.50", "7 7.000", "-0.0", "" }, {
    sorted_codes "1.500",
    sorted_codes(7),
    sorted_codes "0",
    sorted_codes "01.5",
  })
  assert.matches("^ID +CODE +DAY +PRICE\n", tostring(by_code:get "0"))
  for fold, rows in pairs { number = "1.50,5\n1.50,6\n1.5,5\n1.5,6\n", exact = "1.50,5\n1.5,6\n" } do
    local left = { table = hubs.feed("codes", { "code" }, { { "1.50" }, { "1.5" } }), key = "code" }
    hub:build(
      lm.join { name = "K", fold = fold, left = left, right = { table = source, key = "code", map = { "id" } } }
    )
    assert.equal("code,id\n" .. rows, hubs.csv(hub, "K"))
  end

  local prices = lm.index { table = source, key = "id" }
  local function price_of(row)
    return prices:get(row.code == "1.5" and 6 or 5)[1].price
  end
  local priced = lm.derive { name = "P", from = "codes", columns = { price = { fn = price_of, type = "numeric" } } }
  hub:build(priced)
  sql "UPDATE parts SET price = 4 WHERE id = 6"
  hub:build(priced)
  assert.equal("code,price\n1.50,0\n1.5,4\n", hubs.csv(hub, "P"))
end

describe("a lookup in a database", function()
  local function with_sqlite(work)
    return function()
      local dir <close> = scratch()
      local database <close> = sqlite.open(dir:path "shop.sqlite", "shop.sqlite", "create")
      work(dir:path "shop.sqlite", function(statements)
        database:execute(statements)
      end)
    end
  end

  it(
    "asks SQLite for the keys met, from Lua, a hook and a join",
    with_sqlite(function(path, sql)
      behaves(lm.sqlite { path = path, table = "parts" }, sql)
    end)
  )

  it(
    "asks PostgreSQL in the same way",
    with_postgres(function(pg)
      behaves(lm.postgres { url = pg.url, query = "SELECT * FROM parts;" }, pg.sql)
    end)
  )

  it(
    "keeps to lm's equality, and finds numbers in a column with no type",
    with_sqlite(function(path, sql)
      sql "CREATE TABLE t (code COLLATE NOCASE); INSERT INTO t VALUES ('a'), ('A'), (5), ('5')"
      local index <close> = lm.index { table = lm.sqlite { path = path, table = "t" }, key = "code" }
      assert.same({ "a", "5 5" }, { codes(index:get "a"), codes(index:get(5)) })
    end)
  )

  it("is refused for a kind that needs every row", function()
    local right = { table = lm.sqlite { path = "shop.sqlite", table = "t" }, key = "id" }
    assert.equal(
      "Error 400: SPEC: join.right.table: is asked only for the keys met, and this join needs all its rows; "
        .. "land it with a connector",
      refusal(function()
        local _ = lm.join { name = "J", kind = "outer", left = { table = "a", key = "id" }, right = right }
      end)
    )
  end)
end)
