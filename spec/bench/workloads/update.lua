--- Small changes to the orders entity, and a read of one row, each as a whole process.
local JOB = [[
sed -e 's/hooks = { ... } }/hooks = { ... }, key = name == "erp" and "order_no" or nil }/' \
  -e '/^return lm.export {/,/^  table = /c return { lm.entity {' job.lua > keyed.lua]]

--- A hundred of the ERP's orders, evenly spread over the file and so over the keys, with new amounts.
local SCRIPT = [[
awk -F, -v every=$(( ($(wc -l < erp.csv) + 98) / 100 )) '
  BEGIN { print "hub:upsert(\"erp\", {" }
  NR > 1 && (NR - 2) % every == 0 {
    printf "{ \"%s\", \"%s\", \"%s\", \"%d.5\", \"%s\", \"%s\", \"%s\" },\n", $1, $2, $3, NR, $5, $6, $7 }
  END { print "})" }' erp.csv > upsert.lua]]

local CHANGED = [[
mv erp.csv given.csv
awk -F, -v OFS=, -v every=$(( ($(wc -l < given.csv) + 98) / 100 )) \
  'NR > 1 && (NR - 2) % every == 0 { $4 = NR ".5" } 1' given.csv > erp.csv]]

local ROWS = "lm get Order -o csv"
local KEY = "sed -n 2p erp.csv | cut -d, -f1 > key"

return {
  {
    name = "update-100-rows",
    data = "orders",
    folder = "orders",
    {
      name = "lm",
      setup = table.concat({ JOB, SCRIPT, "lm build keyed.lua" }, "\n"),
      command = "lm repl upsert.lua",
      result = ROWS,
    },
    { name = "A full build", setup = JOB .. "\n" .. CHANGED, command = "lm build keyed.lua", result = ROWS },
  },
  {
    name = "read-one-row",
    data = "orders",
    folder = "orders",
    {
      name = "lm",
      setup = KEY .. "; lm build job.lua",
      command = 'read -r key < key; exec lm get Order --filter "order_no=$key" -o csv > out.csv',
    },
    {
      name = "DuckDB",
      setup = KEY .. [[; duckdb -f job.sql
        duckdb orders.duckdb "CREATE TABLE orders AS FROM read_csv('out.csv', all_varchar = true)"]],
      command = [[read -r key < key
        exec duckdb -readonly orders.duckdb "COPY (FROM orders WHERE order_no = '$key') TO 'out.csv'"]],
    },
  },
}
