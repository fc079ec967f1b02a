--- Everyday queries on the orders' entity. DuckDB has the same rows, typed, in its own file. For scans, so has
--- a plain SQLite table.
local BUILD = "lm build job.lua && mv out.csv rows.csv"

local OWN_FILE = [[
CREATE TABLE v_order AS FROM read_csv('rows.csv', types = { amount: 'DECIMAL(18, 2)', product_id: 'TEXT' });
CREATE TABLE t_products AS FROM read_csv('products.csv', all_varchar = true);
ALTER TABLE v_order ALTER due TYPE TIMESTAMP USING due AT TIME ZONE 'UTC';
]]

local PLAIN = [[
CREATE TABLE v_order (order_no TEXT, customer TEXT, due TEXT, amount NUMERIC, status TEXT, city TEXT,
  product_id TEXT, contact TEXT, product TEXT, details TEXT, _conflicts TEXT);
.import --csv --skip 1 rows.csv v_order
]]

--- The peers quote more, print times in their own way and keep trailing zeros.
local RESULT = [[tr -d '"\r' < out.csv | sed -E 's/(\.[0-9]*[1-9])0+\b/\1/g; s/\.0+\b//g; s/T([0-9:]{8})Z/ \1/g']]

--- `options` may have lm's `command`, if that is not the query, and the query in the dialect of `duckdb`.
local function sql(name, query, options)
  options = options or {}
  return {
    name = name,
    data = "orders",
    folder = "orders",
    files = {
      ["query.sql"] = query,
      ["copy.sql"] = ("COPY (%s) TO 'out.csv';"):format(options.duckdb or query),
      ["own.sql"] = OWN_FILE,
      ["plain.sql"] = PLAIN,
    },
    {
      name = "lm",
      reads = BUILD,
      command = ("exec lm %s -o csv < query.sql > out.csv"):format(options.command or "sql -"),
      result = RESULT,
    },
    {
      name = "DuckDB",
      reads = BUILD .. " && duckdb orders.duckdb -f own.sql",
      command = "exec duckdb -readonly orders.duckdb -f copy.sql",
      result = RESULT,
    },
  }
end

local function scan(name, query)
  local workload = sql(name, query)
  workload[3] = {
    name = "SQLite",
    reads = BUILD .. " && sqlite3 plain.db < plain.sql",
    command = "exec sqlite3 -csv -header plain.db < query.sql > out.csv",
    result = RESULT,
  }
  return workload
end

local LANDED = 'local lm = require "lm"; return lm.connector { name = "a", from = lm.csv "a.csv" }'

--- The commonest cities among the rows that a pattern finds, in a source of another shape.
local function shaped(data)
  local workload = sql(
    "sql-" .. data:gsub("_", "-"),
    "SELECT substr(city, 1, 20) AS c, count(*) AS n FROM t_a WHERE owner NOT LIKE '%77%' AND city IS NOT NULL "
      .. "GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"
  )
  workload.data, workload.folder, workload.files["job.lua"] = data, nil, LANDED
  workload[1].reads = "lm build job.lua"
  workload[2].reads = [[duckdb orders.duckdb -c "CREATE TABLE t_a AS FROM 'a.csv'"]]
  return workload
end

return {
  scan("sql-count", "SELECT count(*) AS n FROM v_order"),
  scan("sql-filter", "SELECT count(*) AS n FROM v_order WHERE amount > 25000 AND status = 'SHIPPED'"),
  scan("sql-like", "SELECT count(*) AS n FROM v_order WHERE amount > 25000 AND contact LIKE '%nozzle%'"),
  scan("sql-sum", "SELECT round(sum(amount) / 1000000) AS millions, max(amount) AS most FROM v_order"),
  sql("sql-product", "SELECT sum(amount * 1.2) AS gross FROM v_order"),
  sql(
    "sql-group-few",
    "SELECT status, count(*) AS n, sum(amount) AS s, max(due) AS d FROM v_order GROUP BY 1 ORDER BY 1"
  ),
  sql("sql-group-many", "SELECT customer, sum(amount) AS s FROM v_order GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"),
  sql(
    "sql-group-computed",
    "SELECT lower(city) AS c, sum(CASE WHEN status = 'SHIPPED' THEN amount ELSE 0 END) AS s FROM v_order "
      .. "GROUP BY 1 ORDER BY 2 DESC LIMIT 10"
  ),
  sql("sql-distinct", "SELECT count(DISTINCT customer) AS n FROM v_order"),
  sql("sql-top", "SELECT * FROM v_order ORDER BY amount DESC, order_no LIMIT 10"),
  sql("sql-range", "SELECT count(*) AS n, sum(amount) AS s FROM v_order WHERE order_no BETWEEN 'SO-5' AND 'SO-51'"),
  sql("sql-extremes", "SELECT min(due) AS first, max(due) AS last FROM v_order"),
  sql("sql-sort", "SELECT order_no, amount FROM v_order ORDER BY amount, order_no"),
  sql(
    "sql-join",
    "SELECT name, sum(amount) AS s FROM v_order JOIN t_products ON id = product_id GROUP BY 1 ORDER BY 2 DESC LIMIT 10"
  ),
  sql(
    "sql-rank",
    "SELECT order_no, i FROM (SELECT order_no, rank() OVER (PARTITION BY city ORDER BY amount DESC) AS i FROM v_order) "
      .. "WHERE i <= 3 ORDER BY 1"
  ),
  sql(
    "sql-latest",
    "SELECT count(*) AS n, sum(amount) AS s FROM (SELECT amount, row_number() OVER (PARTITION BY customer "
      .. "ORDER BY due DESC, order_no) AS i FROM v_order) WHERE i = 1"
  ),
  sql(
    "sql-missing",
    "SELECT count(*) AS n FROM v_order o WHERE NOT EXISTS (SELECT 1 FROM t_products p WHERE p.id = o.product_id)"
  ),
  sql(
    "sql-running",
    "SELECT max(s) AS s FROM (SELECT sum(amount) OVER (PARTITION BY city ORDER BY order_no) AS s FROM v_order)"
  ),
  sql(
    "sql-moving",
    "SELECT max(s) AS s, count(next) AS n FROM (SELECT sum(amount) OVER (w ROWS 6 PRECEDING) AS s, "
      .. "lead(amount) OVER w AS next FROM v_order WINDOW w AS (PARTITION BY city ORDER BY order_no))"
  ),
  sql(
    "sql-concat",
    "SELECT city, length(group_concat(order_no)) AS n FROM v_order WHERE city IS NOT NULL GROUP BY 1 ORDER BY 1"
  ),
  sql(
    "sql-functions",
    "SELECT substr(order_no, 1, 5) AS p, max(length(city || status)) AS n, sum(floor(amount / 7)) AS s "
      .. "FROM v_order GROUP BY 1 ORDER BY 1"
  ),
  sql(
    "sql-correlated",
    "SELECT count(*) AS n FROM v_order o WHERE amount > (SELECT avg(amount) FROM v_order i WHERE i.city = o.city)"
  ),
  sql(
    "sql-full-join",
    "SELECT count(*) AS n, count(name) AS named FROM v_order FULL JOIN t_products ON id = product_id"
  ),
  sql("sql-except", "SELECT count(*) AS n FROM (SELECT product_id FROM v_order EXCEPT SELECT id FROM t_products)"),
  sql("sql-start", "SELECT count(*) AS n FROM v_order WHERE order_no LIKE 'SO-123%'"),
  sql("sql-few-values", "SELECT upper(status) AS s, count(*) AS n FROM v_order GROUP BY 1 ORDER BY 1"),
  sql("sql-ratio", "SELECT count(*) AS n FROM v_order WHERE amount / length(order_no) BETWEEN 100.0001 AND 200.0001"),
  sql("sql-quotients", "SELECT round(avg(amount / length(order_no))) AS mean FROM v_order"),
  sql("sql-floats", "SELECT round(avg(sqrt(abs(amount)))) AS mean FROM v_order"),
  sql(
    "sql-self-join",
    "SELECT count(*) AS n FROM v_order a JOIN v_order b ON a.order_no = b.order_no WHERE a.amount >= b.amount"
  ),
  sql(
    "sql-bare",
    "SELECT customer, status FROM (SELECT customer, status, max(order_no) FROM v_order GROUP BY 1) ORDER BY 1",
    {
      duckdb = "SELECT customer, arg_max_null(status, order_no) AS status FROM v_order "
        .. "GROUP BY 1 ORDER BY 1 NULLS FIRST",
    }
  ),
  sql(
    "sql-days",
    "SELECT count(*) AS n FROM v_order WHERE julianday(due) - julianday('2025-01-01') > 30.0001",
    { duckdb = "SELECT count(*) AS n FROM v_order WHERE julian(due) - julian(DATE '2025-01-01') > 30.0001" }
  ),
  sql("sql-conflicts", "SELECT key, count(*) AS n FROM v_order, json_each(_conflicts) GROUP BY 1 ORDER BY 1", {
    duckdb = "SELECT key, count(*) AS n FROM (SELECT unnest(json_keys(_conflicts)) AS key FROM v_order) "
      .. "GROUP BY 1 ORDER BY 1",
  }),
  sql(
    "sql-sliding-range",
    "SELECT max(s) AS s FROM (SELECT sum(n) OVER (ORDER BY size RANGE 6 PRECEDING) AS s FROM "
      .. "(SELECT length(contact) AS size, count(*) AS n FROM v_order GROUP BY 1))"
  ),
  sql("sql-last-rows", "SELECT * FROM v_order ORDER BY rowid DESC LIMIT 10"),
  shaped "wide",
  shaped "long_text",
  shaped "non_latin",
  sql(
    "get-top",
    "SELECT * FROM v_order WHERE status = 'SHIPPED' ORDER BY amount DESC, order_no LIMIT 10",
    { command = "get Order --filter status=SHIPPED --sort=-amount --limit 10" }
  ),
  sql("get-sorted", "SELECT * FROM v_order ORDER BY amount, order_no", { command = "get Order --sort amount" }),
}
