local lm = require "lm"

local accounts = lm.connector { name = "accounts", from = lm.csv "accounts.csv" }
local contacts = lm.connector { name = "contacts", from = lm.csv "contacts.csv" }

return lm.join {
  name = "Directory",
  kind = "list",
  left = { table = accounts, key = { "account" } },
  right = { table = contacts, key = { "account" } },
}
