--- Tables of awkward values, and the answers to queries on them with a plan and without.
local busted = require "busted"
local hubs = require "spec.support.hubs"
local lm = require "lm"
local luassert = require "luassert"
local plan = require "lm.sql.plan"

local plans = {}

function plans.pick(list)
  return list[math.random(#list)]
end

--- The items of a text, which has semicolons between them.
function plans.list_of(text)
  local list = {}
  for item in text:gmatch "%s*([^;]+)" do
    list[#list + 1] = item:find "%S" and item or nil
  end
  return list
end

local pick, list_of = plans.pick, plans.list_of

local CELLS = {
  s = { "a", "A", "ab", "b%", "é", "É", "10", "9", "9.0", "x y", "a\0b", ("long "):rep(20) .. "AB" },
  n = { -3, 0, 1, 2, 9, 10, 100 },
  d = list_of "-12.5; -0.001; 0; 0.5; 1; 2; 9; 10; 10.01; 123456789012345678901234567890123456789.5",
  at = list_of "2026-07-03T22:30:00Z; 2026-07-03T09:00:00.5Z; 2026-07-03T09:00:00Z; 2025-12-31T23:30:00Z",
  day = list_of "2026-07-03; 2026-07-04; 2026-01-01; 1969-12-31",
  b = { true, false },
}
local READERS = { d = lm.decimal, at = lm.time, day = lm.date }

local function rows(count)
  local list = {}
  for k = 1, count do
    list[k] = { k = k }
    for _, name in ipairs { "s", "n", "d", "at", "day", "b" } do
      local cell = pick(CELLS[name])
      if math.random(6) > 1 then
        list[k][name] = READERS[name] and READERS[name](cell) or cell
      end
    end
  end
  return list
end

--- A hub with the tables `e` (patched, and with conflicts), `other` and `many`.
function plans.open()
  local _ <close> = hubs.tuned { chunk_rows = 7 }
  math.randomseed(10)
  local columns = { "k", "s", "n", "d", "at", "day", "b" }
  local feed = hubs.feed("feed", columns, rows(60), { mode = "upsert", key = { "k" } })
  local disputing = { table = hubs.feed("disputing", { "k", "s" }, { { k = 1, s = "no" }, { k = 9, s = "no" } }) }
  local hub = hubs.open()
  hub:build {
    lm.entity { name = "E", match = { "k" }, zone = "Europe/Paris", sources = { { table = feed }, disputing } },
    lm.entity { name = "Other", match = { "k" }, sources = { { table = hubs.feed("more", columns, rows(25)) } } },
    hubs.feed("many", columns, rows(6000)),
  }
  hub:upsert("feed", rows(3))
  hub:remove("feed", { { k = 20 } })
  return hub
end

--- Opens one such hub for the specs of the enclosing `describe`, hands it to `take`, and closes it after them.
function plans.provide(take)
  local hub
  busted.lazy_setup(function()
    hub = plans.open()
    take(hub)
  end)
  busted.lazy_teardown(function()
    hub:close()
  end)
end

--- A query's lines or else its refusal, whether it succeeded, and whether it had a plan.
function plans.answer(hub, query, is_ordered, may_plan)
  local planned = nil
  package.loaded["lm.sql.plan"] = function(...)
    local flow = may_plan and plan(...) or nil
    planned = planned or planned == nil and flow ~= nil
    return flow
  end
  local done, text = pcall(function()
    return hubs.text(hub:sql_flow(query))
  end)
  package.loaded["lm.sql.plan"] = plan
  local lines = {}
  for line in tostring(text):gmatch "[^\n]*" do
    lines[#lines + 1] = line
  end
  if not is_ordered then
    table.sort(lines)
  end
  return table.concat(lines, "\n"), done, planned == true
end

--- Asserts that a made-up query has the same answer either way. Returns 1 if that tested a plan, and else 0.
function plans.compare(hub, query, is_ordered)
  local expected, done = plans.answer(hub, query, is_ordered, false)
  local found, _, planned = plans.answer(hub, query, is_ordered, true)
  -- A plan may spare itself the row on which SQLite fails.
  if done or not planned then
    luassert.equal(expected, found, query)
  end
  return done and planned and 1 or 0
end

--- Asserts that a query gives the same lines either way, and whether it has a plan.
function plans.check(hub, query, is_planned)
  local expected, done = plans.answer(hub, query, true, false)
  local found, _, planned = plans.answer(hub, query, true, true)
  assert(done, expected .. " in " .. query)
  local next_found = (found .. "\n"):gmatch "[^\n]*"
  for line in (expected .. "\n"):gmatch "[^\n]*" do
    local other = next_found()
    assert(line == other, ("SQLite gives %q and the plan %q in %s"):format(line, other, query))
  end
  assert(found == expected, "the plan gives more rows in " .. query)
  assert(planned == is_planned, (planned and "there is a plan for " or "there is no plan for ") .. query)
end

return plans
