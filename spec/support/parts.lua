--- A built scratch folder whose entity Part has markup in its data, numbers that floats cannot tell
--- apart, a conflict and an ambiguous lookup. Part and stock are in scope desk, payroll in scope staff.
local scratch = require "spec.support.scratch"

local FILES = {
  ["stock.csv"] = [[
sku,<i>label</i>,maker,price
P1,</script><script>window.hit=1</script>,M1,9007199254740993
P2,<img src=x onerror=window.hit=1><!--,M2,100
P3,Rhône {{script}} %1,M1,-12.5
P4,plain,M1,9007199254740992.9
P5,plain,,
]],
  ["offers.csv"] = "sku,price,margin\nP2,100.0,41\nP3,-12.05,42\n",
  ["makers.csv"] = "id,maker_name\nM1,Forges\nM2,<b>Acme</b>\nM2,Acme (old)\n",
  ["payroll.csv"] = "person,salary\nForges,7000\n",
  ["parts.lua"] = [[
local lm = require "lm"
local price = lm.hooks.parse_number { column = "price", decimal_separator = "." }
local function landed(name, scopes, hooks)
  return lm.connector { name = name, from = lm.csv(name .. ".csv"), scopes = scopes, hooks = hooks }
end
return {
  lm.entity {
    name = "Part", description = "<u>Parts</u>", match = { "sku" }, scopes = { "desk" },
    sources = {
      { table = landed("stock", { "desk" }, { price }) },
      { table = landed("offers", {}, { price }), map = { "sku", "price" } },
    },
    joins = { { table = landed "makers", from = "maker", to = "id", map = { "maker_name" } } },
  },
  landed("payroll", { "staff" }),
}
]],
}

return function()
  local dir = scratch(FILES)
  dir:ok "lm build parts.lua"
  return dir
end
