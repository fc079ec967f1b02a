local plans = require "spec.support.plans"

describe("json_each in a plan", function()
  local hub
  plans.provide(function(opened)
    hub = opened
  end)

  it("gives the rows that SQLite does", function()
    for _, query in
      ipairs(
        plans.list_of [[select j.key, count(*) from e, json_each(_conflicts) j group by 1;
      select k, j.key, c.value ->> 'src', c.type from e, json_each(e._conflicts) j join json_each(j.value) c;
      select k, value from e join json_each(_conflicts, '$.s') on value ->> 'value' = s where k > 1;
      select count(*), sum(d) from many, json_each('[1, 2, 3]');
      select e.k, o.k, key from other o left join e on e.k = o.n, json_each(e._conflicts) order by 1, 2;
      select key, o.k from e, json_each(e._conflicts) j left join other o on o.k = e.k + 1 and j.key = 's' order by 2]]
      )
    do
      plans.check(hub, query, true)
    end
  end)

  it("has its reverse in json_group_array", function()
    for _, value in ipairs(plans.list_of "s; d; b; at; _conflicts; json(_conflicts); json_object('k', k, 's', s)") do
      plans.check(hub, ("select n, json_group_array(%s) filter (where k > 5) from e group by n"):format(value), true)
    end
    plans.check(hub, "select json_group_array(s) from many where k < 0", true)
    plans.check(hub, "select json_object('all', json_group_array(n)) from e", false)
  end)

  it("is left to SQLite for what is not text, for an outer join and for very many rows", function()
    for _, query in ipairs {
      "select sum(value) from many, json_each('[1, 2.5]')",
      "select value from e, json_each('[\"\"]')",
      "select count(*) from e left join json_each(_conflicts)",
      "select count(*) from json_each('[1]'), e",
      ("select count(*) from e, json_each('[%s0]') where k + 0 = 9"):format(("0,"):rep(300000)),
    } do
      plans.check(hub, query, false)
    end
  end)
end)
