--- Small changes to the orders entity, a read of one row and a list of changes, each as a whole process.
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

--- One source's rows replace another's, which changes about half of the keys.
local REPLACED = [[
echo 'local lm = require "lm"; return lm.connector { name = "t", from = lm.csv "t.csv", key = "id" }' > t.lua
cp a.csv t.csv && lm build t.lua && cp b.csv t.csv && lm build t.lua]]

local DIFFERENCE = [[
CREATE TEMP MACRO part(name, x, y) AS
  if(x IS DISTINCT FROM y, to_json(name) || ': ' || coalesce(to_json(x), 'null'), NULL);
CREATE TEMP MACRO parts(x, y) AS if(x.id IS NULL, NULL, '{' || concat_ws(', ', part('id', x.id, y.id),
  part('status', x.status, y.status), part('city', x.city, y.city), part('owner', x.owner, y.owner)) || '}');
COPY (SELECT coalesce(a.id, b.id) AS key, if(a.id IS NULL, 'added', if(b.id IS NULL, 'removed', 'changed')) AS change,
  parts(a, b) AS old, parts(b, a) AS new
  FROM a FULL JOIN b ON a.id = b.id WHERE a IS DISTINCT FROM b ORDER BY 1) TO 'out.csv';
]]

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
    name = "changes",
    data = "sources",
    files = { ["changes.sql"] = DIFFERENCE },
    { name = "lm", reads = REPLACED, command = "exec lm changes t -o csv > out.csv", result = "cut -d, -f1,2 out.csv" },
    {
      name = "DuckDB",
      reads = [[duckdb t.duckdb "CREATE TABLE a AS FROM 'a.csv'; CREATE TABLE b AS FROM 'b.csv'"]],
      command = "exec duckdb -readonly t.duckdb -f changes.sql",
      result = "cut -d, -f1,2 out.csv",
    },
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
