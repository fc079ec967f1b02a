--- Reads of the stored orders entity, each as a whole process. DuckDB has the same rows in its own
--- file, as text that it need not format.
local BUILD = "lm build job.lua && rm out.csv"
local LOAD = [[duckdb -f job.sql
duckdb orders.duckdb "CREATE TABLE orders AS FROM read_csv('out.csv', all_varchar = true)" && rm out.csv]]

--- The customer and the city of the ERP's first order.
local FIRST = "sed -n 2p erp.csv | cut -d, -f2,6 > first\n"
local CHOSEN = "IFS=, read -r customer city < first\n"

local function workload(name, lm, where)
  local copy = [[exec duckdb -readonly orders.duckdb "COPY (FROM orders %s) TO 'out.csv'"]]
  return {
    name = name,
    data = "orders",
    folder = "orders",
    { name = "lm", reads = FIRST .. BUILD, command = CHOSEN .. "exec " .. lm },
    { name = "DuckDB", reads = FIRST .. LOAD, command = CHOSEN .. copy:format(where) },
  }
end

--- What each peer runs to write the same rows in another format, from its own file.
local FORMATS = {
  json = { duckdb = "(ARRAY)", polars = 'read_parquet("t.parquet").write_json("out.json")' },
  jsonl = { duckdb = "", polars = 'scan_parquet("t.parquet").sink_ndjson("out.jsonl")' },
  xlsx = { polars = 'read_parquet("t.parquet", n_rows=100000).write_excel("out.xlsx")', options = "--limit 100000" },
  sqlite = {
    polars = [[read_parquet("t.parquet"); db = sqlite3.connect("out.sqlite")
db.execute(f"CREATE TABLE t ({', '.join(t.columns)})")
db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * t.width)})", t.iter_rows()); db.commit()]],
    options = "--into t",
    source = 'sqlite { path = "out.sqlite", table = "t" }',
  },
}

local PARQUET = LOAD .. [[; duckdb orders.duckdb "COPY orders TO 't.parquet'"]]

--- lm reads each result back, to compare them.
local function export(format)
  local how, out = FORMATS[format], "out." .. format
  local back = 'return require("lm").connector { name = "back", from = require("lm").%s }'
  local result = "LM_STORE=back.db; lm build back.lua >&2; lm get back --columns order_no,city,_conflicts -o csv"
  return {
    name = "export-" .. format,
    data = "orders",
    folder = "orders",
    files = {
      ["back.lua"] = back:format(how.source or ("%s %q"):format(format, out)),
      ["export.py"] = "import polars as pl, sqlite3\nt = pl." .. how.polars,
    },
    {
      name = "lm",
      reads = BUILD,
      command = ("lm export Order --to %s %s"):format(out, how.options or ""),
      result = result,
    },
    { name = "Polars", reads = PARQUET, command = "polars export.py", result = result },
    how.duckdb and {
      name = "DuckDB",
      reads = LOAD,
      command = ([[duckdb -readonly orders.duckdb "COPY orders TO '%s' %s"]]):format(out, how.duckdb),
      result = result,
    },
  }
end

return {
  workload(
    "read-few-rows",
    'lm get Order --filter "customer=$customer" -o csv > out.csv',
    "WHERE customer = '$customer'"
  ),
  workload("read-many-rows", 'lm get Order --filter "city=$city" -o csv > out.csv', "WHERE city = '$city'"),
  workload("export-csv", "lm export Order --to out.csv", ""),
  export "json",
  export "jsonl",
  export "sqlite",
  export "xlsx",
}
