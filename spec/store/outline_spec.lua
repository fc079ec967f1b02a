local hubs = require "spec.support.hubs"
local lm = require "lm"
local new_random = require "spec.support.random"
local plans = require "spec.support.plans"

local LONG = "a long start that all of them share "

--- Most columns rise or fall with the key, give or take a few rows. Each is null for a stretch.
local function rows(random)
  local list = {}
  for k = 1, 480 do
    local near = k + random:integer(-3, 3)
    list[k] = {
      k = k,
      n = 240 - near,
      d = lm.decimal(near - 100) / 8 * (k > 470 and lm.decimal "1000000000000000000000" or 1),
      s = ("é%04d"):format(k),
      long = LONG .. ("%04d"):format(k),
      stage = "s" .. k // 100,
      at = lm.time "2026-10-15T00:00:00Z" + near * 3600,
      b = k > 200,
    }
    for i, name in ipairs { "n", "d", "s", "stage", "at", "b" } do
      if k // 24 == 2 * i or random:chance(1) then
        list[k][name] = nil
      end
    end
  end
  return list
end

describe("a bundle", function()
  it("is cut by the size that its text has when decoded", function()
    local _ <close> = hubs.tuned { chunk_rows = 8, chunk_bytes = 20000 }
    local hub <close>, list = hubs.open(), {}
    for k = 1, 400 do
      list[k] = { k = k, prefixed = LONG:rep(20) .. k, repeated = LONG:rep(20) .. k % 2 }
    end
    hub:build { hubs.feed("t", { "k", "prefixed", "repeated" }, list) }
    local function most_rows(column)
      local most = 0
      for batch in hub:sql_flow(("select %s from t_t"):format(column)):batches() do
        most = math.max(most, (batch:size()))
      end
      return most
    end
    assert.same({ 48, 8, 8 }, { most_rows "k", most_rows "prefixed", most_rows "repeated" })
  end)
end)

describe("the outlines of chunks", function()
  local hub, tuned
  lazy_setup(function()
    tuned = hubs.tuned { chunk_rows = 6 }
    local columns = { "k", "n", "d", "s", "long", "stage", "at", "b" }
    local feed = hubs.feed("feed", columns, rows(new_random(1)), { mode = "upsert", key = "k" })
    hub = hubs.open()
    hub:build { lm.entity { name = "T", match = "k", zone = "Europe/Paris", sources = { { table = feed } } } }
    hub:upsert("feed", { { k = 250, n = 999, d = lm.decimal "-500.5", s = "a", at = lm.time "2020-01-01T00:00:00Z" } })
    hub:remove("feed", { { k = 1 } })
  end)
  lazy_teardown(function()
    hub:close()
    getmetatable(tuned).__close()
  end)

  it("rule out no row that SQLite finds", function()
    local bounds = {
      n = "-300; -1; 0; 239; 999",
      d = "-500.5; -3.125; 0; 0.01; 46; 1e25",
      s = "'a'; 'é'; 'é0100'; 'é01000'; 'z'",
      long = ("'a'; '%s'; '%s0007'; '%s1'"):format(LONG, LONG, LONG),
      stage = "'s0'; 's2'; 's9'",
      at = "'2020-01-01'; '2026-10-18'; '2026-10-24'; '2026-10-25'; '2026-10-30'; '2026-10-20 02:00'; '9999-12-31'",
      b = "true; false",
    }
    for column, list in pairs(bounds) do
      for _, bound in ipairs(plans.list_of(list)) do
        for _, test in ipairs(plans.list_of "@ = #; @ < #; @ <= #; @ > #; @ >= #; @ != #; @ = # or @ is null") do
          plans.check(hub, "select k from t where " .. test:gsub("@", column):gsub("#", bound), true)
        end
      end
      for _, order in ipairs(plans.list_of "asc; desc; nulls last; desc nulls first") do
        plans.check(hub, ("select * from t order by %s %s, k limit 2"):format(column, order), true)
        plans.check(hub, ("select * from t where k > 99 order by %s %s, k limit 3"):format(column, order), true)
      end
      plans.check(hub, ("select min(%s), max(%s), max(k) from t"):format(column, column), true)
    end
    for _, start in ipairs {
      "a",
      "É",
      "é",
      "é01",
      "é0479",
      "é04799",
      "S",
      "s3",
      "S5",
      "A LONG",
      LONG:upper() .. "03",
    } do
      for _, test in ipairs(plans.list_of "s like; long like; stage like; stage not like; n = 0 or s like") do
        plans.check(hub, ("select k from t where %s '%s%%'"):format(test, start), true)
      end
    end
    plans.check(hub, "select k from t where n between 3 and 9 or stage = 's4' and (b or d < 0)", true)
    plans.check(hub, "select k, s from t limit 3 offset 251", true)
  end)

  it("spare a query the chunks that it does not need", function()
    local Bundles, count = require "lm.store.bundles", 0
    local next_bundle = Bundles.next
    finally(function()
      Bundles.next = next_bundle
    end)
    function Bundles.next(...)
      count = count + 1
      return next_bundle(...)
    end
    local function bundles_for(read, ...)
      count = 0
      read(hub, ...)
      return count
    end
    local all = bundles_for(hub.sql, "select sum(k) from t where k % 2 = 0")
    for _, query in
      ipairs(plans.list_of [[select count(*) from t where k between 300 and 310; select max(k), min(n) from t;
      select k from t where at = '2026-10-30'; select k from t where s in ('é0100', 'é0400');
      select * from t order by k desc limit 1; select k from t limit 1 offset 400;
      select k from t where stage like 'S4%']])
    do
      assert.is_true(bundles_for(hub.sql, query) < all // 2, query)
    end
    assert.is_true(bundles_for(hub.get, "T", { filter = "k>470", columns = { "k" } }) < all // 2)
  end)
end)
