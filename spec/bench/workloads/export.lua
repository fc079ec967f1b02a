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
    { name = "lm", setup = FIRST .. BUILD, command = CHOSEN .. "exec " .. lm },
    { name = "DuckDB", setup = FIRST .. LOAD, command = CHOSEN .. copy:format(where) },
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
}
