local lm = require "lm"

local erp = lm.connector { name = "erp", from = lm.csv "erp.csv" }
local crm = lm.connector { name = "crm", from = lm.csv "crm.csv" }

return lm.entity {
  name = "Customer",
  sources = { { table = erp }, { table = crm } },
  resolution = {
    identity = { t_erp = "code", t_crm = "crm_id" },
    rules = {
      { id = "email", exact = { "email" }, normalize = { "trim", "lower" } },
      { id = "alike", similar = { "name", "street", "city" } },
    },
  },
}
