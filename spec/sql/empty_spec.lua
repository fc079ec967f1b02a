local plans = require "spec.support.plans"

local QUERIES = plans.list_of [[
  select substr(s, 2), count(*) from e group by 1;
  select distinct replace(s, 'a', '') from e;
  select ifnull(substr(s, 2), ''), count(*) from e group by 1;
  select distinct coalesce(replace(s, 'a', ''), '') from e;
  select k from e order by coalesce(substr(s, 2), ''), k;
  select case when n > 1 then s when b then '' end c, count(*) from many group by 1 order by c desc nulls first;
  select trim(s, 'a') t, length(trim(s, 'a')), max(k) from e group by t having t <> 'b';
  select k from e order by substr(s, 2) nulls last, iif(b, '', s) desc, k;
  select count(distinct coalesce(s, '')), count(substr(s, 2)), min(substr(s, 2)) = '', max(iif(b, s, '')) from e;
  select k, min(coalesce(s, '')) over (order by k rows 1 preceding) is null from e order by k;
  select count(*) from e join other o using (k) where coalesce(e.s, '') <> coalesce(o.s, '');
  select count(*) from e join other o on o.n = e.n and substr(e.s, 2) < coalesce(o.s, '');
  select count(*) from e left join other o on substr(o.s, 2) is substr(e.s, 2);
  select count(*) from e join other o on o.s = replace(e.s, 'b', '') or coalesce(o.s, '') = substr(e.s, 2);
  select k, (select count(*) from other where coalesce(s, '') = substr(e.s, 2)) from e;
  select c, c is null, hex(c), sum(k) from (select k, coalesce(s, '') c from e) group by c;
  with g as (select substr(s, 2) c, count(*) n from e group by 1)
    select a.c = '', a.n, b.n from g a left join g b using (c) order by a.c;
  select coalesce(s, '') c, n from e union select substr(s, 2), n from other except select s, n from e
    order by 1 desc, 2;
  select c is null, count(*) from (select s c from e union all select '' from other) group by c order by c;
  select k, column2 is null from e join (values (1, ''), (2, null), (9, 'x')) on column1 = n order by k;
  select k, rank() over (partition by iif(b, '', s) order by substr(s, 2) nulls last) from e order by k;
  select k, sum(d) over (partition by substr(s, 2)) from e order by k;
  select count(*) from (select * from (select iif(b, '', s) c, null x, '' y from e)) where c = '']]

describe("a plan that meets empty text", function()
  local hub
  plans.provide(function(opened)
    hub = opened
  end)

  for _, query in ipairs(QUERIES) do
    it("tells it from null in " .. query, function()
      plans.check(hub, query, true)
    end)
  end

  it("takes no blob for text", function()
    plans.check(hub, "select typeof(max(substr(iif(b, s, cast(s as blob)), 2))) from e", false)
    plans.check(hub, "select k from e order by substr(iif(b, s, x'2121'), 2), k", false)
  end)
end)
