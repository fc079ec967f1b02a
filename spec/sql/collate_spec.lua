local plans = require "spec.support.plans"

describe("a collation in a plan", function()
  local hub
  plans.provide(function(opened)
    hub = opened
  end)

  it("overlooks the case of ASCII letters in a comparison, an order or a group", function()
    for _, query in
      ipairs(
        plans.list_of [[select k from t where s = 'A' collate nocase; select k from t where s collate NOCASE >= 'É';
      select s from t order by s collate nocase desc, k; select upper(s) s from t order by s collate nocase, k;
      select distinct s from t order by s collate nocase, s; select k from t where 'LONG' collate nocase < s;
      select hex(k) s from t order by (s collate nocase), k; select hex(k) s from t order by (t.s) collate nocase, k;
      select s, count(*) from t group by s collate nocase; select min(s) from t group by b, s collate nocase]]
      )
    do
      plans.check(hub, "with t as (select * from many where instr(s, char(0)) = 0) " .. query, true)
    end
  end)

  it("takes a table's column in parentheses for no alias, as any order does", function()
    assert.same({ { k = -1 } }, hub:sql "select -k k from e order by (e.k) limit 1")
    assert.same({ { k = -60 } }, hub:sql "select -k k from e order by (k) limit 1")
  end)

  it("is left to SQLite anywhere else, and on text with a NUL", function()
    for _, query in
      ipairs(plans.list_of [[select count(*) from many group by s collate nocase; select max(s collate nocase) from e;
      select k from e where s collate nocase in ('A', 'É'); select s from e order by 1 collate nocase, k;
      select k from (select k, s collate nocase u from e) where u = 'A'; select k from e where n = 1 collate nocase;
      select count(distinct case when 'b' collate nocase = 'B' then s end) from e;
      select count(*) from many where s = 'A' collate nocase]])
    do
      plans.check(hub, query, false)
    end
  end)
end)
