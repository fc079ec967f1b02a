local hubs = require "spec.support.hubs"
local lm = require "lm"
local new_random = require "spec.support.random"

local COLUMNS = { { id = "text" }, { city = "text" }, { n = "bigint" }, { seen = "date" } }
local CHOICES = { city = { "Oslo", "oslo", "Bergen" }, n = { 1, 2, 3 }, seen = { "2026-07-01", "2026-07-02" } }

local RULES = {
  {},
  { city = { pick = "majority" }, n = { tolerance = 1 } },
  { city = { pick = { newest = "seen" } }, n = { follow = "city" } },
  { city = { ignore = { "case" }, prefer = "t_b" } },
  {
    n = {
      pick = function(values)
        return values[#values // 2 + 1]
      end,
    },
  },
}

--- Rows of few keys, which mostly agree and often lack a value.
local function draw_rows(random)
  local rows, keys, astray = {}, random:pick { 1, 3, 40 }, random:pick { 0, 2, 30 }
  local tail = random:pick { "", "", ("x"):rep(3000) }
  for i = 1, random:integer(1, 200) do
    rows[i] = { id = random:chance(97) and "k" .. random:integer(1, keys) or nil }
    for _, name in ipairs { "city", "n", "seen" } do
      local value = random:chance(astray) and random:pick(CHOICES[name]) or CHOICES[name][1]
      rows[i][name] = random:chance(75) and value or nil
    end
    rows[i].city = rows[i].city and rows[i].city .. tail
  end
  return rows
end

--- The entity and where a key's values came from, before and after a decision.
local function outcome(seed, chunk_rows)
  local random = new_random(seed)
  local _ <close> = hubs.tuned { chunk_rows = chunk_rows }
  local hub <close> = hubs.open()
  local a, b = draw_rows(random), draw_rows(random)
  a[#a + 1], b[#b + 1] = { id = "k1", seen = "2026-07-01" }, { id = "k1", seen = "2026-07-03" }
  hub:build(lm.entity {
    name = "E",
    match = { "id" },
    sources = { { table = hubs.feed("a", COLUMNS, a) }, { table = hubs.feed("b", COLUMNS, b) } },
    columns = RULES[seed % #RULES + 1],
  })
  local before = { hubs.csv(hub, "E"), hub:explain("E", "k1") }
  hub:decide("E", "k1", "seen", { value = "2026-07-03", reason = "later" })
  return before, hubs.csv(hub, "E")
end

describe("rows that repeat a key", function()
  it("fuse alike whether or not they share a batch, with every value and origin kept", function()
    for seed = 1, 30 do
      assert.same({ outcome(seed, 1) }, { outcome(seed, 1024) }, "seed " .. seed)
    end
  end)

  it("are named once where a decision is refused", function()
    local hub <close> = hubs.open()
    local a, b = {}, { { id = "k", n = 2 }, { id = "k", n = 3 } }
    for i = 1, 50 do
      a[i] = { id = "k", n = 1 }
    end
    local sources = { { table = hubs.feed("a", COLUMNS, a) }, { table = hubs.feed("b", COLUMNS, b) } }
    hub:build(lm.entity { name = "E", match = { "id" }, sources = sources })
    assert.error_matches(function()
      hub:decide("E", "k", "n", { source = "t_b", reason = "later" })
    end, 't_b has several values (t_a "1", t_b "2", t_b "3")', 1, true)
  end)

  it("are each named where their values differ only past what is shown", function()
    local hub <close> = hubs.open()
    local long = ("x"):rep(80)
    local rows = { { id = "k", city = long .. "1" }, { id = "k", city = long .. "2" } }
    hub:build(lm.entity { name = "E", match = { "id" }, sources = { { table = hubs.feed("a", COLUMNS, rows) } } })
    local said = ('t_a "%s..."'):format(long:sub(1, 77))
    assert.error_matches(function()
      hub:decide("E", "k", "city", { source = "t_a", reason = "later" })
    end, ("t_a has several values (%s, %s)"):format(said, said), 1, true)
  end)
end)
