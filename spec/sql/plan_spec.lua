local hubs = require "spec.support.hubs"
local lm = require "lm"
local plans = require "spec.support.plans"

local pick, list_of = plans.pick, plans.list_of

--- In all of these, @ stands for a table.
local NUMBERS = list_of [[@.n; @.d; @.d; @.d * 2; @.d + @.n; 1.5 - @.d * @.n; @.n * @.n; -@.d; round(@.d, 1); @.d / 4;
  abs(@.d); length(@.s); coalesce(@.d, @.n, 0); case when @.s > 'a' then @.d else 0 end; cast(@.d as decimal(9, 1));
  iif(@.b, @.n, null); case when @.n > 1 and @.s like 'a%' then 1 when @.d < 2 or @.n = 0 then @.d * 2 end]]
local OTHERS = list_of [[@.s; @.s; @.at; @.day; @.b; lower(@.s); substr(@.s, 2); coalesce(@.s, ''); @.s || @.n;
  date(@.at); strftime('%Y-%m', @.at); strftime('%H', @.at); date(@.day, '+1 day'); datetime(@.at, 'start of day');
  @.d > 1; cast(@.d as text); nullif(@.n, 1); @._conflicts; @._conflicts ->> '$.s[0].value'; 'c';
  @.s in (select s from other); (select max(at) from other); iif(@.b, '', @.s); ifnull(replace(@.s, 'a', ''), '');
  ifnull(@.s, 'none'); coalesce(@.at, '2026-01-01'); case when @.n is null then @._conflicts else @.s end]]
local TESTS = list_of [[@.s = 'a'; @.s <> 'ab'; 'a' < @.s; @.s = 10; @.s > 9; @.s = ''; @.s is null; @.d is not null;
  @.s is 'a'; @.s like 'a%'; @.s like '%B'; @.s like '%ab%'; @.s not like '%é%'; @.s like 'A'; @.s like '_';
  @.s like '%g l%'; @.s in ('a', '9', null); @.s not in ('a', 'b%'); @.n in (1, 2.0, 2.5); @.n > 1.5; @.n <= '9';
  @.d between -1 and 9; @.d not between 0 and 2; 2 >= @.d; @.d = 0.50; @.d * 2 > 1 + 1; @.d < @.n; @.d > null;
  @.at = '2026-07-04'; @.at < '2026-07-03 11:00:00.2'; @.at >= date('2026-07-03', '+1 day'); '2026-07-03' >= @.at;
  @.at <> '2026-07-03'; @.at in ('2026-01-01', '2026-07-03 11:00'); @.at between '2026-01-01' and '2026-07-03';
  @.day > '2026-07-03T23:00:00Z'; @.day = @.at; @.day < '2026-07-04'; date(@.at) = '2026-07-04'; @.b; not @.b;
  not (@.s = 'a' or @.d < 1); not (@.n > 0 and not @.s like 'a%'); not @.at < '2026-07-04'; not (@.s is null or @.n);
  @.s like 'l_ng%g a_'; @.s glob '*[a-b]'; @.s glob 'b%*'; @.s glob 'lo?g*AB'; @.d / @.n between 0.5 and 9;
  @.s in ('a', 'b%', '9.0', 'É', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k'); date(@.at, 'start of month') = @.day;
  @.d not in (0.50, 1, 3, 4, 5, 6, 7, 8, 11, 12, 13, 14, -12.5); cast(@.n || '' as integer) % 2 = 0;
  @.b = 'true'; @.b = false; @.b is true; @._conflicts <> '{}'; @.k > 30; @.n; 1;
  @.d > (select avg(n) from other); @.s = (select s from e where k > 99); @.at < (select at from other order by 1 desc);
  @.s in (select s from other where n > 2); @.n not in (select n from other); @.day not in (select day from e where 0);
  @.d not in (select d from other where d > 1); exists (select * from other o where o.s = @.s and o.n and @.b = o.b);
  not exists (select 1 from other o where lower(@.s) = o.s); exists (select 1 from other o where o.n > @.n)]]
local JOINS = list_of [[a.s = z.s; z.n = a.n; a.d = z.d; a.at = z.at; a.day = z.day and a.b = z.b; a.k = z.n;
  lower(a.s) = lower(z.s); a.n + 1 = z.n; a.d = z.n * 1.0; a.s = z.s and a.d < z.d; date(a.at) = z.day]]
local TABLES = list_of [[e; e; e; other; (select * from e where n > 0); (select distinct * from other);
  (select min(k) k, s, max(n) n, sum(d) d, max(at) at, min(day) day, max(b) b, '{}' _conflicts from e group by s);
  (select * from e order by d desc, k limit 9); common; (select * from e where k < 9 union all select * from other)]]

local function some(most, make)
  local list = {}
  for i = 1, math.random(most) do
    list[i] = make()
  end
  return list
end

--- A query, and whether its rows come in only one order.
local function made_up()
  local aliases, from = { "a" }, pick(TABLES) .. " a"
  local function of(list)
    return (pick(list):gsub("@", pick(aliases)))
  end
  local function value()
    return of(pick { NUMBERS, OTHERS })
  end
  local function test()
    return "("
      .. table.concat(
        some(pick { 1, 1, 3 }, function()
          return of(TESTS)
        end),
        pick { " or ", " and " }
      )
      .. ")"
  end
  local function aggregate()
    local call = pick { "count(*)", "count(%s)", "count(distinct %s)", "min(%s)", "max(%s)", "sum(%s)", "avg(%s)" }
    call = call:format((call:find "sum" or call:find "avg") and of(NUMBERS) or value())
    return pick { call, call, call, ("%s filter (where %s)"):format(call, test()), ("ifnull(%s, 0)"):format(call) }
  end
  for _, alias in ipairs { math.random(3) == 1 and "z" or nil, math.random(4) == 1 and "y" or nil } do
    aliases[#aliases + 1] = alias
    local on = pick(JOINS):gsub("z%.", alias .. ".") .. (math.random(3) == 1 and " and " .. test() or "")
    from = ("%s %s %s %s on %s"):format(from, pick { "join", "left join" }, pick(TABLES), alias, on)
  end
  local kind, results, tail = pick { "rows", "distinct", "total", "groups", "groups" }, some(4, value), ""
  if kind == "groups" then
    results = some(2, value)
    tail = " group by " .. (math.random(2) == 1 and table.concat(results, ", ") or results[2] and "1, 2" or "1")
    tail = tail .. pick { "", "", " having count(*) > 2", (" having sum(%s) >= 1"):format(of(NUMBERS)) }
  end
  if kind == "total" or kind == "groups" then
    local aggregates = some(3, aggregate)
    results = kind == "total" and aggregates or table.move(aggregates, 1, #aggregates, #results + 1, results)
  end
  if math.random(4) == 1 then
    local function term()
      return kind == "groups" and aggregate() or kind == "total" and "count(*)" or value()
    end
    local key, partition = term(), pick { "", "partition by " .. term() }
    results[#results + 1] = pick {
      ("rank() over (%s order by %s %s)"):format(partition, key, pick { "", "desc" }),
      ("%s(%s) over (%s)"):format(pick { "count", "min", "max" }, key, partition),
      ("sum(length(%s)) over (%s order by %s %s)"):format(term(), partition, key, pick { "", "desc" }),
      ("avg(length(%s)) filter (where %s is not null) over (%s)"):format(key, term(), partition),
    }
  end
  local is_ordered, order = math.random(3) > 1, { kind == "rows" and value() .. " is null" or nil }
  for place in ipairs(is_ordered and results or {}) do
    table.insert(order, math.random(#order + 1), place .. pick { "", " desc", " nulls last", " desc nulls first" })
  end
  if is_ordered then
    tail = tail .. " order by " .. table.concat(order, ", ") .. pick { "", " limit 3", " limit 2, 9", " limit 0" }
  end
  local query = ("with common as (select * from other where k < 20) select %s %s from %s%s%s"):format(
    kind == "distinct" and "distinct" or "",
    table.concat(results, ", "),
    from,
    math.random(3) > 1 and " where " .. test() or "",
    tail
  )
  return query, is_ordered
end

describe("a query's plan", function()
  local hub, planned
  plans.provide(function(opened)
    hub = opened
  end)

  local function answer(...)
    local text, done
    text, done, planned = plans.answer(hub, ...)
    return text, done
  end

  it("gives what SQLite gives, on any number of threads", function()
    local count, total = 0, 600
    for seed = 1, total do
      math.randomseed(seed)
      local _ <close> = hubs.tuned { chunk_rows = pick { 2, 7, 1024 }, threads = pick { 1, 3 } }
      count = count + plans.compare(hub, made_up())
    end
    assert.is_true(count > total // 2, count .. " were planned")
  end)

  it("is made for everyday queries, and keeps the order that SQLite has for them", function()
    for _, query in
      ipairs(
        list_of [[select count(*) from many; select count(*), sum(d), max(s) from many where n > 100;
      select s, count(*), avg(d) from many group by s; select distinct s, n from many; select * from many where s = 'a';
      select * from many order by d desc limit 20 offset 3; select * from many where b order by k desc limit 5;
      select k from many order by s limit 2000; select upper(s) || n, d * n, date(at) from many limit 5000;
      select lower(s), strftime('%m', at), count(distinct n), sum(iif(b, d, 0)) from many group by 1, 2;
      select * from (select k, s, row_number() over (partition by s order by d desc) i from many) where i < 3
        order by k;
      select k, lag(d) over (partition by b order by at, k), sum(d) over (partition by s) from many order by k;
      select k, sum(d) over (partition by s order by at, k rows unbounded preceding) from many order by k;
      select s, 100 * sum(n) / sum(sum(n)) over () from many group by s order by 1;
      select k from many where d > (select avg(n) from many) and s not in (select s from e where s > 'a');
      select k from e where not exists (select 1 from many where many.n = e.k);
      select s, 1, 1 from e union all select 'z', d, 3 from other order by 2, 1, 3 limit 70;
      select count(*), count(e.k), count(many.k) from e full join many on e.n = many.n or e.s = many.s;
      select e.s, count(*) from e join many using (n) group by 1; select count(*) from many, e where e.s = many.s]]
      )
    do
      assert.equal(answer(query, true, false), (answer(query, true, true)), query)
      assert.is_true(planned, query)
    end
  end)

  it("takes its limit and its offset from subqueries", function()
    local median = "select d from many order by d limit 2 - (select count(*) from e) % 2 offset (select max(k) from e)"
    plans.check(hub, median, true)
    plans.check(hub, "select k from e limit (select min(n) from e)", false)
  end)

  it("leaves to SQLite what it would do otherwise, or more slowly", function()
    for _, query in
      ipairs(list_of [[select group_concat(substr(s, 2)) from e;
      select json_group_object(k, s) from e; select s from e order by s collate rtrim, k;
      select k from e where k in (1, 2); select k from e where rowid = 3;
      select k, (select count(distinct n) from other where k < e.k) from e; select sum(s) from e;
      select k from e where k < 9 and s > 1 limit 1; select sum(n) over (order by k groups 1 preceding) from e;
      select count(*) from e join many on e.n = many.n or e.s < many.s; select k from e limit -1 offset 50]])
    do
      assert.equal(answer(query, true, false), (answer(query, true, true)), query)
      assert.is_false(planned, query)
    end
  end)

  it("meets a time that has no zone in the zone of the day, as SQLite does", function()
    local own <close> = hubs.open()
    own:build {
      hubs.feed("b", { "at" }, { { at = lm.time "2026-07-03T22:30:00Z" }, { at = lm.time "2026-07-04T22:30:00Z" } }),
      hubs.feed("c", { "day" }, { { day = lm.date "2026-07-04" } }, { zone = "Asia/Tokyo" }),
    }
    for _, from in ipairs { "b join c on at = day", "c join b on day = at", "c left join b on at = day" } do
      for _, where in ipairs { "", " where length(randomblob(1))" } do
        local query = "select at from " .. from .. where
        assert.equal("at\n2026-07-03T22:30:00Z\n", hubs.text(own:sql_flow(query)), query)
      end
    end
  end)

  it("takes a number with a plus for the place of a result", function()
    for _, query in ipairs {
      "select k from other order by %s desc",
      "select d * 2 from other order by %s desc",
      "select n, count(*) from other group by %s",
    } do
      local expected = answer(query:format "1", true, false)
      for _, place in ipairs { "+1", "+(+1)", "cast(+1 as int)" } do
        assert.equal(answer(query:format(place), true, false), (answer(query:format(place), true, true)), place)
      end
      assert.equal(expected, (answer(query:format "+1", true, true)), query)
    end
  end)

  it("keeps JSON that has passed through an aggregate or a subquery", function()
    assert.same({ { j = "[[9]]" } }, hub:sql "select json_array(max(json_array(k))) j from other where k < 10")
    for _, query in
      ipairs(list_of [[select json_object('a', min(json_array(k) -> '$')) from other;
      select json_quote(j) from (select json_array(k) j from other); select json_array(s, k) from other;
      select json_array((select json_array(k) from other)) from other]])
    do
      assert.equal(answer(query, true, false), (answer(query, true, true)), query)
    end
  end)

  it("leaves to SQLite text that is too large for a batch", function()
    for _, query in ipairs {
      "select length(max(hex(zeroblob(%d)) || k)) from many where k < 8",
      "select hex(zeroblob(%d)) || k from many where k < 8",
    } do
      for size, fits in pairs { [10] = true, [500000] = false } do
        local expected, done = answer(query:format(size), true, false)
        assert.is_true(done and expected == answer(query:format(size), true, true), query)
        assert.equal(fits, planned, query)
      end
    end
  end)

  it("stops at the time limit among a few slow rows, as SQLite does", function()
    local slow = "instr(hex(zeroblob(100000 + k)), hex(zeroblob(25000)) || 1)"
    for _, query in ipairs {
      "select k from e where %s",
      "select k from e where length(randomblob(1)) and %s",
      "select %s from e",
    } do
      local refusal = hubs.refusal(hub.sql, hub, query:format(slow), { timeout = 1 })
      assert.equal("Error 400: sql: stopped after 1 s; ask for less, or allow more time", refusal, query)
    end
  end)

  it("stops at the time limit", function()
    local query = "select count(*) from many a join many b using (b) join many c using (b)"
    local refusal = hubs.refusal(hub.sql, hub, query, { timeout = 1 })
    assert.equal("Error 400: sql: stopped after 1 s; ask for less, or allow more time", refusal)
  end)
end)
