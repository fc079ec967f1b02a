local hubs = require "spec.support.hubs"
local plans = require "spec.support.plans"

local pick, list_of = plans.pick, plans.list_of

local NUMBERS = list_of "n; d; d * 2; d / 3; k % 7; length(s); round(d * n, 1)"
local VALUES = list_of "s; s; n; d; at; day; b; k; lower(s); d * n; date(at)"
local SOURCES = list_of [[e; e; other; e where n > 0 and s not in ('a', 'ab'); e where k > 99; many where k < 300;
  many where s = 'a' and k between 100 and 400; (select * from e order by d desc) where b;
  (select * from other order by s limit 20); (select distinct s, n, d, at, day, b, n k from e)]]

local function aggregate()
  local distinct = pick { "", "distinct " }
  return pick {
    ("%s(%s%s)"):format(pick { "count", "min", "max" }, distinct, pick(VALUES)),
    ("%s(%s%s)"):format(pick { "sum", "avg" }, distinct, pick(NUMBERS)),
    ("group_concat(%s%s)"):format(distinct, pick(VALUES)),
    ("group_concat(%s, %s)"):format(pick(VALUES), pick { "''", "', '", "'—'" }),
    "count(*)",
  } .. pick { "", "", "", " filter (where b)" }
end

describe("a plan's aggregates", function()
  local hub
  plans.provide(function(opened)
    hub = opened
  end)

  it("give what SQLite gives, with DISTINCT and in the order of the rows", function()
    for seed = 1, 250 do
      math.randomseed(seed)
      local _ <close> = hubs.tuned { chunk_rows = pick { 2, 7, 1024 }, threads = pick { 1, 3 } }
      local results, groups = {}, pick { "", pick(VALUES), "b, " .. pick(VALUES) }
      for i = 1, math.random(4) do
        results[i] = aggregate()
      end
      local tail = groups == "" and "" or (" group by %s order by %s"):format(groups, groups)
      plans.check(hub, ("select %s from %s%s"):format(table.concat(results, ", "), pick(SOURCES), tail), true)
    end
  end)

  it("tell groups apart by any byte of values of any length, and by where one ends and the next starts", function()
    local numbers = { 0, 1, -1, 127, 128, -128, -129, 1 << 40, math.maxinteger, math.mininteger }
    for seed, usual in ipairs { 3, 7, 14, 22, 30, 46, 200 } do
      math.randomseed(seed)
      local own <close>, rows = hubs.open(), {}
      local function text()
        local size = math.random(30) == 1 and math.random(0, 300) or usual + math.random(-2, 1)
        local odd = pick { 0, 1, size // 2, size }
        return size > 0 and ("x"):rep(odd) .. ("y"):rep(size - odd) or nil
      end
      for k = 1, 3000 do
        rows[k] = { k = k, a = text(), b = pick { "x", "y", "xy", false } or nil, n = numbers[math.random(11)] }
      end
      own:build(hubs.feed("t", { "k", "a", "b", "n" }, rows))
      for _, by in ipairs(list_of "a; n; a, b; b, a; n, a; a, n; n, b, a") do
        plans.check(own, ("select %s, sum(k) from t group by %s order by %s"):format(by, by, by), true)
      end
    end
  end)

  it("read conflicts as text", function()
    plans.check(hub, "select group_concat(_conflicts), group_concat(distinct _conflicts) from e", true)
  end)

  it("add up the different spellings of a number, as SQLite does", function()
    plans.check(hub, "select sum(distinct s), avg(distinct s) from many where s glob '[0-9]*'", true)
  end)

  it("list a column's distinct values as JSON", function()
    local listed = "json_group_array(distinct s), json_group_array(distinct d), json_group_array(distinct at)"
    plans.check(hub, ("select b, %s, json_group_array(distinct b) from e group by b"):format(listed), true)
  end)

  it("join the text of picked or joined rows in the order of the larger table", function()
    for _, from in ipairs { "many where s in ('ab', 'a')", "many where n = 9 or b", "e join many using (n, s, d)" } do
      local joined, _, planned = plans.answer(hub, "select group_concat(many.k, ' ') k from " .. from, true, true)
      local listed = plans.answer(hub, "select many.k from " .. from .. " order by 1", true, false)
      assert.same({ listed:gsub("\n", " "), true }, { (joined:gsub("\n", " ")), planned })
    end
  end)

  it("leave to SQLite text whose order or spelling they cannot be sure of", function()
    for _, query in
      ipairs(list_of [[select group_concat(a.s) from (select * from e order by d) a join other using (k);
      select group_concat(s, s) from e; select group_concat(s, null) from e;
      select group_concat(d) from (select d * 2 d from e group by 1 order by 1);
      select group_concat(substr(s, 2)) from e;
      select group_concat(k) from (select k, rank() over (order by s) r from e) where r > 1;
      select group_concat(s) over () from e; select (select group_concat(s) from other where n = e.n) from e]])
    do
      plans.check(hub, query, false)
    end
    plans.check(hub, "select length(group_concat(s, '\u{301}')) from e", false)
  end)
end)
