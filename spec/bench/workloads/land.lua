--- One file into a file of the contender's own: a database, or for Polars a Parquet file.
local MANIFEST = [[
local lm = require "lm"
return lm.connector { name = "t", from = lm.%s, hooks = { %s } }
]]

local PYTHON = [[
import polars as pl, sqlite3
pl.%s.lazy().sink_parquet("t.parquet")
]]

--- Each format: what makes it of t.csv, lm's source, and the reader of Polars and of DuckDB, whose
--- program comes without those of workbooks and SQLite.
local FORMATS = {
  csv = { ":", 'csv "t.csv"', 'scan_csv("t.csv")', "'t.csv'" },
  gzip = { "gzip < t.csv > t.csv.gz", 'csv "t.csv.gz"', 'scan_csv("t.csv.gz")', "'t.csv.gz'" },
  jsonl = {
    [[duckdb -c "COPY (FROM 't.csv') TO 't.jsonl'"]],
    'jsonl "t.jsonl"',
    'scan_ndjson("t.jsonl")',
    "read_json('t.jsonl', map_inference_threshold = -1)",
  },
  json = {
    [[duckdb -c "COPY (FROM 't.csv') TO 't.json' (ARRAY)"]],
    'json "t.json"',
    'read_json("t.json")',
    "read_json('t.json', map_inference_threshold = -1)",
  },
  sqlite = {
    [[sqlite3 t.sqlite ".import --csv t.csv t"]],
    'sqlite { path = "t.sqlite", table = "t" }',
    'read_database("SELECT * FROM t", sqlite3.connect("t.sqlite"))',
  },
  xlsx = { -- A fifth of the rows.
    [[polars -c 'import polars as pl; t = pl.read_csv("t.csv"); t[: len(t) // 5].write_excel("t.xlsx")']],
    'xlsx "t.xlsx"',
    'read_excel("t.xlsx")',
  },
}

--- The peers find these types by themselves, though DuckDB and Polars make floats of the amounts.
local TYPED = [[
  lm.hooks.parse_date "due_at", lm.hooks.parse_number "amount",
  lm.hooks.parse_number { column = "product_id", whole = true }
]]

local ROWS = [[duckdb %s -c "COPY (SELECT %s FROM %s) TO 'out.csv'"; tr -d '"' < out.csv]]

local function land(format, data)
  local convert, source, polars, duckdb = table.unpack(FORMATS[format])
  local is_orders = data == "orders"
  local setup = ("ln -s %s.csv t.csv; %s"):format(is_orders and "erp" or "a", convert)
  local compared = is_orders and "order_no,city,product_id" or "id,city"
  local function rows(database, from)
    return ROWS:format(database, compared, from)
  end
  return {
    name = "land-" .. format .. (is_orders and "" or "-" .. data:gsub("_", "-")),
    data = data,
    files = { ["job.lua"] = MANIFEST:format(source, is_orders and TYPED or ""), ["job.py"] = PYTHON:format(polars) },
    { name = "lm", setup = setup, command = "lm build job.lua", result = "lm get t -o csv --columns " .. compared },
    { name = "Polars", setup = setup, command = "polars job.py", result = rows("", "'t.parquet'") },
    duckdb and {
      name = "DuckDB",
      setup = setup,
      command = ([[duckdb t.duckdb -c "CREATE TABLE t AS FROM %s"]]):format(duckdb),
      result = rows("t.duckdb", "t"),
    },
  }
end

--- A fifth of the amounts are not numbers, and their rows are set aside.
local SPOILED = [[awk -F, -v OFS=, 'NR % 5 == 0 { $4 = "n/a" } 1' erp.csv > t.csv]]
local rejects = {
  name = "land-rejects",
  data = "orders",
  files = {
    ["job.lua"] = MANIFEST:format(
      'csv "t.csv"',
      'lm.hooks.parse_number { column = "amount", decimal_separator = ".", on_error = "reject" }'
    ),
    ["job.sql"] = [[
CREATE TABLE t AS FROM read_csv('t.csv', all_varchar = true, types = {amount: 'DECIMAL(18, 4)'}, store_rejects = true);
CREATE TABLE rejects AS FROM reject_errors;
]],
  },
  { name = "lm", setup = SPOILED, command = "lm build job.lua", result = "lm rejects -o csv | cut -d, -f3" },
  {
    name = "DuckDB",
    setup = SPOILED,
    command = "duckdb t.duckdb -f job.sql",
    result = ROWS:format("t.duckdb", "line", "rejects ORDER BY line"),
  },
}

local workloads = { rejects }
for format in ("csv gzip jsonl json sqlite xlsx"):gmatch "%S+" do
  for data in ("orders wide long_text non_latin"):gmatch "%S+" do
    workloads[#workloads + 1] = land(format, data)
  end
end
return workloads
