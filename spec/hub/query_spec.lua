local hubs = require "spec.support.hubs"
local lm = require "lm"
local new_random = require "spec.support.random"
local refusal = require "spec.support.refusal"

describe("reading a table", function()
  local hub

  setup(function()
    local _ <close> = hubs.tuned { chunk_rows = 2 }
    local columns = { "id", "city", { amount = "numeric" }, { n = "bigint" }, { at = "timestamp" } }
    local rows = {
      { "a", "Évry", "100", "1", "2026-11-05T23:30:00Z" },
      { "b", "lyon", "7", "2", "2026-11-06T23:30:00Z" },
      { "c", nil, "12.5", "3" },
      { "1.50", "Lyon", "-12.5", "4", "2026-11-06T12:00:00Z" },
      { "e", "lyon", nil, "5" },
    }
    hub = hubs.open()
    hub:build(
      lm.entity { name = "E", match = "id", zone = "Europe/Paris", sources = { table = hubs.feed("s", columns, rows) } }
    )
  end)

  teardown(function()
    hub:close()
  end)

  local function ids(query)
    local found = {}
    for row in hub:rows("E", query) do
      found[#found + 1] = row.id
    end
    return table.concat(found, " ")
  end

  it("filters by each column's type", function()
    assert.equal("a", ids { filter = { amount = "100.00" } })
    assert.equal("a c", ids { filter = "amount>7" })
    assert.equal("b c", ids { filter = { "n >= 1.5", "n<4" } })
    assert.equal("1.50 a", ids { filter = "city!=lyon" })
    assert.equal("1.50 b e", ids { filter = "CITY~LY" })
  end)

  it("takes a date for its whole day, in the entity's zone", function()
    assert.equal("1.50 a", ids { filter = "at=2026-11-06" })
    assert.equal("b", ids { filter = "at>2026-11-06" })
    assert.equal("a", ids { filter = "at=2026-11-06 00:30" })
  end)

  it("asks about null with no value", function()
    assert.equal("c", ids { filter = "city=" })
    assert.equal("1.50 a b", ids { filter = "at!=" })
  end)

  it("refuses another language's operator, unless a value starts so", function()
    assert.equal(
      "Error 400: filter: == is no operator; write city=VALUE, or for a value that starts with =, city = =VALUE",
      hubs.refusal(ids, { filter = "city==lyon" })
    )
    assert.matches("<> is no operator; write n!=VALUE", hubs.refusal(ids, { filter = "n<>1" }))
    assert.matches("=> is no operator; write city>=VALUE", hubs.refusal(ids, { filter = "city=>l" }))
    assert.matches("~= is no operator; write city!=VALUE", hubs.refusal(ids, { filter = "city ~= lyon" }))
    assert.equal("", ids { filter = "city = =lyon" })
    local other <close> = hubs.open()
    other:build(hubs.feed("sums", { "cell" }, { { cell = "=1+1" }, { cell = "1+1" } }))
    assert.same({ { cell = "=1+1" } }, other:get("sums", { filter = "cell==1+1" }))
  end)

  it("finds a row by its key, as written", function()
    assert.equal("1.50", ids { filter = { id = "1.50" } })
    assert.equal("", ids { filter = { id = "1.5" } })
    assert.equal("", ids { filter = { id = "0" } })
  end)

  it("sorts by type, with nulls last and ties in their order", function()
    assert.equal("1.50 b c a e", ids { sort = "amount" })
    assert.equal("a c b 1.50 e", ids { sort = "-amount" })
    assert.equal("a b e 1.50 c", ids { sort = "-city" })
    assert.equal("1.50 e b a c", ids { sort = { "city", "-n" } })
  end)

  it("cuts a page, with or without a filter", function()
    assert.equal("b c", ids { offset = 2, limit = 2 })
    assert.equal("", ids { offset = 9 })
    assert.equal("", ids { limit = 0 })
    assert.equal("e", ids { filter = "city=lyon", offset = 1, limit = 5 })
  end)

  it("gives the columns asked for, whatever it filters and sorts by", function()
    assert.equal(
      "n,id\n5,e\n2,b\n",
      hubs.csv(hub, "E", { columns = { "N", "id" }, filter = "city=lyon", sort = "-id" })
    )
  end)

  it("refuses what it cannot answer", function()
    assert.equal(
      "Error 400: filter: id: got a list; a condition takes one value, so for several use SQL's IN",
      refusal(ids, { filter = { id = { "a", "b" } } })
    )
    assert.equal(
      'Error 400: filter: amount: "ten" is not a number such as 1500.25',
      refusal(ids, { filter = "amount=ten" })
    )
    assert.equal(
      'Error 400: sort: v_e has no column "amuont"; did you mean "amount"?',
      refusal(ids, { sort = "amuont" })
    )
    assert.equal('Error 400: limt: unknown field; did you mean "limit"?', refusal(ids, { limt = 1 }))
    assert.equal('Error 404: there is no table called "v_f"; did you mean "v_e"?', refusal(hub.get, hub, "v_f"))
  end)
end)

describe("sorting", function()
  it("agrees with Lua's on keys with long shared starts, in memory and through a file", function()
    for seed, memory in ipairs { 0, 300, 5000 } do
      local random, rows = new_random(seed), {}
      for i = 1, 1500 do
        local text = ("ab"):rep(random:integer(0, 12)) .. random:pick { "", "\1", "a", "b" } .. random:integer(1, 30)
        rows[i] = { text = text, place = i }
      end
      local _ <close> = hubs.tuned { chunk_rows = 20, memory = memory }
      local hub <close> = hubs.open()
      hub:build(hubs.feed("s", { { text = "text" }, "place" }, rows))
      table.sort(rows, function(a, b)
        return a.text > b.text or a.text == b.text and a.place < b.place
      end)
      assert.same(rows, hub:get("s", { sort = "-text" }))
    end
  end)
end)
