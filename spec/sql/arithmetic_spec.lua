local hubs = require "spec.support.hubs"
local lm = require "lm"
local new_random = require "spec.support.random"
local plans = require "spec.support.plans"

local BIGINTS = { 0, 1, -7, 250, 1 << 40, math.maxinteger, math.mininteger }

local QUERIES = {
  "select a + b, a - b, a * b, a * b - n * 1.5 + 0.001 from t_t order by k",
  "select g, sum(a), sum(a * b), sum(n), sum(n * a - b), avg(a + 1), min(a), max(a), min(n) from t_t group by 1",
  "select sum(a * a * a), sum(b), count(b), max(b), min(g), max(g) from t_t",
  "select a, count(*), sum(b) from t_t group by 1 order by 1",
  "select k, sum(a * b), sum(n), count(b), min(a) from t_t group by 1",
  "select k from t_t where a > -5.5 and b <= 100000.25 order by k",
}

describe("a sum", function()
  it("may have more terms than a function of SQLite has arguments", function()
    local hub <close> = hubs.open()
    hub:build { hubs.feed("t", { "a" }, { { a = lm.decimal "0.25" } }) }
    local query = ("select 0.5%s as total from t_t"):format((" + a"):rep(400))
    plans.check(hub, query, true)
    assert.equal(lm.decimal "100.5", hub:sql(query)[1].total)
  end)
end)

describe("a sum of quotients by a constant", function()
  it("is rounded once", function()
    local hub <close> = hubs.open()
    hub:build { hubs.feed("t", { "a" }, { { a = 1 }, { a = 1 }, {}, { a = 4 } }) }
    local query = "select sum(a / 3.0), avg(a * 2 / 6.0), sum(a / 3), sum(distinct a / 0.5), sum(a / 0.0), "
      .. "sum(a / 3.0) filter (where a > 1) from t_t"
    plans.check(hub, query, true)
    local thirds = ("3"):rep(37)
    local expected = ("2,0.%s7,1,10,,1.%s"):format(("6"):rep(37), thirds)
    assert.equal(expected, hubs.text(hub:sql_flow(query)):match "\n(.-)\n")
    local alike = "select avg(a / 1.5) = 4 / 3.0 as a, avg(a / 0.5) = avg(a * 2) as b, "
      .. "total(a / 9.0) = sum(a / 9.0) as c, total(a / 0.0) = 0 as d from t_t where a is not null"
    assert.same({ { a = true, b = true, c = true, d = true } }, hub:sql(alike))
    plans.check(hub, "select avg(a / 0.7) filter (where a < 4) over (order by a) from t_t order by a", true)
  end)
end)

describe("decimals in a plan", function()
  local function rows_of(draw, whole, places)
    local function digits(most)
      local list = {}
      for i = 1, draw:integer(0, most) do
        list[i] = draw:pick { 0, 9, draw:integer(0, 9) }
      end
      return table.concat(list)
    end
    local function decimal()
      local spelled = ("%s%s.%s0"):format(draw:pick { "", "-" }, digits(whole):match "[1-9].*" or 0, digits(places))
      return draw:integer(1, 8) > 1 and lm.decimal(spelled) or nil
    end
    local rows = {}
    for k = 1, 300 do
      local key = ("x"):rep(draw:integer(13, 17)) .. draw:integer(1, 3)
      rows[k] = { k = k, g = key, a = decimal(), b = decimal(), n = BIGINTS[draw:integer(1, #BIGINTS + 1)] }
    end
    return rows
  end

  -- Around these lengths a column stops fitting whole numbers. Batches of two take the portable reader.
  for seed, size in ipairs { { 5, 2 }, { 9, 6 }, { 15, 0 }, { 0, 14 }, { 8, 9 }, { 20, 20 }, { 19, 46 } } do
    for _, chunk_rows in ipairs { 2, 40 } do
      it(("of %d.%d digits, %d at a time, are SQLite's"):format(size[1], size[2], chunk_rows), function()
        local _ <close> = hubs.tuned { chunk_rows = chunk_rows }
        local hub <close> = hubs.open()
        hub:build(hubs.feed("t", { "k", "g", "a", "b", "n" }, rows_of(new_random(seed), table.unpack(size))))
        for _, query in ipairs(QUERIES) do
          plans.check(hub, query, true)
        end
        local total = lm.decimal "0"
        for row in hub:rows "t" do
          total = total + (row.a or 0)
        end
        assert.equal(total, hub:sql("select sum(a) as s from t_t")[1].s)
      end)
    end
  end
end)
