local lm = require "lm"

local items = lm.connector { name = "items", from = lm.csv "items.csv" }
local ranges = lm.connector { name = "ranges", from = lm.csv "ranges.csv" }

return lm.entity {
  name = "Item",
  match = { "sku" },
  sources = { { table = items } },
  joins = { { table = ranges, from = "range_code", to = "code", map = { title = "range" } } },
}
