local hubs = require "spec.support.hubs"
local plans = require "spec.support.plans"

local pick, list_of = plans.pick, plans.list_of

local NUMBERS = list_of "n; d; d; d * 2; d / 3; k; coalesce(d, n); length(s)"
local VALUES = list_of "s; n; d; at; day; b; k; lower(s); d * n; date(at)"
local BOUNDS = list_of [[unbounded preceding; 70 preceding; 9 preceding; 2 preceding; 1 preceding; 0 preceding;
  current row; 1 following; 3 following; 12 following; 70 following]]
local WHOLE = list_of [[range unbounded preceding; range between unbounded preceding and current row;
  groups between unbounded preceding and current row; rows between unbounded preceding and unbounded following;
  range between unbounded preceding and unbounded following; rows 3 preceding; rows current row]]
local DEFAULTS = list_of "d, 0; d, n; n, -1; n, d; s, 'none'; s, n; at, '2026-01-01'; day, day; b, false; k, null"

local function frame()
  local first = math.random(#BOUNDS)
  local rows = ("rows between %s and %s"):format(BOUNDS[first], BOUNDS[math.random(math.max(first, 2), #BOUNDS)])
  return pick { "", "", rows, rows, rows, pick(WHOLE) }
end

local function call()
  local filter = pick { "", "", "", " filter (where b)", " filter (where s > 'a' or d < 1)" }
  local shifted = pick { pick(VALUES), pick(DEFAULTS):gsub(",", ", " .. math.random(0, 9) .. ","), nil }
  return pick {
    pick { "row_number()", "rank()", "dense_rank()", "percent_rank()", "cume_dist()" },
    ("ntile(%d)"):format(pick { 1, 2, 4, 7, 100 }),
    ("%s(%s)"):format(pick { "lag", "lead" }, shifted),
    ("%s(%s, %d)"):format(pick { "lag", "lead" }, pick(VALUES), pick { 0, 2, 11, 100 }),
    ("%s(%s)"):format(pick { "first_value", "last_value" }, pick(VALUES)),
    ("nth_value(%s, %d)"):format(pick(VALUES), pick { 1, 2, 3, 20 }),
    ("%s(%s)%s"):format(pick { "sum", "sum", "avg" }, pick(NUMBERS), filter),
    ("%s(%s)%s"):format(pick { "min", "max" }, pick(VALUES), filter),
    ("count(%s)%s"):format(pick { "*", pick(VALUES) }, filter),
  }
end

local function terms(is_unique)
  local partition = pick { "", "partition by " .. pick(VALUES), "partition by b, " .. pick(VALUES) }
  local order = pick(VALUES) .. pick { "", " desc", " nulls last", " desc nulls first", ", s desc" }
  return partition
    .. (is_unique and " order by " .. order .. ", k" or pick { "", " order by " .. order, " order by k" })
end

--- Rows that tie keep the table's order in one window's sort. No more is promised, so several sorts get no ties.
local function made_up()
  local results, is_shared = {}, math.random(3) > 1
  local shared = terms(not is_shared)
  for i = 1, math.random(3) do
    local window = is_shared and pick { shared, "w" } or pick { "w", terms(true) }
    results[i] = ("%s over (%s %s)"):format(call(), window, frame())
  end
  local from = pick { "e", "e", "other", "e where n > 0", "e where k > 99", "many where k < 200" }
  return ("select k, %s from %s window w as (%s) order by k"):format(table.concat(results, ", "), from, shared)
end

describe("a plan's windows", function()
  local hub
  plans.provide(function(opened)
    hub = opened
  end)

  local function check(query, is_planned)
    plans.check(hub, query, is_planned)
  end

  it("give what SQLite gives, however many batches a partition spans", function()
    for seed = 1, 250 do
      math.randomseed(seed)
      local _ <close> = hubs.tuned { chunk_rows = pick { 1, 2, 7, 1024 }, threads = pick { 1, 3 } }
      check(made_up(), true)
    end
  end)

  it("follow peers and frames through more batches than wait in memory", function()
    local _ <close> = hubs.tuned { chunk_rows = 7 }
    for _, window in
      ipairs(list_of [[sum(d) over (order by b); max(s) over (partition by b order by day desc);
      last_value(s) over (order by n rows between unbounded preceding and unbounded following);
      lead(s, 1000, 'z') over (order by d); lag(d, 1000) over (partition by b); ntile(10) over (order by at);
      percent_rank() over (order by k desc); cume_dist() over (partition by b order by s);
      min(n || k) over (order by at rows between 30 preceding and 40 following);
      avg(d) over (order by k desc rows between 500 preceding and 200 preceding)]])
    do
      check(("select k, %s from many order by k"):format(window), true)
    end
  end)

  it("sort no table that is in order, but one that is out of it anywhere", function()
    local _ <close> = hubs.tuned { chunk_rows = 4 }
    local own <close> = hubs.open()
    local Stage, rows = require "lm.sql.plan.stage", {}
    for k = 1, 40 do
      local early, absent = k == 37 and 35 or k, k < 40 and k or nil
      rows[k] = { k = k, tens = k // 10, back = -k, early = early, absent = absent, s = tostring(k) }
    end
    own:build { hubs.feed("log", { "k", "tens", "back", "early", "absent", "s" }, rows) }
    local sort = spy.on(Stage, "sort")
    finally(function()
      sort:revert()
    end)
    for window, sorts in pairs {
      ["order by k"] = 0,
      ["order by tens"] = 0,
      ["order by k, k"] = 0,
      ["partition by tens order by back desc"] = 0,
      ["partition by tens order by back"] = 1,
      ["order by k desc"] = 1,
      ["order by early"] = 1,
      ["order by absent"] = 1,
      ["order by s"] = 1,
      ["order by -back"] = 1,
    } do
      sort:clear()
      plans.check(
        own,
        ("select k, lag(k) over w, ntile(3) over w from log where k > 2 window w as (%s)"):format(window),
        true
      )
      assert.equal(sorts, #sort.calls, window)
    end
  end)

  it("heed the FILTER of a minimum whose frame slides", function()
    local query = "select min(k) filter (where k > 1) over (order by k rows 1 preceding) m from other where k < 4"
    for _, may_plan in ipairs { true, false } do
      assert.equal('m\n""\n2\n2\n', (plans.answer(hub, query, true, may_plan)))
    end
  end)

  it("agree with SQLite on the extremes of a wide frame that slides", function()
    for _, value in ipairs(list_of "k * 7919 % 1009; k * 7919 % 1009 / 8.0 - 50; s || k; at; day; b") do
      local query = "select min(%s) over w, max(%s) over w from many window w as (order by k rows 1500 preceding)"
      check(query:format(value, value), true)
    end
  end)

  it("are not needed for those to be right, with a RANGE or a COLLATE", function()
    local function answer(value, bounds)
      local query = "select max(%s) over (order by k %s) m from many where k < 1500"
      return assert(plans.answer(hub, query:format(value, bounds), true, true))
    end
    local text = "printf('%040d', k * 7919 % 1009)"
    local expected = answer(text, "rows 300 preceding")
    assert.equal(expected, answer(text, "range 300 preceding"))
    assert.equal(expected, answer(text .. " collate nocase", "rows 300 preceding"))
  end)

  it("are made for groups, subqueries and named windows", function()
    for _, query in
      ipairs(
        list_of [[select s, sum(sum(d)) over (order by s), dense_rank() over (order by count(*)) from many
        group by s order by 1;
      select k, sum(d) over w, count(*) over W, avg(n) over (partition by b) from e window w as (partition by s)
        order by max(n) over w, k;
      select k, sum(n) over rows from e window rows as (order by n) order by k;
      select k, rank() over v, lead(d) over (w order by k) from e window w as (partition by b), v as (w order by n)
        order by k;
      select k, sum(n) over w from e window w as (order by k)
        union all select k, sum(n) over w from e window w as (order by k desc) order by 1, 2;
      select k, sum(step) over (order by k) from (select k, d - lag(d, 1, 0) over (order by k) step from e) order by k]]
      )
    do
      check(query, true)
    end
  end)

  it("leave to SQLite the frames and the offsets that they cannot follow", function()
    for _, window in
      ipairs(list_of [[sum(d) over (order by n range 1 preceding); sum(d) over (order by n groups 1 preceding);
      sum(d) over (order by k rows between current row and unbounded following); lag(d, n) over (order by k);
      sum(d) over (order by k rows between 1 preceding and 3 preceding); lead(d, -1) over (order by k);
      sum(d) over (order by k rows 2 preceding exclude current row); lag(d, 100000) over (order by k);
      sum(d) over (order by n range unbounded preceding exclude ties); sum(d) over (order by n range current row);
      sum(d) over (rows between unbounded preceding and unbounded following exclude group);
      nth_value(d, k) over (order by k); group_concat(s) over (order by k); lag(b, 1, 5) over (order by k)]])
    do
      check(("select k, %s from e order by k"):format(window), false)
    end
  end)
end)
