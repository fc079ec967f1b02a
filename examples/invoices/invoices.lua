local lm = require "lm"

local function number(column)
  return lm.hooks.parse_number { column = column, decimal_separator = "." }
end

local lines = lm.connector {
  name = "lines",
  from = lm.csv "lines.csv",
  hooks = { number "price", number "quantity", number "discount" },
}

local invoices = lm.connector { name = "invoices", from = lm.csv "invoices.csv", hooks = { number "total" } }

local function amount(line)
  return line.price * line.quantity * (1 - line.discount)
end

local ordered = lm.derive {
  name = "Ordered",
  from = lines,
  by = "order",
  columns = { lines = { count = true }, total = { sum = amount } },
}

return lm.entity {
  name = "Billed",
  match = "order",
  sources = { { table = ordered }, { table = invoices } },
}
