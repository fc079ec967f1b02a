local derived = require "spec.support.derived"
local hubs = require "spec.support.hubs"
local lm = require "lm"
local new_random = require "spec.support.random"

local function doubled(row)
  return row.amount and row.amount * 2
end

--- Its type depends on which rows there are.
local function mixed(row)
  return row.basket == 1 and "one" or row.basket == 2 and lm.decimal "2.5" or row.basket % 3 == 0 and row.id or nil
end

local function declarations(data)
  local a, b = derived.feed("a", data.a), derived.feed("b", data.b)
  local both = { a, { table = b, map = { "id", "basket", "amount", { word = "shop" } } } }
  local totals =
    { total = { sum = doubled }, rows = { count = true }, mean = { avg = "amount" }, odd = { max = mixed } }
  local relative = { place = { rank = true }, before = { previous = "id" }, total = { running = "amount" } }
  local grouped = lm.derive { name = "Grouped", from = both, where = "amount!=2", by = "basket", columns = totals }
  return {
    lm.derive { name = "Plain", from = a, where = { word = "red" }, columns = { twice = doubled, odd = mixed } },
    lm.derive { name = "Appended", from = both, where = doubled },
    lm.derive {
      name = "Listed",
      from = both,
      by = { "shop", "word" },
      order = "amount",
      columns = { ids = { list = "id" } },
    },
    lm.derive { name = "ByFormula", from = a, by = { odd = mixed }, columns = { rows = { count = doubled } } },
    lm.derive { name = "Ranked", from = both, partition = "shop", order = "-amount", columns = relative },
    lm.derive { name = "Whole", from = grouped, columns = { total = { sum = "total" } } },
    lm.derive { name = "Regrouped", from = grouped, by = "rows", columns = { low = { min = "mean" } } },
    lm.entity { name = "Fused", match = "basket", sources = { { table = grouped }, { table = b } } },
  }
end

--- Upserts or removes a few rows, both in the hub and in what a build from nothing reads.
local function change(random, hub, data, ids)
  local name, removes = random:pick { "a", "b" }, random:chance(35)
  local rows, batch = data[name], derived.sales(random, random:pick { 1, 1, 2, 10 }, ids)
  for i, row in ipairs(batch) do
    local at = 1
    while rows[at] and rows[at].id ~= row.id do
      at = at + 1
    end
    if removes then
      batch[i] = { id = row.id }
      table.remove(rows, at)
    else
      rows[at] = row
    end
  end
  hub[removes and "remove" or "upsert"](hub, name, batch)
end

local function types(hub, name)
  local flow <close>, list = hub:flow(name), {}
  for i, column in ipairs(flow.columns) do
    list[i] = column.type
  end
  return list
end

describe("a derived table's small updates", function()
  it("leave it as a build from nothing would", function()
    for seed = 1, 4 do
      local random = new_random(seed)
      local ids = random:pick { 4, 20, 100 }
      local _ <close> = hubs.tuned { chunk_rows = random:pick { 2, 16 }, few_rows = random:pick { 8, 256, 256 } }
      local data = { a = derived.sales(random, ids, ids), b = derived.sales(random, random:integer(0, ids), ids) }
      local nodes = declarations(data)
      local hub <close> = hubs.open()
      hub:build(nodes)
      for round = 1, 5 do
        change(random, hub, data, ids)
        change(random, hub, data, ids)
        local fresh <close> = hubs.open()
        for _, node in ipairs(fresh:build(nodes).nodes) do
          local where = ("%s, seed %d, round %d"):format(node.name, seed, round)
          assert.equal(hubs.csv(fresh, node.table), hubs.csv(hub, node.table), where)
          assert.same(types(fresh, node.table), types(hub, node.table), where)
        end
      end
    end
  end)

  for kind, fields in pairs {
    ["the changed row"] = { calls = 1 },
    ["the groups that a row leaves and enters"] = { calls = 4, by = "basket", operation = "max" },
    ["the partitions that a row leaves and enters"] = { calls = 4, partition = "basket", order = "id" },
  } do
    it("recompute only " .. kind, function()
      local rows, calls = {}, {}
      for id = 1, 1000 do
        rows[id] = { id = id, basket = id // 2, amount = "1" }
      end
      local function noted(row)
        calls[#calls + 1] = row.id
        return row.amount
      end
      local hub <close> = hubs.open()
      hub:build(lm.derive {
        name = "D",
        from = derived.feed("a", rows),
        by = fields.by,
        partition = fields.partition,
        order = fields.order,
        columns = { value = { [fields.operation or "fn"] = noted } },
      })
      calls = {}
      hub:upsert("a", { { id = 500, basket = 400, amount = "7" } })
      assert.equal(fields.calls, #calls)
    end)
  end

  it("change nothing when a formula fails on a new row", function()
    local hub <close> = hubs.open()
    local function checked(row)
      return row.amount, not row.amount and "no amount" or nil
    end
    local sales = derived.feed("a", { { id = 1, shop = "A", amount = "1" } })
    hub:build(lm.derive { name = "D", from = sales, by = "shop", columns = { total = { sum = checked } } })
    assert.equal(
      'Error 400: SPEC: derive D: columns.total: the row { id = "2", shop = "A", word = nil, amount = nil, '
        .. "basket = nil } is refused by the function at SPEC: no amount",
      require "spec.support.refusal"(hub.upsert, hub, "a", { { id = 2, shop = "A" } })
    )
    hub:upsert("a", { { id = 3, shop = "A", amount = "2" } })
    assert.equal("shop,total\nA,3\n", hubs.csv(hub, "D"))
  end)

  it("are listed by key, the null group's too", function()
    local hub <close> = hubs.open()
    local sales = derived.feed("a", { { id = 1, shop = "A", amount = "1" }, { id = 2, amount = "2" } })
    hub:build {
      lm.derive { name = "Shops", from = sales, by = "shop", columns = { total = { sum = "amount" } } },
      lm.derive { name = "Renamed", from = sales, map = { { id = "sale" }, "amount" } },
    }
    hub:upsert("a", { { id = 1, shop = "A", amount = "5" }, { id = 2, amount = "6" } })
    local function changes(name)
      local list = {}
      for i, one in ipairs(hub:changes(name)) do
        list[i] = ("%s %s %s"):format(one.key, one.change, table.concat(one.columns))
      end
      return list
    end
    assert.same({ "A changed total", "nil changed total" }, changes "Shops")
    assert.same({ "1 changed amount", "2 changed amount" }, changes "Renamed")
    assert.equal("shop,total\nA,5\n", hubs.csv(hub, "Shops", { filter = { shop = "A" } }))
    assert.equal("shop,total\n,6\n", hubs.csv(hub, "Shops", { filter = "shop=" }))
  end)
end)
