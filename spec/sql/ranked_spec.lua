local filters = require "lm.core.filter"
local hubs = require "spec.support.hubs"
local plans = require "spec.support.plans"

describe("the first ranks of a subquery", function()
  local hub, podium
  plans.provide(function(opened)
    hub = opened
  end)
  before_each(function()
    podium = spy.on(filters, "podium")
  end)
  after_each(function()
    podium:revert()
  end)

  it("are those that SQLite finds", function()
    local count = 0
    for _, partition in ipairs { "", "partition by s", "partition by b, day", "partition by k / 3" } do
      for _, order in ipairs(plans.list_of "d desc; s, d; at desc nulls first; n nulls last; k desc") do
        count = count + 1
        local _ <close> = hubs.tuned { threads = 1 + count % 3 }
        local call = count % 2 == 0 and "rank() over (%s order by %s)" or "row_number() over (%s order by %s, k)"
        local test = ({ "i = 1", "i <= 3", "40 > i and k > 5" })[1 + count % 3]
        local query = "select k, i from (select k, %s i from many) where %s order by k"
        plans.check(hub, query:format(call:format(partition, order), test), true)
      end
    end
    assert.spy(podium).was.called(count)
  end)

  it("leave all rows to whatever else needs them", function()
    for _, query in
      ipairs(plans.list_of [[
      (select k, rank() over (order by k) i, count(*) over () c from many) where i < 3;
      (select k, dense_rank() over (order by n) i from many) where i < 3;
      (select k, rank() over (order by k desc) i from many order by k limit 5999) where i < 3;
      (select k, rank() over (order by k) i from many) where i < 3 or k = 90;
      (select k, rank() over (order by k) i from many) where i < 300;
      (select k, rank() over (order by k) i from many) where k < 3]])
    do
      plans.check(hub, "select * from " .. query .. " order by k", true)
    end
    assert.spy(podium).was.called(0)
  end)
end)
