--- An exact grouped sum, from CSV to CSV in key order. Unlike lm, the peers store nothing.
local MANIFEST = [[
local lm = require "lm"
local sales = lm.connector { name = "sales", from = lm.csv "sales.csv", hooks = {
  lm.hooks.parse_number { column = "amount", decimal_separator = "." },
} }
local totals = lm.derive { name = "Totals", from = sales, by = "@", columns = { total = { sum = "amount" } } }
return lm.export { table = totals, to = "out.csv" }
]]

local SQL = [[
SET preserve_insertion_order = false;
COPY (
  SELECT @, sum(amount) AS total
  FROM read_csv('sales.csv', header = true, auto_detect = false,
    columns = { shop: 'TEXT', basket: 'TEXT', amount: 'DECIMAL(18, 2)' })
  GROUP BY @ ORDER BY @
) TO 'out.csv';
]]

local PYTHON = [[
import polars as pl
sales = pl.scan_csv("sales.csv", schema={"shop": pl.String, "basket": pl.String, "amount": pl.Decimal(18, 2)})
sales.group_by("@").agg(total=pl.col("amount").sum()).sort("@").sink_csv("out.csv", engine="streaming")
]]

--- The peers print trailing zeros, and are not timed for dropping them.
local TRIMMED = [[sed -E 's/\.?0?0$//' out.csv]]

local function group(name, key)
  return {
    name = "group-" .. name,
    data = "sales",
    files = {
      ["job.lua"] = MANIFEST:gsub("@", key),
      ["job.sql"] = SQL:gsub("@", key),
      ["job.py"] = PYTHON:gsub("@", key),
    },
    { name = "lm", command = "lm build job.lua" },
    { name = "DuckDB", command = "duckdb -f job.sql", result = TRIMMED },
    { name = "Polars", command = "polars job.py", result = TRIMMED },
  }
end

return { group("few", "shop"), group("many", "basket") }
