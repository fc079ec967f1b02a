local hubs = require "spec.support.hubs"
local lm = require "lm"
local plans = require "spec.support.plans"

local pick, list_of = plans.pick, plans.list_of

--- In these, # stands for a decimal, @ for a bigint and $ for text.
local FORMS = {
  ["#"] = list_of [[(# / #); (# / @); (# % #); mod(#, @); round(#); round(#, @); round(#, 2); round(# / #, 1); abs(#);
    round(#, -1); floor(# / @); floor(#); ceil(#); trunc(@); (# * #); (# - @); (-(#)); cast(# as decimal(9, 1));
    nullif(#, 0); coalesce(#, @); cast(@ as numeric); case s when 'a' then # when '9' then @ end; ((# > #) * #);
    case d when 0.50 then # when 2 then 1 else # end; (($ = $) + #); (($ is null) - #); cast(@ <= @ as numeric);
    min(#, #); max(#, @); sqrt(#); ln(@); pow(#, 2); atan2(#, #); sin(# / @ - cos(#)); (julianday(at) - #);
    julianday(day); log(2, #); (# + #); (# / # * 100)]],
  ["@"] = list_of [[(@ + @); (@ - @ * @); (@ / @); (@ % @); abs(@); (-(@)); length($); length(#); instr($, $);
    nullif(@, 1); cast(# as integer); cast(cast(@ as text) as integer); iif(@ > 1, @, @); instr(#, '.');
    sign(#); sign(@); case n when 1 then @ when null then 2 else @ end; case n when 2.0 then @ else 0 end;
    max(@, @); min(@, 1); unixepoch(at); unixepoch(day); unicode($); (($ like $) + @)]],
  ["$"] = list_of [[($ || $); ($ || @); (# || $); (day || $); substr($, @); substr($, @, @); substr($, 1, 2);
    substr($, -2); upper($); lower($); trim($); ltrim($); rtrim($); replace($, $, $); replace($, 'a', $);
    replace($, 'ng ', ''); coalesce($, ''); cast(@ as text); nullif($, 'a'); substr(#, 2); ($ || at); ($ || b);
    case when $ like 'a%' then $ else $ end; strftime('%H', at); time(at); strftime('%H:%M', at); trim($, 'ab ');
    ltrim($, $); rtrim($, 0); strftime('%j', at, '-1 month', 'weekday 0'); ('' || date(at, '+12 hours'));
    strftime('%s', at); strftime('%Y-%m-%d %H:00', at); strftime('%w at %H:%M', at); substr(at, @, 7);
    ('' || datetime(at, '-90 minutes', '1 day')); ('' || datetime(day)); strftime('%%%H', at); hex($); hex(@);
    typeof($); typeof(@); typeof(#); typeof(at); typeof(b)]],
}
local LEAVES = {
  ["#"] = list_of "d;d;d;0.5;3.0;-7.25;0.0",
  ["@"] = list_of "n;n;k;0;1;2;(-1);(-3)",
  ["$"] = list_of "s;s;s;s;'';'a';' ';' é b ';'g l';'ß'",
}

local function made_up(kind, depth)
  return (
    pick((depth > 0 and FORMS or LEAVES)[kind]):gsub("[#@$]", function(part)
      return made_up(part, math.random(depth) - 1)
    end)
  )
end

describe("a plan's steps for functions", function()
  local hub
  plans.provide(function(opened)
    hub = opened
  end)

  it("give what SQLite gives", function()
    local count, total = 0, 500
    for seed = 1, total do
      math.randomseed(seed)
      local kind = pick { "#", "@", "$" }
      local value = made_up(kind, 3)
      local form = pick {
        "select k, %s v from e",
        "select k, %s v from e",
        "select count(distinct %s) v from e",
        kind == "$" and "select max(%s) v from e" or "select sum(%s) v from e",
        "select k from e where %s " .. (kind == "$" and pick { "= 'a'", "< 'a'", "like '%%a%%'", "is null" } or "> 1"),
      }
      count = count + plans.compare(hub, form:format(value), true)
    end
    assert.is_true(count > total * 0.8, count .. " were planned")
  end)

  it("need no formula for everyday expressions, even where text is empty", function()
    local core = require "lm.core.sql"
    local formula = stub(core, "formula").invokes(error)
    finally(function()
      formula:revert()
    end)
    for _, query in
      ipairs(list_of [[select sum(round(d / 3, 2)), max(length(s)), min(abs(d)), sum(n * n % 7) from many;
      select sum(d / nullif(n, 0)), sum(s = 'a'), sum(case s when 'a' then d else -abs(d) end) from many;
      select strftime('%H', at), sign(d), d > 1, s is null, at is not null, count(*) from e group by 1, 2, 3, 4, 5;
      select coalesce(s, '') || ' ' || k, substr(s, 3), length(trim(substr(s, 2))), replace(s, 'a', '') from e;
      select upper(substr(s, 1, 1)), count(*) from many where length(s) > 1 and lower(s) like '%b' group by 1;
      select printf('%s-%05d: %.2f', s, k, n / 3.0), json_object('s', s, 'n', n + 1), json_array(d, at) from e;
      select cast(floor(d / 2) as integer) * 2, cast(n as text) from e where abs(d) < 100;
      select time(at), ltrim(s, 'al'), min(d, 5), max(n, k), d % 0.3 from e
        where not (s = 'a' or d not between 0 and 9);
      select sum(sqrt(d) * 2), avg(julianday(at) - julianday(day)), max(exp(-pow(n, 2) / 2)), sum(strftime('%s', at))
        from e;
      select count(*), total(d) from e where n is not k and s is distinct from 'a' and d notnull or at like '2026%';
      select k from e where trim(s) != '' and k not in (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13)]])
    do
      plans.check(hub, query, true)
    end
  end)

  it("group and order by text that is empty in place of null", function()
    for _, order in ipairs(list_of "1; 1 desc; 1 nulls last; 1 desc nulls first; 2, 1") do
      plans.check(hub, "select coalesce(s, ''), count(*) from many group by 1 order by " .. order, true)
      plans.check(hub, "select distinct ifnull(lower(s), '') v, b from e order by " .. order .. ", 2", true)
    end
    plans.check(hub, "select k, rank() over (partition by coalesce(s, '') order by n) from other order by k", true)
  end)

  it("take a null for a value in IS", function()
    for _, pair in ipairs(list_of "n, k; n, 1; d, n; 9, d; s, lower(s); s, ''; at, at; day, at; b, n > 1; n, null") do
      for _, operator in ipairs(list_of "is; is not; is distinct from; is not distinct from") do
        local test = pair:gsub(",", " " .. operator)
        plans.check(hub, ("select k from e where %s order by k"):format(test), true)
        plans.check(hub, ("select k from e where not (%s) order by k"):format(test), true)
      end
    end
  end)

  it("match patterns", function()
    local parts =
      { "%", "%", "_", "*", "*", "?", "a", "A", "b", "é", "9", "\\", "[a-b]", "[^9]", "[", " ", "\u{FFFF}" }
    for seed = 1, 400 do
      math.randomseed(seed)
      local pattern = ""
      for _ = 1, math.random(0, 4) do
        pattern = pattern .. pick(parts)
      end
      local form = pick(list_of "like '%s'; like '%s' escape '\\'; like '%s' escape 'a'; glob '%s'; glob s || '%s'")
      local test = pick(list_of "s; s; s; lower(s); coalesce(s, ''); d; n; day")
        .. pick { " ", " not " }
        .. form:format(pattern)
      plans.check(
        hub,
        pick(list_of "select k from e where %s; select k from e where not (%s) or k = 2; select %s v from e"):format(
          test
        ),
        true
      )
    end
    for _, escape in ipairs { "%", "_", "é" } do
      plans.check(hub, ("select k from e where s like 'b%s%%' escape '%s'"):format(escape, escape), false)
    end
  end)

  it("fill in formats and JSON", function()
    local count, total = 0, 600
    local conversions = list_of [[%s $; %s #; %s @; %s at; %9s $; %-4s $; %05s $; %d @; %03d @; %-5d @; %12d @; %d #;
      %.2f #; %.0f #; %.f @; %08.1f #; %-9.4f #; %7.3f @; %f #; %,.2f #; %+d @; %.2s $; %x @; %00d @; %s b]]
    local json = list_of [[s; s; d; n; at; day; b; null; ''; 'q"\'; k * 2; d * 2; json_array(s); s || char(10); 1.5]]
    for seed = 1, total do
      math.randomseed(seed)
      local format, arguments, is_object = pick { "", "", "é", "%% " }, {}, math.random(2) == 1
      for i = 1, math.random(3) do
        local conversion, value = pick(conversions):match "(%S+) (.*)"
        format = format .. conversion .. pick { "", "-", " of ", "%%" }
        arguments[i] = seed % 3 > 0 and (FORMS[value] and made_up(value, math.random(0, 1)) or value)
          or (is_object and pick { "'a', ", "'é b', ", "'', ", [['"', ]] } or "") .. pick(json)
      end
      local call = seed % 3 > 0 and ("printf('%s', "):format(format) or is_object and "json_object(" or "json_array("
      local form = pick(list_of "k, %s v from e; max(length(%s)) v from e; k, json_array(%s) v from e")
      local query = "select " .. form:format(call .. table.concat(arguments, ", ") .. ")")
      count = count + plans.compare(hub, query .. pick { "", " where d < 99" }, true)
    end
    assert.is_true(count > total * 0.8, count .. " were planned")
  end)

  it("leave to SQLite a format or JSON that adds megabytes to a batch", function()
    local own <close>, rows = hubs.open(), {}
    for k = 1, 100 do
      rows[k] = { s = ("x"):rep(5000) .. k }
    end
    own:build(hubs.feed("t", { "s" }, rows))
    for copies, is_planned in pairs { [4] = true, [20] = false } do
      for _, start in ipairs { "json_array(0", ("printf('-%s'"):format(("%s"):rep(copies)) } do
        plans.check(own, ("select max(length(%s%s))) from t"):format(start, (", s"):rep(copies)), is_planned)
      end
    end
  end)

  it("round a decimal exactly for printf", function()
    local query = "select printf('%.2f|%+.1f|%.2f|%.0f', 2.675, 1000.25, -0.001, 0.5) v"
    assert.same({ { v = "2.68|+1000.3|0.00|1" } }, hub:sql(query))
  end)

  it("read brackets as SQLite does", function()
    local inside = { "]", "-", "-", "^", "a", "b", "z", "A", "9", "é", "[", "\\", "*", " " }
    for seed = 1, 300 do
      math.randomseed(seed)
      local class = ""
      for _ = 1, math.random(0, 4) do
        class = class .. pick(inside)
      end
      local pattern = pick(list_of "*[%s]*; [%s]*; *[%s]; *[^%s]?*; *[%s]*b*"):format(class)
      plans.check(
        hub,
        ("select k from e where %s glob '%s'"):format(pick(list_of "s; s || '-]'; '^[' || s"), pattern),
        true
      )
    end
  end)

  it("join a small table on any pattern", function()
    for _, test in ipairs(list_of "like b.s; like b.s escape '!'; glob b.s") do
      plans.check(hub, "select a.k, b.k from e a join e b on a.s " .. test, true)
    end
  end)

  it("compare rows item by item", function()
    local items = list_of [[s, 'ab'; n, 2; d, 9; d, n; n, k; at, '2026-07-04'; at, day; day, '2026-07-03';
      b, n > 1 or s = 'a'; n, null]]
    for seed = 1, 300 do
      math.randomseed(seed)
      local left, right = {}, {}
      for i = 1, math.random(2, 3) do
        left[i], right[i] = pick(items):match "(.-), (.*)"
      end
      local a, b = "(" .. table.concat(left, ", ") .. ")", "(" .. table.concat(right, ", ") .. ")"
      local operator = pick(list_of "= %s; != %s; < %s; <= %s; > %s; >= %s; is %s; is not %s; between %s and #")
      local test = a .. " " .. operator:format(b):gsub("#", a)
      plans.check(hub, ("select k from e where %s (%s)"):format(pick { "", "not" }, test), true)
    end
    plans.check(hub, "select k from e where (k, n) is (k, true)", true)
    plans.check(hub, "select k from e where (n, k) is not (true, k)", true)
  end)

  it("give each row its own random(), however often they read it", function()
    local function numbers(query)
      local text, _, planned = plans.answer(hub, query, true, true)
      assert.is_true(planned, query)
      return text:match "\n(.*)\n"
    end
    assert.equal(
      "6000,6000,0",
      numbers "select count(distinct a), count(distinct b), sum(a = b) from (select random() a, random() b from many)"
    )
    assert.near(3000, tonumber(numbers "select count(*) from many where random() > 0"), 400)
    assert.equal(
      "40,true",
      numbers [[select count(*), min(r % 2 = 0)
        from (select *, random() r from many where r % 2 = 0 order by k limit 40)]]
    )
    local sample = "select * from many order by random() limit 5"
    assert.not_equal(numbers(sample), numbers(sample))
    for _, query in
      ipairs(list_of [[select random() is null, count(*) from e where k < 0;
      select (select count(*) from other where n = e.n and random()) from e]])
    do
      plans.check(hub, query, false)
    end
  end)

  it("spare the rows that a condition guards", function()
    for _, query in
      ipairs(list_of [[select sum(case when s glob '[0-9]*' then cast(s as integer) end) from many;
      select count(*) from many where s glob '[0-9]*' and s / 2 > 4;
      select count(*) from many where s glob '[0-9]*' and s + 1 not between 1 and 10;
      select count(*) from many where s not in ('9', '10') or s * 2 > 19;
      select sum(case when s glob '[0-9]*' then min(s + 0, 9.5) end) from many;
      select n not in (1, 2), count(*) from many group by 1 having n not in (1, 2);
      select count(*) from many where substr(s, 2) = 'b']])
    do
      plans.check(hub, query, true)
    end
  end)

  it("leave to SQLite what no cell holds", function()
    for _, value in ipairs {
      "length('e' || substr('x\u{301}', n))",
      "replace(s, 'b', '\u{301}')",
      "substr(s, 4294967297)",
    } do
      plans.check(hub, ("select %s from e"):format(value), false)
    end
    for _, value in ipairs { "n * 9223372036854775807", "abs(-9223372036854775807 - n / n)", "cast(d as integer)" } do
      local query = ("select sum(%s) from e"):format(value)
      local refusal, done = plans.answer(hub, query, true, false)
      assert.is_false(done, query)
      assert.equal(refusal, (plans.answer(hub, query, true, true)), query)
    end
  end)

  it("round a quotient once where SQLite rounds it twice", function()
    for _, form in ipairs { "round(%s)", "round(%s, 3)", "round(%s, 17)", "floor(%s)", "ceil(%s)", "trunc(%s)" } do
      for _, quotient in ipairs(list_of "(k - 300) * 0.125 / n; k * 999999999999.7 / (d - 0.0000001); d / (k - 9)") do
        plans.check(hub, ("select %s from many where k < 900 and abs(d) < 99"):format(form:format(quotient)), true)
      end
    end
  end)

  it("divide and round short decimals as they do long ones", function()
    local function digits(most)
      local text = ""
      for _ = 1, math.random(most) do
        text = text .. pick { 0, 9, 9, 5, math.random(0, 9) }
      end
      return text
    end
    local function decimal()
      return lm.decimal(pick { "", "-" } .. tonumber(digits(pick { 1, 8, 18 })) .. pick { "", "." .. digits(9) })
    end
    local long = lm.decimal("1" .. ("0"):rep(20))
    math.randomseed(1)
    for _ = 1, 20000 do
      local a, b, places = decimal(), decimal(), math.random(0, 9)
      local way = pick { "half_up", "half_even", "up", "down", "ceiling", "floor" }
      if tostring(b) ~= "0" then
        assert.equal(tostring(a / long / (b / long)), tostring(a / b))
      end
      assert.equal(tostring((a * long):round(places - 20, way) / long), tostring(a:round(places, way)))
    end
  end)
end)
