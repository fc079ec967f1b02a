local plans = require "spec.support.plans"
local refusal = require "spec.support.refusal"
local sql = require "lm.core.sql"

local RUN_AHEAD = plans.list_of [[
  select n, sum(c) over (order by n range 2 preceding) from (select n, count(*) c from many group by 1) order by 1;
  select json_group_object(s, d) from (select s, max(d) d from e where s not null group by 1 order by 2 desc, 1);
  select s, group_concat(n || ':' || c) from (select s, n, count(*) c from many group by 1, 2) group by 1;
  select * from (select d, day, at, b, count(*) from e group by 1, 2, 3, 4) order by d, day, at, b collate rtrim;
  select d, d > '5', d = json_extract('[1]', '$[0]') from (select d from e group by 1) order by d collate rtrim;
  select k, d > (select avg(d) from many), s in (select s from other group by s) from e order by k collate rtrim;
  with recursive r(t) as (select 'a' union all select t || 'b' from r limit 3),
    g as (select s, sum(d) d from e group by 1) select t, d from r left join g on s = t order by 1;
  with a as (select * from e where k > 9) select json_group_object(k, c) from
    (with b as (select k % 3 k from a) select * from (select k, count(*) c from b group by 1) order by 1 collate rtrim);
  with g as (select n, count(*) c from many group by 1) select count(*) from g, g h where g.c <> h.c collate rtrim;
  select s is null, s = '' from (select coalesce(s, '') s from e group by 1) order by s collate rtrim;
  select json_group_object('c', c) from (select count(*) c from e where k < 0 group by n)]]

local LEFT_ALONE = plans.list_of [[
  select k, (select count(*) from other where n = e.n) from e order by k collate rtrim;
  select json_object('a', (select json_group_array(k) from e where k < 3)) from e order by k collate rtrim;
  select json_array((select max(s) -> '$' from e where s = '10')) order by 1 collate rtrim;
  select c, (select count(*) from temp.sqlite_master) from (select count(*) c from e) order by 1 collate rtrim;
  select c, total_changes(), last_insert_rowid() from (select count(*) c from e) order by 1 collate rtrim;
  select count(*) from (select s collate nocase s from e group by 1) where s = 'A' order by 1 collate rtrim;
  select * from (select k, count(*) from e group by 1) join e using (k) where e.k = 7]]

describe("a query that has no plan", function()
  local hub, tables
  plans.provide(function(opened)
    hub = opened
  end)

  local open = sql.open
  before_each(function()
    tables = 0
    function sql.open(...)
      local engine = open(...)
      return setmetatable({}, {
        __index = function(_, method)
          return function(_, text, ...)
            tables = tables + (method == "prepare" and text:find "lm ahead" and 1 or 0)
            return engine[method](engine, text, ...)
          end
        end,
      })
    end
  end)

  after_each(function()
    sql.open = open
  end)

  for _, query in ipairs(RUN_AHEAD) do
    it("has a plan group the rows for " .. query, function()
      plans.check(hub, query, false)
      assert.equal(1, tables)
    end)
  end

  for _, query in ipairs(LEFT_ALONE) do
    it("is all left to SQLite for " .. query, function()
      plans.check(hub, query, false)
      assert.equal(0, tables)
    end)
  end

  it("keeps the numbers of its parameters", function()
    local query = "select ? a, c from (select count(*) c from e where k between 1 and ?) order by 1 collate rtrim"
    assert.same({ { a = 100, c = 2 } }, hub:sql(query, { parameters = { 100, 2 } }))
    assert.equal(1, tables)
  end)

  it("cannot read what was run ahead of it", function()
    local query = 'select * from (select count(*) from e), "lm ahead 1" order by 1 collate rtrim'
    assert.matches("there is no table called", refusal(hub.sql, hub, query))
  end)
end)
