local hubs = require "spec.support.hubs"
local lm = require "lm"
local scratch = require "spec.support.scratch"

local HUGE = "12345678901234567890123456789012345678"

local function orders(hub)
  local rows = {}
  for i, line in ipairs {
    "A 100 1 2026-07-03T22:30:00Z 2026-07-04 true Rhône",
    "B 7.1 2 2026-07-03T09:00:00.5Z 2026-07-04 false 10",
    "C -12.5 3 2026-07-03T09:00:00Z 2026-07-03 true 9",
    "D 0.2 100 2026-07-05T00:00:00Z 2026-07-01 false 100",
  } do
    local id, amount, qty, at, day, paid, note = line:match(("(%S+) ?"):rep(7))
    rows[i] = { id = id, amount = lm.decimal(amount), qty = tonumber(qty), at = lm.time(at), day = lm.date(day) }
    rows[i].paid, rows[i].note = paid == "true", note
  end
  rows[5] = { id = "E" }
  local source = { table = hubs.feed("erp", { "id", "amount", "qty", "at", "day", "paid", "note" }, rows) }
  local big = { { n = lm.decimal(HUGE) }, { n = lm.decimal(HUGE) - 1 }, { n = lm.decimal "0.000000000000000000001" } }
  hub:build {
    lm.entity { name = "O", match = { "id" }, zone = "Europe/Paris", scopes = { "desk" }, sources = { source } },
    hubs.feed("big", { "n" }, big),
  }
  return hub
end

describe("sql", function()
  local hub
  lazy_setup(function()
    hub = orders(hubs.open())
  end)
  lazy_teardown(function()
    hub:close()
  end)

  local function answer(query, options)
    return (hubs.text(hub:sql_flow(query, options)):gsub("^[^\n]*\n", ""):gsub("\n$", ""):gsub("\n", " "))
  end

  local function answers(title, cases)
    it(title, function()
      for i = 1, #cases, 2 do
        assert.equal(cases[i + 1], answer(cases[i]), cases[i])
      end
    end)
  end

  -- stylua: ignore
  answers("orders and compares numbers by value", {
    "select id from o order by amount", "E C D B A",
    "select id from o where amount > 7.10 or amount = -12.50", "A C",
    "select id from o where 8 > amount and amount >= '0.2'", "B D",
    "select id from o where amount > qty", "A B",
    "select id from o where qty > 2.5", "C D",
    "select id from o where amount * 2 between 0.4 and 100", "B D",
    "select id from o where coalesce(amount, 0) < 5 order by ifnull(amount, 0) desc", "D E C",
    "select id from o where amount in (100, 7.10) and qty not in (2.0)", "A",
    "select id from o where qty in (select amount from o) or amount in (select qty from o)", "A D",
    "select id from o where (amount, qty) > (7.1, 1)", "A B",
    "select id from o where (amount, id) in (select qty, 'A' from o)", "A",
    "select a.id, b.id from o a join o b on a.amount = b.qty", "A,D",
    "select a.id, b.id from o a join o b on a.qty = b.note", "D,D",
    "select id from o where note = 10", "B",
    "select id from o where id <> 'A' and note > 9", "B D",
    "select min(amount), max(amount + 0), max(amount, 20) from o where id < 'E' and id > 'A'", "-12.5,7.1,20",
    "select id, max(amount * qty) from o", "A,100",
    "select paid, sum(amount) as amount from o group by 1 having sum(amount) > 7 order by amount",
    "false,7.3 true,87.5",
    "select x from (select amount * 1 x from o) where x > 5 order by 1", "7.1 100",
    "select qty from o where qty > 2 union select amount from o where amount > 1 order by qty desc", "100 7.1 3",
    "select * from (select 20) union all select * from (select 3.5) order by 1", "3.5 20",
    "select case amount when 100 then 1 when 7.10 then 0.5 end from o limit 2", "1 0.5",
    "select n - " .. HUGE .. " from big where n > 1 order by n", "-1 0",
    "select count(*) from big where n = " .. HUGE, "1",
  })

  -- stylua: ignore
  answers("computes exactly", {
    "select 0.1 + 0.2, 1.10 * 3, 1 / 8.0, 7 / 2, -7.5 % 2, 1 / 0.0, 1e3, -(1 - 3) * 2", "0.3,3.3,0.125,3,-1.5,,1000,4",
    "select 1 - 2 - 3.5, 2 * 3 + 4 * 0.5, (1 + 2) * 3, 10 - (2 - 1), 1 - -1", "-4.5,8,9,9,2",
    "select sum(amount), avg(amount), total(amount * qty), sum(qty), count(amount) from o", "94.8,23.7,96.7,106,4",
    "select sum(n * -2), sum(distinct n * 0) from big where n < 1", "-0.000000000000000000002,0",
    "select sum(column1 * 0.5) from (values ('007'), ('-1.50'), ('1.'), ('.5'), ('1e1'), (null))", "8.5",
    "select sum(x * '999999999999999999') from (select 999999999999999999 x from o, o, o, o)",
    "624999999999999998750000000000000000625",
    "select sum(amount * qty * 2) over (order by id rows 1 preceding) from o", "200 228.4 -46.6 -35 40",
    "select sum(n) from big", "24691357802469135780246913578024691355.000000000000000000001",
    "select sum(column1) from (values (9223372036854775807), (1))", "9223372036854775808",
    "select sum(amount), total(amount) from o where 0", ",0",
    "select round(2.675, 2), round(-0.5), floor(-1.5), ceil(1.2), abs(-1.5), sign(-0.1)", "2.68,-1,-2,2,1.5,-1",
    "select cast(qty as real) / 2, cast(amount as integer), cast(amount as decimal(9, 0)) from o where id = 'C'",
    "1.5,-12,-13",
    "select sum(amount) over (order by amount + 0 rows 1 preceding) from o where qty", "-12.5 -12.3 7.3 107.1",
    "select sum(amount) filter (where amount * 1 > 7) over w from o window w as () limit 1", "107.1",
    "with recursive r(x) as (select 1 union all select x * 2.5 from r where x < 10) select * from r",
    "1 2.5 6.25 15.625",
    "with a as (select * from b), b as (select 0.1 as x) select x * 3 from a", "0.3",
    "select " .. ("0.1 + "):rep(99) .. "0.1", "10",
  })

  -- stylua: ignore
  answers("meets dates and times in the table's zone", {
    "select id from o where at = '2026-07-04'", "A",
    "select id from erp where at = '2026-07-03'", "A B C",
    "select id from o where at <= '2026-07-03'", "B C",
    "select id from o where at between '2026-07-04' and '2026-07-05'", "A D",
    "select id from o where at in ('2026-07-04', '2026-07-03 11:00', '2026-07-04 00:30') order by 1", "A C",
    "select id from o where at > '2026-07-03T11:00:00+02:00' order by at", "B A D",
    "select id from o where at = day", "A C",
    "select id from o where day > at", "B",
    "select a.id, b.id from o a join o b on a.day = b.at order by 1, 2", "A,A B,A C,B C,C",
    "select t from (select coalesce(at, '2026-01-01') t from o) order by t limit 3",
    "2025-12-31T23:00:00Z 2026-07-03T09:00:00Z 2026-07-03T09:00:00.500000Z",
    "select date(at), strftime('%H', at), date(day, '+1 month'), datetime(at) from o limit 1",
    "2026-07-04,00,2026-08-04,2026-07-03T22:30:00Z",
  })

  -- stylua: ignore
  answers("starts days in the table's zone, and gives each row once", {
    "select cast(day as timestamp), datetime(at, 'start of day'), datetime(at, '+1 hour') from o limit 1",
    "2026-07-03T22:00:00Z,2026-07-03T22:00:00Z,2026-07-03T23:30:00Z",
    "select id from o where at >= cast('2026-07-04' as timestamp)", "A D",
    "select id from o where day in (select at from o)", "A B C",
    "select id from o where day in (select at || '' from o)", "A B C",
    "select id from o where (day, id) in (select at, 'C' from o)", "C",
  })

  -- stylua: ignore
  answers("joins by type with USING and NATURAL", {
    "select amount from o full join (select 20 amount) using (amount) where amount > 5 order by amount", "7.1 20 100",
    "select * from (select 1 x, 2 y) natural full join (select 3 z, 1.5 x) order by x", "1,2, 1.5,,3",
    "select x from (select 1 x) right join (select 2.5 x) using (x)", "2.5",
    "select count(*) from o join (select '01' qty) using (qty)", "0",
    "select id from (select id, at from o) join (select day as at from o where id = 'A') using (at)", "A",
    "select * from (select 1 k) join (select true, 2 a, 3 a, 1 k) using (k)", "1,true,2,3",
  })

  -- stylua: ignore
  answers("lets no value take on the order of another", {
    "select id from o where amount > case when datetime(at) > '2020-01-01' then 9 end", "A",
    "select count(distinct case when amount + 0 between 0 and 200 then substr('001', qty % 3) end) from o", "2",
    "select amount from o where id = 'A' union select '0100' from o where note = note", "0100 100",
    "select count(*) from (select day from o union select at from o)", "8",
    "select count(*) from o a, (select '0100' t) where a.amount = t", "0",
    "select id from o order by cast(amount as text)", "E C D A B",
    "select id from o where coalesce(at, day) between '2026-07-04' and '2026-07-05'", "A D",
    "select date(iif(paid, at, day)), iif(paid, day, at) from o limit 1", "2026-07-04,2026-07-03T22:00:00Z",
    "select id from o order by coalesce(amount, '5')", "C D E B A",
    "select qty q from o where q > 3 union select 1.5 order by 1", "1.5 100",
    "select qty * 2 x from o where exists (select 1 from o where qty = x)", "2",
    "select 5 x, count(*) from o group by x", "5,5",
  })

  -- stylua: ignore
  answers("reads JSON and text as what they are compared with", {
    "select value from json_each('[\"99\", 600]') where value > 500 or value = 99", "99 600",
    "select value from json_each('[\"99\", 600]') where value > 500", "600",
    "select column1 from (values ('true'), ('false'), ('1')) where column1 = true", "true 1",
    "select cast(paid as text), coalesce(paid, 'n/a'), cast(0.5 as boolean) from o limit 1", "true,true,true",
  })

  -- stylua: ignore
  answers("leaves the rest of SQL as it is", {
    "select upper(note), 'it''s' || [id] from \"V_O\" /* ; */ where note like 'rh%' escape '!'; -- ;", "RHÔNE,it'sA",
    "select id from o where paid and paid = 'true' and paid is true and not qty is not distinct from 1", "C",
    "select id from o where note isnull or id = 'a' collate nocase", "A E",
    "select * from (select id, qty from o) natural join (select id, amount from o) limit 1 offset 1", "B,2,7.1",
    "select o.id, n from o full join big on qty = n where qty is null order by n limit 2",
    "E, ,0.000000000000000000001",
    "select id from o a where exists (select 1 from o b where b.qty = a.qty + 1)", "A B",
    "select sum(value), '{\"a\": 1.5}' ->> 'a' from json_each('[1, 2.5]')", "3.5,1.5",
    "select _conflicts, rowid from o where id = 'B'", "{},2",
  })

  it("gives lm's values, under names that differ", function()
    local row =
      hub:sql("select a.id, a.id, count(*) n, max(amount) m, max(at) t, min(day) d, 1 < 2 b from o a limit 1")[1]
    assert.same({ 5, true, row.id }, { row.n, row.b, row["id:1"] })
    assert.is_true(
      row.m == lm.decimal(100) and row.t == lm.time "2026-07-05T00:00:00Z" and row.d == lm.date "2026-07-01"
    )
  end)

  it("gives no more rows than its caller wants", function()
    assert.equal("C D", answer("select id from o order by amount limit 3 offset 1", { limit = 2 }))
    assert.equal("C", answer("select id from o order by amount limit 1 offset 1", { limit = math.maxinteger }))
    assert.equal("A B", answer("select id from o union select 'Z'", { limit = 2 }))
  end)

  it("takes parameters as values", function()
    local parameters = { lm.decimal "7.1", "x' or '1", day = lm.date "2026-07-04" }
    assert.equal(
      "A B",
      answer("select id from o where amount = ? or id = ? or at = :day order by 1", { parameters = parameters })
    )
  end)

  it("refuses what it cannot do exactly, and all but reading", function()
    local reading = "; tables can only be read, so start with SELECT or WITH"
    local quoting = "write it in quotes, as in '2026-07-04'"
    for query, message in pairs {
      ["delete from t_erp"] = '400: sql: got "delete from t_erp"' .. reading,
      ["attach ':memory:' as b"] = "400: sql: got \"attach ':memory:' as b\"" .. reading,
      ["with a as (select 1) delete from t_erp"] = "400: sql: table t_erp may not be modified",
      ["select 1; select 2"] = "400: sql: there is more than one statement; give one SELECT",
      ["select * from nodes"] = '404: there is no table called "nodes"; use one of: t_big, t_erp, v_o',
      ["select * from pragma_database_list"] = "400: sql: not authorized",
      ["select amuont from o"] = '400: sql: no such column: amuont; did you mean "amount"?',
      ['select 1 from o where id = "A"'] = "400: sql: no such column: A; "
        .. "if it is text, write it in single quotes, as 'A'",
      ["select (1"] = "400: sql: incomplete input",
      ["select 9223372036854775807 + 1"] = "400: sql: a result is too large for a bigint; use CAST(... AS numeric)",
      ["select sum(note) from o"] = '400: sql: "Rhône" is not a number',
      ["select 1 from o where at > '4 July'"] = '400: sql: "4 July" is not a time such as 2026-07-01T14:30:00Z',
      ["select day + 1 from o"] = "400: sql: + does not take a date; use date(x, '+1 day') or julianday(x)",
      ["select 1 from o where day > 2026-07-04"] = "400: sql: a date cannot be compared with a number; " .. quoting,
      ["select cast('no' as boolean)"] = '400: sql: "no" is not true or false',
      ["select x'00'"] = "400: sql: a value in column 1 is a blob; use hex()",
    } do
      assert.equal("Error " .. message, hubs.refusal(hub.sql, hub, query))
    end
  end)

  it("says how to name a table that is called like a word of SQL", function()
    local own <close> = hubs.open()
    own:build(hubs.feed("Order", { "id" }, { { id = "A" } }))
    assert.equal(
      'Error 400: sql: near "Order": syntax error; if it is a name, write it in double quotes, as "Order"',
      hubs.refusal(own.sql, own, "select * from Order")
    )
  end)

  it("knows nothing outside a scope", function()
    assert.equal("v_o", answer("select name from sqlite_schema", { scope = "desk" }))
    local refusal = hubs.refusal(hub.sql, hub, "select * from erp", { scope = "desk" })
    assert.equal('Error 404: there is no table called "erp"; use one of: v_o', refusal)
  end)

  it("stops at its time limit", function()
    local endless = "with recursive r(x) as (select 1 union all select x from r) select count(*) from r"
    local refusal = hubs.refusal(hub.sql, hub, endless, { timeout = 1 })
    assert.equal("Error 400: sql: stopped after 1 s; ask for less, or allow more time", refusal)
  end)

  it("sees one snapshot", function()
    local dir <close> = scratch()
    for _, path in ipairs { ":memory:", dir:path "lm.db" } do
      local own <close> = hubs.open(path)
      own:build(hubs.feed("a", { "id" }, { { id = "old" } }, { mode = "upsert", key = { "id" } }))
      local flow = own:sql_flow "select id from a"
      own:upsert("a", { { id = "new" } })
      assert.equal("id\nold\n", hubs.text(flow))
    end
  end)
end)
