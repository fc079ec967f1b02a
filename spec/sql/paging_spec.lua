local budget = require "lm.spill.budget"
local paging = require "lm.sql.plan.paging"
local plans = require "spec.support.plans"

local QUERIES = plans.list_of [[
  select e.k, m.k from e join many m on m.n = e.n and m.k < 300;
  select e.k, o.k, o.d from e left join other o on o.s = e.s;
  select e.k, o.k from e right join other o on o.d = e.d and o.k > e.k;
  select e.*, m.k from e full join many m on m.k = e.k * 3 and m.day = e.day where m.k < 200 or m.k is null;
  select e.k, m.k, o.k from e join many m on m.k = e.n left join other o on o.s is m.s;
  select e.k, o.k from e join other o on o.n = e.n and o.d > (select min(d) from many where s = e.s);
  select k, s in (select s from other), n not in (select n from other where b = e.b) from e order by d, s;
  select k, substr(s, 9) || (select max(d) from many where n = e.n) from e;
  select k, (select s from other where n = e.n), exists (select 1 from other where d = e.d and k > e.k) from e;
  select group_concat(k) from e where not exists (select 1 from other where s = e.s);
  select k, sum(d) over (partition by s), row_number() over (order by b) from e;
  select e.k from e left join many m on m.n = e.k where m.k is null limit 5]]

describe("a plan whose indexes are paged", function()
  local hub
  plans.provide(function(opened)
    hub = opened
  end)

  after_each(function()
    budget.would_page:revert()
    paging.arrange:revert()
  end)

  for _, query in ipairs(QUERIES) do
    it("gives the same rows in the same order for " .. query, function()
      local expected = plans.answer(hub, query, true, true)
      stub(budget, "would_page").returns(true)
      spy.on(paging, "arrange")
      assert.same({ expected, true, true }, { plans.answer(hub, query, true, true) })
      assert.spy(paging.arrange).was.called()
    end)
  end
end)
