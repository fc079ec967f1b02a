--- Chunks hold decimals in units of their own, or spelled, and a plan reads several chunks as one batch.
local hubs = require "spec.support.hubs"
local lm = require "lm"
local new_random = require "spec.support.random"
local plans = require "spec.support.plans"

local STRETCHES = {
  { "1.5", "-0.25", "0", "980.05", "99999.99" },
  { "7", "-7", "100", "0" },
  { "0.001", "12.345", "-1.5" },
  { "9999999999999999", "-999999999999999", "1" },
  { "0.00000000000001", "1.5", "-12345678.9" },
  { "123456789012345678901234567890.5", "1.5" },
  { "1.5" },
  {},
}

local function rows(random, count)
  local list, a, b = {}, nil, nil
  for k = 1, count do
    if k % 12 == 1 then
      a, b = random:pick(STRETCHES), random:chance(70) and STRETCHES[1] or random:pick(STRETCHES)
    end
    local one, other = a[1] and random:maybe(a), b[1] and random:maybe(b)
    list[k] = { k = k, g = "g" .. random:integer(1, 3), a = one and lm.decimal(one), b = other and lm.decimal(other) }
    list[k].n = random:maybe { 0, 3, -4, math.maxinteger, math.mininteger + 1 }
  end
  return list
end

local VALUES = plans.list_of [[a; b; a + b; b - a; a * b; b * 1.2; -b; abs(a); b + n; b * n; round(b / 3, 2); floor(a);
  coalesce(a, b); coalesce(b, 0.125); case when g = 'g1' then b else 0 end; cast(n as decimal)]]
local SHAPES = plans.list_of [[select @ from t; select sum(@), min(@), max(@), count(@), avg(@) from t;
  select g, sum(@), min(@), max(@) from t group by g; select @, count(*) from t group by 1 order by 1;
  select k from t where @ > 1.5; select k from t where @ <= 0.0015 or @ = 7; select k from t where @ < b;
  select k from t where @ != 99999999999999999999; select k, @ = a from t;
  select k, b / 3 <= @, @ < (select avg(b) from t) from t; select cast(@ as text) || g from t;
  select k from t where @ / 3 > 0.5 or @ / b <= -0.25; select k from t where 1 <= a / @ and b / @ < 1.0001;
  select * from t order by @ desc, k limit 3; select * from t where g != 'g2' order by @, k limit 2 offset 1;
  select k, sum(@) over (partition by g order by k rows 2 preceding) from t order by k;
  select sum(@) over (order by k), max(@) over (order by k rows 3 preceding) from t order by k]]

describe("decimals in a plan", function()
  for seed = 1, 2 do
    it("give what SQLite gives, seed " .. seed, function()
      local _ <close> = hubs.tuned { chunk_rows = seed == 1 and 4 or 12 }
      local random, hub <close> = new_random(seed), hubs.open()
      local columns, feed = { "k", "g", "a", "b", "n" }, { mode = "upsert", key = "k" }
      local source = hubs.feed("feed", columns, rows(random, 400), feed)
      hub:build { lm.entity { name = "T", match = "k", sources = { { table = source } } } }
      hub:upsert("feed", { { k = 90, g = "g1", a = lm.decimal "0.5", b = lm.decimal "100000.125" } })
      hub:remove("feed", { { k = 200 } })
      local _larger <close> = hubs.tuned { chunk_rows = 12, threads = seed }
      for _, shape in ipairs(SHAPES) do
        for _, value in ipairs(VALUES) do
          plans.check(hub, shape:gsub("@", "(" .. value .. ")"), true)
        end
      end
    end)
  end
end)
