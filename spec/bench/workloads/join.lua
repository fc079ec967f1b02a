--- A left join of two files, and the price in force on each sale's day. Unlike lm, the peers may
--- give the rows in any order, do not count many-to-many matches, and store nothing.
local SORTED = "LC_ALL=C sort out.csv"

local KEYS = {
  ["job.sql"] = [[
SET preserve_insertion_order = false;
COPY (
  FROM read_csv('sales.csv', all_varchar = true) AS sales
  LEFT JOIN read_csv('customers.csv', all_varchar = true) AS customers USING (customer)
) TO 'out.csv';
]],
  ["job.py"] = [[
import polars as pl
sales, customers = (pl.scan_csv(name, infer_schema=False) for name in ("sales.csv", "customers.csv"))
sales.join(customers, on="customer", how="left").sink_csv("out.csv", engine="streaming")
]],
}

local RANGES = {
  ["job.lua"] = [[
local lm = require "lm"
local function source(name, ...)
  local hooks = {}
  for i, column in ipairs { ... } do
    hooks[i] = lm.hooks.parse_date { column = column, formats = "yyyy-MM-dd" }
  end
  return lm.connector { name = name, from = lm.csv(name .. ".csv"), hooks = hooks }
end
local priced = lm.join {
  name = "Priced",
  left = { table = source("sales", "day"), key = "product" },
  right = { table = source("prices", "since", "before"), key = "product", map = { "price" } },
  range = { value = "day", low = "since", below = "before" },
}
return lm.export { table = priced, to = "out.csv" }
]],
  ["job.sql"] = [[
SET preserve_insertion_order = false;
COPY (
  SELECT sales.*, price
  FROM read_csv('sales.csv', all_varchar = true, types = {day: 'DATE'}) AS sales
  ASOF LEFT JOIN read_csv('prices.csv', all_varchar = true, types = {since: 'DATE'}) AS prices
  ON sales.product = prices.product AND day >= since
) TO 'out.csv';
]],
  ["job.py"] = [[
import polars as pl
def scan(name, day):
    return pl.scan_csv(name, infer_schema=False, schema_overrides={day: pl.Date}).sort(day)
prices = scan("prices.csv", "since").select("product", "since", "price")
sales = scan("sales.csv", "day")
priced = sales.join_asof(prices, left_on="day", right_on="since", by="product", check_sortedness=False)
priced.drop("since").sink_csv("out.csv")
]],
}

local function workload(name, files, command)
  return {
    name = name,
    data = "joins",
    files = files,
    { name = "lm", command = command, result = SORTED },
    { name = "DuckDB", command = "duckdb -f job.sql", result = SORTED },
    { name = "Polars", command = "polars job.py", result = SORTED },
  }
end

return {
  workload("join-files", KEYS, "lm join sales.csv customers.csv --on customer -o csv > out.csv"),
  workload("join-ranges", RANGES, "lm build job.lua"),
}
