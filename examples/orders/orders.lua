local lm = require "lm"
local hooks = lm.hooks

local erp = lm.connector {
  name = "erp",
  from = lm.csv "erp.csv",
  hooks = {
    hooks.parse_date { column = "due_at", formats = { "yyyy-MM-dd HH:mm:ss" }, zone = "Europe/Paris" },
    hooks.parse_number { column = "amount", decimal_separator = "." },
  },
}

local partner = lm.connector {
  name = "partner",
  from = lm.csv "partner.csv",
  hooks = {
    hooks.parse_date { column = "due", formats = { "dd/MM/yyyy" } },
    hooks.parse_number { column = "total", decimal_separator = "," },
  },
}

local products = lm.connector { name = "products", from = lm.csv "products.csv" }

local order = lm.entity {
  name = "Order",
  match = { "order_no" },
  zone = "Europe/Paris",
  sources = {
    { table = erp, map = { "order_no", { due_at = "due" }, "amount", "status", "product_id" } },
    { table = partner, map = { ref = "order_no", due = "due", total = "amount", state = "status" } },
  },
  joins = {
    { table = products, from = "product_id", to = "id", map = { name = "product" } },
  },
}

return lm.export { table = order, to = "reconciled.csv" }
