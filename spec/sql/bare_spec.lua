local hubs = require "spec.support.hubs"
local lm = require "lm"
local plans = require "spec.support.plans"

describe("a plan's bare columns", function()
  local hub
  plans.provide(function(opened)
    hub = opened
  end)

  local function check(queries, is_planned)
    for _, query in ipairs(plans.list_of(queries)) do
      plans.check(hub, query, is_planned)
    end
  end

  it("come from the group's first row", function()
    check(
      [[select *, count(*) from many group by s; select k, upper(s) || n, sum(d) from e group by b, day;
      select k, count(*) from many; select k, count(*) from many where k < 0; select _conflicts from e group by k;
      select n, s from many group by n having k > 3 order by d, n; select k, count(distinct s) from many group by n;
      select k, rank() over (order by k desc) from many group by at order by 1]],
      true
    )
  end)

  it("come from the first row with the extreme that is asked for", function()
    check(
      [[select k, s, max(d) from many group by n; select k, min(at), count(*) from many group by s, b;
      select k, min(s) from many group by day; select k, max(n) filter (where b) from many group by s;
      select s, max(k) from many; select s, min(-k) from e; select k from many group by s having max(n) > 1]],
      true
    )
  end)

  it("follow an extreme of text that grows and shrinks from batch to batch", function()
    local own <close> = hubs.open()
    local rows = {}
    for i = 1, 20000 do
      rows[i] = { g = tostring(i % 3001), s = ("%05d"):format(i) .. ("x"):rep(i * 7 % 50), t = ("y"):rep(1 + i % 40) }
    end
    own:build { hubs.feed("t", { "g", "s", "t" }, rows) }
    plans.check(own, "select g, t, max(s) from t_t group by g", true)
    plans.check(own, "select g, max(s), min(s), min(t), max(t) from t_t group by g", true)
  end)

  it("come from some row where there is no extreme", function()
    local own <close> = hubs.open()
    local rows, hooks = {}, { lm.hooks.parse_number { column = "n", whole = true } }
    for i = 1, 20000 do
      rows[i] = { s = "a" }
    end
    own:build { hubs.feed("t", { "s", "n" }, rows, { hooks = hooks }) }
    plans.check(own, "select s, max(n) from t_t", true)
  end)
end)
