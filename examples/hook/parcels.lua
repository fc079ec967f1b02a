local lm = require "lm"
local weights = require "weights"

return lm.connector {
  name = "parcels",
  from = lm.csv "parcels.csv",
  on_error = "reject",
  hooks = { weights.to_grams { column = "gross" }, weights.to_grams { column = "net" } },
}
