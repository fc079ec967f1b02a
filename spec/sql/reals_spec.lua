local hubs = require "spec.support.hubs"
local lm = require "lm"
local plans = require "spec.support.plans"

describe("SQL's floats", function()
  local hub
  lazy_setup(function()
    hub = hubs.open()
    local row = { two = 2, d = lm.decimal "1.1", s = "abc", day = lm.date "2026-07-03" }
    row.at = lm.time "2026-07-03T18:00:00.9999Z"
    hub:build { hubs.feed("t", { "two", "d", "s", "day", "at" }, { row }) }
  end)
  lazy_teardown(function()
    hub:close()
  end)

  local function check(expected)
    for value, text in pairs(expected) do
      for _, may_plan in ipairs { true, false } do
        local answer = plans.answer(hub, ("select %s as v from t_t"):format(value), true, may_plan)
        assert.equal(text, answer:match "^v\n([^\n]*)" or answer, value)
      end
    end
  end

  it("give 15 digits, and keep whole ones", function()
    check {
      ["sqrt(two)"] = "1.4142135623731",
      ["sqrt(two * 1370.419)"] = "52.3530132848148",
      ["pow(d, two)"] = "1.21",
      ["-pow(-two, 59)"] = "576460752303423488",
      ["pow(two, 70)"] = "1180591620717410000000",
      ["pow(-two, -31)"] = "-0.000000000465661287307739",
      ["floor(log(10, 500 * two))"] = "3",
      ["ln(two - 1)"] = "0",
      ["pi()"] = "3.141592653589793",
    }
  end)

  it("round a formula once", function()
    check {
      ["pow(sqrt(two), 2)"] = "2",
      ["acos(pow(sin(two - 2), 2) + pow(cos(two - 2), 2))"] = "0",
      ["degrees(asin(1.0 / two))"] = "30",
    }
  end)

  it("are given the exact result of exact numbers", function()
    check { ["sqrt((d + 1e12) * (d + 1e12) - (1e24 + 2.2e12))"] = "1.1", ["acos(d * d / 1.21)"] = "0" }
  end)

  it("give null where a function has no value", function()
    for _, value in
      ipairs(plans.list_of "sqrt(-two); ln(two - 2); log(1, two); asin(two); pow(0, -two); pow(null, 0); exp(d / 0)")
    do
      check { [value .. " is null"] = "true" }
    end
  end)

  it("refuse what no float holds", function()
    check {
      ["exp(two * 500)"] = "Error 400: sql: a result is out of the range of a float",
      ["sqrt(1e-400)"] = ('Error 400: sql: "0.%s" is out of the range of a float'):format(("0"):rep(78)),
      ["sqrt(s)"] = 'Error 400: sql: "abc" is not a number',
    }
  end)

  it("leave Julian days exact", function()
    check {
      ["julianday(day)"] = "2461224.5",
      ["julianday(at) - julianday(day)"] = "0.7500115729",
      ["julianday(day, '+400 days') - julianday(day)"] = "400",
      ["datetime(at, '+1 day')"] = "2026-07-04T18:00:00Z",
      ["julianday('0000-01-01')"] = "1721059.5",
      ["strftime('%s', at) < json_extract('[5]', '$[0]')"] = "false",
      ["julianday(s) is null"] = "true",
      ["unixepoch(at) - strftime('%s', day)"] = "64800",
    }
  end)
end)

describe("a column of floats", function()
  it("is rounded as C prints it, halves apart", function()
    math.randomseed(4)
    local rows = {}
    for k = 1, 5000 do
      rows[k] = { k = k, a = k % 50 > 0 and math.random(-999999, 999999) or nil, n = math.random(-16, 8) }
    end
    local hub <close> = hubs.open()
    hub:build { hubs.feed("t", { "k", "a", "n" }, rows) }
    for _, row in ipairs(hub:sql "select k, degrees(a * pow(10, n)) v from t_t") do
      local a, n = rows[row.k].a, rows[row.k].n
      local value = a and 180 / math.pi * (a * 10.0 ^ n)
      local places = a and math.max(0, 14 - tonumber(("%.14e"):format(value):match "e(.*)"))
      local exact, rest = (a and ("%.99f"):format(value) or ""):match("(.*%." .. ("%d"):rep(places or 0) .. ")(.*)")
      local printed = exact and ("%." .. places .. "f"):format(value)
      assert.is_true(rest and rest:find "^50*$" ~= nil or row.v == (a and lm.decimal(printed)), printed)
    end
  end)
end)

describe("long decimals", function()
  it("are compared and ranked exactly, though they differ only far down", function()
    local rows = {}
    for k = 1, 3000 do
      rows[k] = { k = k, a = k % 50 > 0 and (k % 2 * 2 - 1) * (100000000000000000 + k * 7919 % 1009) or nil }
    end
    local hub <close> = hubs.open()
    hub:build { hubs.feed("t", { "k", "a" }, rows) }
    for _, query in
      ipairs(plans.list_of [[select min(#), max(#), sum(#), min(abs(#)) from t_t;
      select k from t_t order by # desc, k limit 9; select k from t_t order by # nulls last, k limit 9;
      select count(*) from t_t where # * 1 > 33333333333333500; select count(*) from t_t where # = -33333333333333500;
      select count(*) from t_t where # + 0 <= -33333333333333500.333333333333333333333;
      select count(*) from t_t where # != 0;
      select sum(a / 8.0), sum(k / -0.25), sum(round(k * 1.5, -2)), sum(round(a, -17)) from t_t]])
    do
      plans.check(hub, (query:gsub("#", "(a / 3.0)")), true)
    end
  end)
end)

describe("a sum of long decimals", function()
  it("is that of its terms", function()
    math.randomseed(3)
    local rows = {}
    for k = 1, 3000 do
      local size = math.random(-999999, 999999) * plans.pick { 0, 1, 1, 1000, 100000000000 }
      rows[k] = { k = k, a = k % 50 > 0 and lm.decimal(size) / 100 or nil, n = math.random(-9, 9) }
    end
    local hub <close> = hubs.open()
    hub:build { hubs.feed("t", { "k", "a", "n" }, rows) }
    for _, term in
      ipairs(plans.list_of [[a / n; n / a; a / n * 100; a * a; sqrt(a); sqrt(a) * a; -pow(a, n); exp(n * 9) - ln(a);
      round(sqrt(a) * a, 2); floor(a / n * 10); round(pow(a, 2), -3); case when n > 0 then a / n else a end]])
    do
      local totals = { [0] = lm.decimal(0), lm.decimal(0) }
      for _, row in ipairs(hub:sql(("select k, %s as v from t_t"):format(term))) do
        totals[row.k % 2] = totals[row.k % 2] + (row.v or 0)
      end
      local whole = ("select sum(%s) as v from t_t"):format(term)
      plans.check(hub, whole, true)
      assert.equal(totals[0] + totals[1], hub:sql(whole)[1].v, term)
      assert.same({ { v = totals[0] }, { v = totals[1] } }, hub:sql(whole .. " group by k % 2 order by k % 2"), term)
    end
  end)
end)
