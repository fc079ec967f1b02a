--- A user's function on every row, whose values never repeat, beside a Python function in Polars.
--- DuckDB's program has no such functions.
local MANIFEST = [[
local lm = require "lm"
local function renumber(order)
  return order:sub(4) .. "/" .. order:sub(1, 2):lower()
end
local hook = lm.hooks.cell { column = "order_no", fn = renumber, pure = %s }
return lm.export { table = lm.connector { name = "erp", from = lm.csv "erp.csv", hooks = hook }, to = "out.csv" }
]]

local PYTHON = [[
import polars as pl
def renumber(order):
    return order[3:] + "/" + order[:2].lower()
erp = pl.scan_csv("erp.csv", infer_schema=False)
erp.with_columns(pl.col("order_no").map_elements(renumber, return_dtype=pl.String)).sink_csv("out.csv")
]]

local function hook(name, pure)
  return {
    name = name,
    data = "orders",
    files = { ["job.lua"] = MANIFEST:format(pure), ["job.py"] = PYTHON },
    { name = "lm", command = "lm build job.lua" },
    { name = "Polars", command = "polars job.py" },
  }
end

return { hook("lua-plain", false), hook("lua-pure", true) }
