local lm = require "lm"

local ledger = lm.connector {
  name = "ledger",
  from = lm.csv "ledger.csv",
  hooks = { lm.hooks.parse_number { column = "amount", decimal_separator = "." } },
}

local function side(kind)
  return { table = ledger, where = { kind = kind }, key = { "account" }, unique = true }
end

return lm.join {
  name = "Variance",
  kind = "outer",
  left = side "budget",
  right = side "actual",
  columns = { "account", { variance = "numeric" }, "finding" },
  into = function(account, budget, actual)
    return {
      account = account,
      variance = (actual and actual.amount or 0) - (budget and budget.amount or 0),
      finding = not budget and "not budgeted" or not actual and "nothing spent" or nil,
    }
  end,
}
