local lm = require "lm"
local hooks = lm.hooks

local ledger = lm.connector {
  name = "ledger",
  from = lm.csv "ledger.csv",
  hooks = { hooks.parse_date "issued", hooks.parse_number { column = "amount", decimal_separator = "." } },
}

local billing = lm.connector {
  name = "billing",
  from = lm.csv "billing.csv",
  hooks = {
    hooks.parse_date { column = "date", formats = { "dd/MM/yyyy" } },
    hooks.parse_number { column = "total", decimal_separator = "," },
  },
}

return lm.entity {
  name = "Invoice",
  match = { "invoice" },
  sources = {
    { table = ledger },
    { table = billing, map = { { ref = "invoice" }, "customer", { date = "issued" }, { total = "amount" } } },
  },
  columns = {
    customer = { ignore = { "case", "accents" } },
    amount = { tolerance = "0.01" },
  },
}
