local budget = require "lm.spill.budget"
local paging = require "lm.sql.plan.paging"
local plans = require "spec.support.plans"
local sort = require "lm.sort"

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

  it("sorts no row with the list of its matches", function()
    local in_place, longest = sort.in_place, 0
    stub(budget, "would_page").returns(true)
    spy.on(paging, "arrange")
    stub(sort, "in_place", function(flow, key, width)
      flow:each(function(batch)
        for slot = 1, width do
          for row = 1, batch:type(slot) == "bytes" and batch:size() or 0 do
            longest = math.max(longest, #(batch:get(slot, row) or ""))
          end
        end
      end)
      return in_place(flow, key, width)
    end)
    finally(function()
      sort.in_place:revert()
    end)
    for _, subquery in
      ipairs(plans.list_of [[
        (select k from many where b = e.b); n in (select n from many);
        (select sum(k) from many where b = e.b and k > e.k);
        (select count(*) from many where b = e.b and k > e.k) + (select max(n) from other where k = e.k);
        (select count(*) from many where b = e.b and k > (select max(n) from other where k = e.k))]])
    do
      plans.check(hub, ("select k, %s from e"):format(subquery), true)
      assert.is_true(longest < 100, subquery)
    end
  end)
end)
