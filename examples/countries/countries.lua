local lm = require "lm"

local customers = lm.connector { name = "customers", from = lm.csv "customers.csv" }
local countries = lm.connector { name = "countries", from = lm.csv "countries.csv" }

return lm.join {
  name = "Named",
  kind = "inner",
  unmatched = "Unknown",
  left = { table = customers, key = { "code" } },
  right = { table = countries, key = { "iso" }, map = { name = "country" }, unique = true },
}
