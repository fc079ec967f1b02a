--- A scratch folder with two sources that disagree on one order, and a manifest that fuses them.
local scratch = require "spec.support.scratch"

local FILES = {
  ["erp.csv"] = "id,amount\nA,10\nB,200\nC,30\n",
  ["crm.csv"] = "id,amount,note\nA,10.0,=1+1\nB,250,\n",
  ["shop.lua"] = [[
local lm = require "lm"
local function source(name)
  local typed = lm.hooks.parse_number { column = "amount", decimal_separator = "." }
  return { table = lm.connector { name = name, from = lm.csv(name .. ".csv"), hooks = { typed } } }
end
return lm.entity { name = "Order", match = { "id" }, scopes = { "desk" }, sources = { source "erp", source "crm" } }
]],
}

--- `local dir <close> = shop()` is built; `shop { built = false }` is not.
return function(options)
  local dir = scratch(FILES)
  if not options or options.built then
    dir:ok "lm build shop.lua"
  end
  return dir
end
