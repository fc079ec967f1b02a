--- A plan computes once for each value of the columns that chunks hold with a dictionary, and of close dates.
local hubs = require "spec.support.hubs"
local lm = require "lm"
local new_random = require "spec.support.random"
local plans = require "spec.support.plans"

local STATES = { { "open", "Open", " shut ", "é" }, { "open" }, {}, { "7", "10.50" } }

--- Each stretch of rows has states of its own. In one, `land` has too many values for a dictionary.
local function rows(random)
  local list = {}
  for k = 1, 2400 do
    local states = STATES[k // 300 % #STATES + 1]
    local land = k // 400 == 3 and "l" .. k or random:maybe { "north", "south", "  " }
    list[k] = { k = k, state = states[1] and random:maybe(states), land = land }
    list[k].day = random:chance(90) and lm.date "1969-12-25" + random:integer(0, k > 2000 and 900 or 12) or nil
  end
  return list
end

local VALUES = plans.list_of [[state; upper(state); state || land; length(state) + length(land); coalesce(land, state);
  state like 'o%'; state < land; quote(state); trim(land) = ''; trim(state) != state;
  replace(state, 'open', '') = trim(land); coalesce(state, '') != 'open'; case when k % 2 = 0 then state else land end;
  printf('%300s', state); day; strftime('%w', day) || state]]
local SHAPES = plans.list_of [[select k, @ from t; select distinct @ from t; select distinct @, land from t where k % 3;
  select @, count(*), sum(k) from t where land != 'north' group by 1 order by 1;
  select count(distinct @), count(distinct land) from t; select land, @, min(k) from t group by 1, 2 order by 1, 2]]

describe("columns of few values in a plan", function()
  local hub, tuned
  lazy_setup(function()
    tuned = hubs.tuned { chunk_rows = 100 }
    hub = hubs.open()
    hub:build { hubs.feed("t", { "k", "state", "land", "day" }, rows(new_random(1)), { mode = "upsert", key = "k" }) }
    hub:upsert("t", { { k = 950, state = "late", land = "west" } })
  end)
  lazy_teardown(function()
    hub:close()
    getmetatable(tuned).__close()
  end)

  it("give what SQLite gives", function()
    for _, shape in ipairs(SHAPES) do
      for _, value in ipairs(VALUES) do
        local query = shape:gsub("@", { ["@"] = "(" .. value .. ")" })
        plans.check(hub, query, true)
      end
    end
  end)

  it("fail only on a value that a row still has", function()
    plans.check(hub, "select sum(state + 1) from t where state in ('7', '10.50')", true)
    assert.error_matches(function()
      hub:sql "select sum(state + 1) from t where state in ('7', 'é')"
    end, '"é"')
  end)
end)
