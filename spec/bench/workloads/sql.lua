--- SQL on the orders' entity, against the same rows in a plain SQLite table.
local PLAIN = [[
CREATE TABLE v_order (order_no TEXT, customer TEXT, due TEXT, amount NUMERIC, status TEXT, city TEXT,
  product_id TEXT, contact TEXT, product_name TEXT, product_description TEXT, _conflicts TEXT);
.import --csv --skip 1 rows.csv v_order
UPDATE v_order SET customer = nullif(customer, ''), due = nullif(due, ''), amount = nullif(amount, '');
]]

local function sql(name, query)
  return {
    name = name,
    data = "orders",
    folder = "orders",
    files = { ["query.sql"] = query, ["plain.sql"] = PLAIN },
    { name = "lm", setup = "lm build job.lua", command = "lm sql - -o csv < query.sql | tail -n +2 > out.csv" },
    {
      name = "SQLite",
      setup = "lm build job.lua && lm get Order -o csv --verbatim > rows.csv && sqlite3 plain.db < plain.sql",
      command = "sqlite3 -csv plain.db < query.sql > out.csv",
    },
  }
end

return {
  sql("sql-filter", "SELECT count(*) FROM v_order WHERE amount > 25000 AND contact LIKE '%valve%';"),
  sql("sql-group", "SELECT status, count(*), max(due) FROM v_order WHERE status > 'A' GROUP BY status ORDER BY 1;"),
  sql("sql-sum", "SELECT CAST(sum(amount * 2) / 1e6 AS INTEGER) FROM v_order;"),
  sql("sql-join", "SELECT count(*) FROM v_order a JOIN v_order b ON a.customer = b.customer WHERE a.amount > 40000;"),
}
