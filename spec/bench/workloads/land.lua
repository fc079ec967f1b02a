--- One file into a database file. Both sides are told its columns' types.
local MANIFEST = [[
local lm = require "lm"
return lm.connector { name = "erp", from = lm.%s "erp.%s", hooks = {
  lm.hooks.parse_date { column = "due_at", formats = "yyyy-MM-dd HH:mm:ss" },
  %s
} }
]]

local LOAD = [[
CREATE TABLE erp AS FROM %s, columns = {
  order_no: 'TEXT', customer: 'TEXT', due_at: 'TIMESTAMP', amount: 'DECIMAL(18, 4)',
  status: 'TEXT', city: 'TEXT', product_id: 'BIGINT'
});
]]

local EXPORT = [[
COPY (
  SELECT * REPLACE (
    strftime(due_at, '%Y-%m-%dT%H:%M:%SZ') AS due_at, rtrim(rtrim(amount::TEXT, '0'), '.') AS amount
  ) FROM erp
) TO 'out.csv';
]]

local NUMBERS = [[
  lm.hooks.parse_number { column = "amount", decimal_separator = "." },
  lm.hooks.parse_number { column = "product_id", decimal_separator = ".", whole = true },
]]

local function land(format, data, hooks, reader)
  return {
    name = "land-" .. format,
    data = data,
    files = {
      ["job.lua"] = MANIFEST:format(format, format, hooks),
      ["load.sql"] = LOAD:format(reader),
      ["export.sql"] = EXPORT,
    },
    { name = "lm", command = "lm build job.lua", result = "lm get erp -o csv" },
    { name = "DuckDB", command = "duckdb duck.db -f load.sql", result = "duckdb duck.db -f export.sql; cat out.csv" },
  }
end

return {
  land("csv", "orders", NUMBERS, "read_csv('erp.csv', header = true, auto_detect = false"),
  land("jsonl", "jsonl", "", "read_ndjson('erp.jsonl'"),
}
