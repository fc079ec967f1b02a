local plans = require "spec.support.plans"

describe("a plan's rowid", function()
  local hub
  plans.provide(function(opened)
    hub = opened
  end)

  it("is the row's place, whichever chunks are read", function()
    for _, query in
      ipairs(plans.list_of [[select rowid, * from #; select _rowid_, k from # where k > 30 and n = 1;
      select * from # where oid between 9 and 30; select rowid, * from # where s = 'a' and rowid % 2 = 0;
      select * from # order by rowid desc limit 3; select rowid, * from # order by d desc, rowid limit 5 offset 2;
      select rowid, k from # order by rowid limit 9 offset 20; select rowid, * from # limit 4 offset 33;
      select rowid, n + 1 as oid from # where oid > 2 order by 1;
      select max(rowid), min(rowid), count(rowid) from #; select s, sum(rowid) from # group by 1;
      select k from # where rowid in (select min(rowid) from # group by s) order by rowid;
      select k, sum(n) over (order by rowid rows 2 preceding) from # order by 1;
      select * from (select rowid, k from # order by rowid) where rowid > 50 order by k]])
    do
      for _, name in ipairs { "e", "many" } do
        plans.check(hub, (query:gsub("#", name)), true)
      end
    end
  end)

  it("is its own table's in a join and a subquery", function()
    for _, query in
      ipairs(plans.list_of [[select a.k, b.k from e a left join e b on b.rowid = a.rowid + 1 order by a.rowid;
      select e.rowid, other.rowid from e full join other on e.k = other.k + 50 order by 1, 2;
      select k, (select max(rowid) from other where n = e.n) from e order by 1;
      select k from e where exists (select 1 from other where k = e.rowid * 2) order by 1]])
    do
      plans.check(hub, query, true)
    end
  end)
end)
