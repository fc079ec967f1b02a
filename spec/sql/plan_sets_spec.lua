local hubs = require "spec.support.hubs"
local plans = require "spec.support.plans"

local pick, list_of = plans.pick, plans.list_of

--- In all of these, @ stands for one table and # for another.
local TABLES =
  list_of [[e; e; e; other; other; other; (select * from e where k > 99); (select * from many where k < 150);
  (select distinct * from other where n > 0); (select * from e order by d desc, k limit 9); grouped; grouped;
  (select k, s, n, d, at, day, b from e where k < 9 union select k, s, n, d, at, day, b from other);
  (select k, coalesce(s, 'none') s, 1 n, d * 2 d, at, day, n > 1 b from other)]]
local KEYS = list_of [[@.s = #.s; @.s = #.s; #.n = @.n; @.d = #.d; @.at = #.at; @.day = #.day and @.b = #.b; @.k = #.n;
  @.k = #.k; @.s is #.s; @.n is not distinct from #.d;
  @.k = #.k + 1; lower(@.s) = lower(#.s); @.d = #.n; date(@.at) = #.day; @.n = #.s;
  coalesce(@.n, 0) = coalesce(#.n, 1); @.d between #.n and #.d; @.k >= #.n and @.k < #.k;
  @.s > #.s and @.s <= upper(#.s); (@.s = #.s or #.n = @.n); (@.s, @.n) = (#.s, #.n);
  (@.k = #.n or @.d is #.d and @.b or @.day = #.day and @.at = #.at); (@.n = #.k or @.s < #.s)]]
local MIXED =
  list_of [[@.d < #.d; @.k >= #.k; @.s <> #.s; @.at > #.at; @.day <= #.day; @.n != #.n; @.b < #.b; @.d > #.n;
  @.at < #.day; @.n + #.n > 3; (@.b or #.b); @.s like #.s; @.n is #.n; @.d * 2 > #.d + 1; @.n in (#.n, #.k);
  abs(@.d) between #.d and 9; coalesce(@.s, #.s) = 'a'; @.n - #.n in (select n from other)]]
local TESTS = list_of [[@.n > 0; @.s is null; @.k is not null; @.s like 'a%'; @.b; coalesce(@.n, 1) = 1; @.d < 2; 1; 0;
  @.s in ('ab', 'a', '9'); (@.n = 2 or @.s = 'a'); @.n in (select n from other where b); @.k < 30]]
local VALUES = list_of [[@.k; @.s; @.n; @.d; @.at; @.day; @.b; coalesce(@.s, 'x'); @.d * 2; coalesce(@.n, 0); 1; 'c']]
local AGGREGATES =
  list_of [[count(*); count(*); count(@.s); sum(@.d); avg(@.n); min(@.s); max(@.at); max(@.d); min(@.k);
  count(distinct @.n); count(*) + 1; coalesce(sum(@.n), -1); max(@.d) - min(@.d); sum(@.n) + #.n; max(@.n + #.n);
  count(*) filter (where @.b); total(@.d); count(@.n > 1); max(#.n); max(coalesce(@.n, 5))]]
local WITH = [[with grouped as (select min(k) k, s, max(n) n, sum(d) d, max(at) at, min(day) day, max(b) b
  from e group by s) ]]

local function of(list, own, other)
  return (pick(list):gsub("[@#]", { ["@"] = own, ["#"] = other }))
end

local function maybe(odds, text)
  return math.random(odds) == 1 and text or ""
end

--- Conditions between a table and some others.
local function conditions(own, others)
  local function between(list)
    return of(list, table.unpack(pick { { own, pick(others) }, { pick(others), own } }))
  end
  return between(pick { KEYS, KEYS, KEYS, KEYS, KEYS, MIXED })
    .. maybe(3, " and " .. between(MIXED))
    .. maybe(8, " and " .. between(pick { KEYS, MIXED }))
    .. maybe(3, " and " .. between(TESTS))
end

local function joined()
  local aliases, from, results = { "a" }, pick(TABLES) .. " a", { of(VALUES, "a") }
  for _, alias in ipairs { "x", math.random(2) == 1 and "y" or nil, math.random(6) == 1 and "z" or nil } do
    local on = " on " .. conditions(alias, aliases)
    on = aliases[2] and on or pick { on, on, on, on, " using (s)", " using (n, b)", " using (d)" }
    local kind = pick { "join", "join", "left join", "right join", "full join" }
    from = pick({ "%s", "%s", "(%s)" }):format(table.concat({ from, kind, pick(TABLES), alias, on }, " "))
    aliases[#aliases + 1], results[#results + 1] = alias, of(VALUES, alias)
  end
  local where = maybe(2, " where " .. of(pick { TESTS, TESTS, MIXED }, pick(aliases), pick(aliases)))
  return ("select %s from %s%s"):format(pick { table.concat(results, ", "), "count(*)", "*" }, from, where)
end

local function subquery(outer, own)
  local from = ("from %s %s where %s"):format(pick(TABLES), own, conditions(own, { outer }))
  local value = pick(VALUES)
  local inner, left = value:gsub("@", own), value:gsub("@", outer)
  from = from .. (own == "i" and maybe(8, (" and %s is not null"):format(subquery("i", "j"))) or "")
  return pick {
    ("(select %s %s)"):format(of(AGGREGATES, own, outer), from),
    ("(select %s %s)"):format(of(AGGREGATES, own, outer), from),
    ("(select %s %s%s)"):format(inner, from, maybe(2, " limit 1")),
    ("(select %s %s order by %s desc, %s.k, 1 limit 1)"):format(inner, from, of(VALUES, own) .. " is null", own),
    ("(select sum(%s.n) %s group by %s.b%s)"):format(own, from, own, maybe(2, " having count(*) > 1")),
    ("(%s exists (select %s %s%s))"):format(maybe(2, "not"), pick { "1", "*" }, from, maybe(6, " group by 1")),
    ("(%s %s in (select %s %s))"):format(left, maybe(2, "not"), inner, from),
    ("((%s, %s.n) %s in (select %s, %s.d %s))"):format(left, outer, maybe(4, "not"), inner, own, from),
  }
end

local function correlated()
  local from, inner = pick(TABLES) .. " o", subquery("o", "i")
  return pick {
    ("select o.k, %s from %s"):format(inner, from),
    ("select o.k, %s from %s where %s order by 1, 2 limit 30"):format(inner, from, of(TESTS, "o")),
    ("select o.k from %s where %s%s"):format(from, inner, pick { "", " is null", " > o.n", " = o.s" }),
    ("select %s, count(*) from %s group by 1"):format(inner, from),
    ("select p.k, %s from other p left join %s on o.k = p.n"):format(inner, from),
  }
end

local function compound()
  local columns, arms = { pick(VALUES), math.random(2) == 1 and pick(VALUES) or nil }, {}
  for i = 1, math.random(2, 4) do
    local results = {}
    for place, column in ipairs(columns) do
      results[place] = pick { column, column, column, column, column, pick(VALUES), "null" }
    end
    arms[i] = ("%s select %s from %s @%s"):format(
      i > 1 and pick { "union", "union all", "except", "intersect" } or "",
      table.concat(results, ", "),
      pick(TABLES),
      maybe(2, " where " .. pick(TESTS))
    )
  end
  local query = table.concat(arms, " "):gsub("@", "t")
  return pick {
    query,
    arms[#arms]:find "^union all" and query or query .. " limit 4",
    query .. (columns[2] and " order by 2 desc, 1 limit 5" or " order by 1 desc limit 5"),
    ("select count(*) from (%s)"):format(query),
    columns[2] and query or ("select k, %s in (%s) from e"):format(columns[1]:gsub("@", "e"), query),
  }
end

describe("a plan of several tables", function()
  local hub
  plans.provide(function(opened)
    hub = opened
  end)

  for name, made_up in pairs { joins = joined, ["correlated subqueries"] = correlated, compounds = compound } do
    it("gives what SQLite gives for " .. name, function()
      local count, total = 0, 200
      for seed = 1, total do
        math.randomseed(seed)
        local _ <close> = hubs.tuned { chunk_rows = pick { 2, 7, 1024 }, threads = pick { 1, 3 } }
        count = count + plans.compare(hub, WITH .. made_up(), false)
      end
      assert.is_true(count > total // 3, count .. " were planned")
    end)
  end

  --- Checks that each query has a plan or has none, and that its rows are SQLite's.
  local function check(queries, is_planned, is_ordered)
    for _, query in ipairs(list_of(queries)) do
      query = query:find "^with" and query or WITH .. query
      local expected, done = plans.answer(hub, query, is_ordered, false)
      assert.is_true(done, expected)
      for _, chunk_rows in ipairs { 2, 1024 } do
        local _ <close> = hubs.tuned { chunk_rows = chunk_rows }
        local found, _, planned = plans.answer(hub, query, is_ordered, true)
        assert.equal(expected, found, query)
        assert.equal(is_planned, planned, query)
      end
    end
  end

  it("is made for joins of every kind", function()
    check(
      [[select * from e full join other using (k); select e.k, m.k, e._conflicts from e right join many m on e.k = m.n;
      select e.s, count(m.k) from e left join many m on m.n = e.k and m.b and e.b and m.d < e.d group by 1;
      select e.k, o.k from e full join other o on e.s = o.s and e.n < o.n where e.k is null or o.k > 9;
      select o.k, coalesce(x.s, 'none') from (select * from e where 0) x right join other o using (s);
      select count(*) from e, other o, many m where m.n = e.k and m.s = o.s and e.d < o.d;
      select count(*) from e a join e b on a.s = b.s and a.at < b.at; select count(*) from e, other where e.d < other.d;
      select column1, count(*) from many join (values (0, 1), (1, 9.5), (null, 3)) on d >= column1 and d < column2
        group by 1;
      select m.k, e.k from e join many m on m.k between e.k and e.n; select k, d / t from e, (select sum(n) t from e);
      select count(*) from e join many m on e.s is m.s and e.at is not distinct from m.at;
      select count(*) from ((e left join other o using (s)) join other p on p.n = o.n) right join e f on f.k = p.k;
      select e.k from e left join many m on m.n = e.k where m.k is null and e.b limit 5 offset 2;
      with recursive r(day) as (select date('2026-07-01') union all select date(day, '+1 day') from r limit 5)
        select r.day, count(k) from r left join many on date(at) = r.day group by 1;
      select count(*) from grouped a join grouped b on a.n = b.n where a.d > (select avg(n) from grouped)]],
      true
    )
  end)

  it("is made for subqueries that read the row around them", function()
    check(
      [[select k from many o where n > (select avg(n) from many i where i.k = o.k + 1);
      select k, (select count(*) from many where n = e.k), (select sum(d) + e.n from other where s = e.s) from e;
      select k, (select count(*) from other where 0 and s = e.s), (select count(*) from other where e.b) from e;
      select k, (select s from many where n = e.n), (select d from grouped where s = e.s) from e;
      select k, (select k from many where s = e.s order by at desc, d, k limit 1) from e;
      select k, (select max(at) from other where s = e.s and at < e.at) from e;
      select k, (select count(d) + sum(d) from other where k <= e.k), (select avg(n) from other where d < e.d) from e;
      select s, count(*), (select count(*) from other where s = e.s) from e group by s;
      select k, n in (select n from other where s = e.s), n not in (select d from many where day = e.day and b) from e;
      select k from e where (s, d) in (select s, max(n) from many group by s);
      select k from e where exists (select 1 from many where s = e.s and d > e.d);
      select k from e where not exists (select null from other where s = e.s and n <> e.n);
      select k from e where exists (select 1 from other where s = e.s and n + e.n > 9);
      select (select count(*) from e where b), exists (select * from e where n > 100) where 2 in (select n from e)]],
      true
    )
  end)

  it("is made for compounds, in the order that SQLite has for them", function()
    check(
      [[select s, n from e union select s, n from many; select d from e except select d from other where n > 9;
      select day, b from many intersect select day, b from e order by 2 desc limit 5;
      select n from e union select null union select k from other except select n from many intersect select k from e;
      select s, count(*) from e group by s union all select null, count(*) from e;
      select k from e where 0 intersect select k from e;
      select (select s from e union select s from other limit 1, 1)]],
      true,
      true
    )
  end)

  it("gives the first rows of a join as it gives them all, unless SQLite needs no index for them", function()
    for _, from in
      ipairs(list_of [[e join many using (n); many left join other on other.s = many.s; e left join many using (k);
      many join e using (k) where e.d > many.d; many join e using (k) where e.b]])
    do
      local query = "select many.k, many.d from " .. from
      local first, _, planned = plans.answer(hub, query .. " limit 3", true, true)
      assert.is_true(planned, query)
      assert.equal(plans.answer(hub, query, true, true):match(("[^\n]*\n"):rep(4)), first)
    end
  end)

  it("is not made under a LIMIT if a join that multiplies rows feeds another", function()
    check(
      [[select 1 from many a join (select b.k from many b join many c using (n) where c.k < 200) using (k) limit 3;
      select 1 from many a left join many b using (n) left join other on other.k = b.k limit 3;
      select 1 from many a, many b, other where a.n = b.n and b.k = other.k limit 3]],
      false
    )
  end)

  it("is not made where it could differ from SQLite, or be slower", function()
    check(
      [[select k, (select n from other where s = e.s and n in (9, 2, 1)) from e;
      select k, (select k from grouped where b = e.b) from e; select (select max(e.n) from other where s = e.s) from e;
      select k, (select 1 where e.b) from e;
      select k, (select n from other where s = e.s limit 1 offset 1) from e;
      select k, (select count(*) over () from other where s = e.s) from e;
      select k, (select count(*) from other where s = e.s having count(*) > 1) from e;
      select k, exists (select max(n) from other where s = e.s) from e;
      select k from e where exists (select 1 from many where s = e.s and n + e.n > 9);
      select k from e where (s, n) not in (select s, n from other);
      select d * 1 from e union select d * 2 from other limit 5;
      select count(*) from e join many on e.n in (many.n, many.k + e.k); select e.k from e, many limit 3;
      select e.s from many join e using (k) limit 3;
      select count(*) from e left join (other a join other b using (s)) on a.k = e.k;
      with recursive r(i) as (select 1 union all select i + 1 from r) select i, i in (select n from e) from r limit 3;
      with recursive r(i) as (select 1 union all select i + 1 from r where i < 9) select group_concat(i) from r, e;
      with recursive r(s) as (select '' union all select s || 'a' from r where s < 'aa')
        select k from r join e using (s);
      select n from e union select n from other union all select k from e limit 5]],
      false
    )
  end)

  it("is not needed for a right join to keep its rows behind an ON that is always false", function()
    for _, from in
      ipairs(list_of [[e a join e b on 0 right; (e a join e b on a.k = b.k and 1 = 0) full; e a join e b on null full;
      e a join e b on (a.k in ()) = 1 right; e a, e b on (a.k, 1) = (b.k, 2) right]])
    do
      local query = ("select count(*) n from %s join other c on c.k = a.k"):format(from)
      assert.equal("n\n25\n", (plans.answer(hub, query, true, false)), query)
    end
  end)

  it("is not made for a long chain of tables that each read the one before twice", function()
    for _, link in ipairs { "select k, a.n from @ a join @ b using (k)", "select k, n - min(n) over () n from @" } do
      local tables = { "with c0 as (select k, n from e)" }
      for i = 1, 8 do
        tables[i + 1] = ("c%d as (%s)"):format(i, link:gsub("@", "c" .. i - 1))
      end
      check(table.concat(tables, ", ") .. " select * from c3", true)
      check(table.concat(tables, ", ") .. " select * from c8", false)
    end
  end)

  it("groups a table of a WITH once for all its uses, unless its rows exceed the memory budget", function()
    local group = require "lm.group"
    local query =
      "with g as (select k, max(d) d from many group by k) select count(*) from g where d > (select avg(d) from g)"
    local expected, groupings = plans.answer(hub, query, true, false), {}
    for i, memory in ipairs { 1 << 30, 1 << 16 } do
      local combine = spy.on(group, "combine")
      local _tuned <close> = hubs.tuned { memory = memory }
      local found, _, planned = plans.answer(hub, query, true, true)
      combine:revert()
      assert.same({ expected, true }, { found, planned })
      groupings[i] = #combine.calls
    end
    assert.same({ 3, 5 }, groupings)
  end)

  it("reads no rows that could only match those of an empty side", function()
    local failing = "select k, abs(k - k - 9223372036854775807 - 1) n from many"
    for _, query in ipairs {
      ("select count(n) from (%s) m join (select k from e where s = 'no such') using (k)"):format(failing),
      ("select count(*) from (%s intersect select k, n from e where s = 'no such')"):format(failing),
    } do
      assert.same(
        { "count\n0\n", true, true },
        { plans.answer(hub, query:gsub(" from", " count from", 1), true, true) }
      )
    end
    plans.check(hub, "select count(*), count(e.k) from many left join e on e.k = many.k and e.s = 'no such'", true)
  end)

  it("is not needed for an aggregate of the outer row's group to take far less than quadratic time", function()
    local own <close>, rows = hubs.open(), {}
    for n = 1, 60000 do
      rows[n] = { n = n, s = n % 3 > 0 and tostring(n % 3) or nil }
    end
    own:build(hubs.feed("t", { "n", "s" }, rows))
    local query = "select count(*) n from t o where n > (select avg(n) from t where s is o.s) limit -1"
    assert.same({ { n = 30000 } }, own:sql(query, { timeout = 20 }))
  end)

  it("is matched by SQLite where that remembers the results of a subquery", function()
    for _, query in
      ipairs(list_of [[select k, (select count(*) from other where s is e.s and n < e.n) from e;
      select k, (select max(substr(s, 3)) from other where n = e.n), (select min(at) from other where b = e.b) from e;
      select k, json_array((select max(json_array(k)) from other where b = e.b)) from e;
      select k, (select count(*) from other where b = e.b and k < e.k * length(randomblob(1))) from e;
      select k, (select count(*) + e.k from other where b = e.b) from e;
      select k % 9 m from e where (select count(*) from other where b = e.b and k < m) > 1;
      select k > 9 m from e where (select count(*) from other where b = e.b and n > m) > 5;
      select b, s, (select count(*) from other where b = e.b and k < max(e.k)) from e group by b, s;
      select k, (with w as (select * from other where k < e.k) select (select count(*) from w where b = e.b)) from e;
      select k, (select sum((select count(*) from e x where x.b = o.b and x.k < e.k)) from other o) from e]])
    do
      local unremembered = query:gsub("(from [%a ]- where )", "%1random() is not null and ")
      local function rows_of(text)
        local lines, done = plans.answer(hub, text, true, false)
        return assert(done, lines) and lines:match "\n.*"
      end
      assert.equal(rows_of(unremembered), rows_of(query), query)
    end
  end)

  it("stops at the time limit among matches that all fail", function()
    local query = "select count(*) from many a join many b using (b) left join many c on c.b = a.b and c.k + b.k < 0"
    local refusal = hubs.refusal(hub.sql, hub, query, { timeout = 1 })
    assert.equal("Error 400: sql: stopped after 1 s; ask for less, or allow more time", refusal)
  end)
end)
