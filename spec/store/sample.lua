--- A small store with something of every kind in it. sample-1.db.gz is one in format 1, which every
--- later version must open. From the project's folder, this makes one for a new format:
---   build/bin/lm repl <<< 'require("spec.store.sample").make "sample-2.db"'
local hubs = require "spec.support.hubs"
local lm = require "lm"

local sample = {}

local function declarations()
  local orders, hooks = {}, lm.hooks
  for id = 1, 40 do
    orders[id] =
      { id = "SO-" .. id, due = ("2026-07-%02d 10:00"):format(id % 28 + 1), amount = id .. ".5", item = "i" .. id % 3 }
  end
  orders[41] = { id = "SO-41", due = "never" }
  local erp = hubs.feed("erp", { "id", "due", "amount", "item" }, orders, {
    key = "id",
    on_error = "reject",
    hooks = {
      hooks.parse_date { column = "due", formats = { "yyyy-MM-dd HH:mm" }, zone = "Europe/Paris" },
      hooks.parse_number { column = "amount", decimal_separator = "." },
    },
  })
  local crm = hubs.feed("crm", { "id", "item" }, { { id = "SO-1", item = "i2" }, { id = "SO-2", item = "i0" } })
  local items = hubs.feed("items", { "code", "name", "stock", "sold", "since" }, {
    { code = "i0", name = "Anvil", stock = 12, sold = true, since = lm.date "2020-02-29" },
    { code = "i1", name = "Écrou", stock = -3, sold = false },
  })
  local order = lm.entity {
    name = "Order",
    match = "id",
    sources = { { table = erp }, { table = crm } },
    joins = { { table = items, from = "item", to = "code", map = { "name" } } },
  }
  local listed = lm.join {
    name = "Listed",
    kind = "list",
    left = { table = items, key = "code" },
    right = { table = crm, key = "item" },
  }
  return { order, listed }
end

function sample.make(path)
  local _tuned <close> = hubs.tuned { chunk_rows = 16 }
  local hub <close> = hubs.open(path)
  hub:build(declarations())
  hub:decide("Order", "SO-1", "item", { source = "t_crm", reason = "The customer confirmed it", by = "desk" })
  hub:upsert("erp", { { id = "SO-7", due = "2026-08-01 09:30", amount = "700", item = "i0" } })
end

local function rows_of(name, query)
  return function(hub)
    return hubs.csv(hub, name, query)
  end
end

local function listing(what, name)
  return function(hub)
    return hubs.text(hub:listing(what, name))
  end
end

--- Ways to read it, each giving text.
sample.READS = {
  erp = rows_of "erp",
  items = rows_of "items",
  listed = rows_of "Listed",
  orders = rows_of "Order",
  one = rows_of("Order", { filter = { id = "SO-7" } }),
  sql = function(hub)
    return tostring(hub:sql "SELECT count(*), sum(amount), max(name) FROM v_order")
  end,
  changes = listing("changes", "Order"),
  decisions = listing "decisions",
  rejects = listing "rejects",
  runs = listing "runs",
}

return sample
