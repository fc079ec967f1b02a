--- A user's function on every row, whose values never repeat, beside a Python function in Polars.
--- DuckDB's program has no such functions.
local MANIFEST = [[
local lm = require "lm"
local count = 0
local function renumber(order)
  %s
end
local hook = lm.hooks.cell { column = "order_no", fn = renumber }
return lm.export { table = lm.connector { name = "erp", from = lm.csv "erp.csv", hooks = hook }, to = "out.csv" }
]]

local PYTHON = [[
import polars as pl
count = 0
def renumber(order):
    %s
erp = pl.scan_csv("erp.csv", infer_schema=False)
%s
]]

local function hook(name, lua, python, job)
  return {
    name = name,
    data = "orders",
    files = { ["job.lua"] = MANIFEST:format(lua), ["job.py"] = PYTHON:format(python, job) },
    { name = "lm", command = "lm build job.lua" },
    { name = "Polars", command = "polars job.py" },
  }
end

local plain = hook(
  "lua-plain",
  'return order:sub(4) .. "/" .. order:sub(1, 2):lower()',
  'return order[3:] + "/" + order[:2].lower()',
  'erp.with_columns(pl.col("order_no").map_elements(renumber, return_dtype=pl.String)).sink_csv("out.csv")'
)

--- A function that counts must see the rows in order, which Polars gives it only from a series in memory.
local counting = hook(
  "lua-counting",
  'count = count + 1; return order:sub(4) .. "/" .. count',
  'global count; count += 1; return f"{order[3:]}/{count}"',
  'all = erp.collect()\nall.with_columns(all["order_no"].map_elements(renumber, pl.String)).write_csv("out.csv")'
)

--- What a pure function on every row adds to the main job. It gives each key back as it was.
local HOOKED = [[
sed 's/^  "erp",$/& hooks.cell { column = "order_no", pure = true, fn = function(no) return no:upper() end },/' \
  job.lua > hooked.lua; grep -q pure hooked.lua]]

local in_main_job = {
  name = "lua-in-main-job",
  data = "orders",
  folder = "orders",
  { name = "lm", setup = HOOKED, command = "lm build hooked.lua" },
  { name = "Without the hook", command = "lm build job.lua" },
}

local ROWS = [[
local count, bytes = 0, 0
for row in hub:rows "erp" do
  count, bytes = count + 1, bytes + #row.order_no
end
print(count, bytes)
]]

local LUASQL = [[
local cursor = require("luasql.sqlite3").sqlite3():connect("plain.sqlite"):execute "SELECT * FROM erp"
local count, bytes, row = 0, 0, cursor:fetch({}, "a")
while row do
  count, bytes, row = count + 1, bytes + #row.order_no, cursor:fetch({}, "a")
end
print(count, bytes)
]]

local rows = {
  name = "lua-rows",
  data = "orders",
  folder = "orders",
  files = { ["rows.lua"] = ROWS, ["plain.lua"] = LUASQL },
  { name = "lm", setup = "lm build job.lua", command = "lm repl rows.lua > out.csv" },
  {
    name = "LuaSQL",
    setup = "lm build job.lua; lm export erp --to plain.sqlite",
    command = "lua5.4 plain.lua > out.csv",
  },
}

--- Rows that a function makes, into a file of the contender's own. It makes as many as erp.csv has.
local SOURCE = [[
local lm = require "lm"
local function orders()
  local id, count = 0, tonumber(os.getenv "COUNT")
  return function()
    id = id + 1
    return id <= count and { id = id, order_no = "SO-" .. id * 7, size = id % 100, odd = id % 2 == 1 } or nil
  end
end
return lm.connector { name = "t", from = lm.rows { columns = { "id", "order_no", "size", "odd" }, fn = orders } }
]]

local GENERATOR = [[
import os, polars as pl
ids = range(1, int(os.environ["COUNT"]) + 1)
rows = ({"id": id, "order_no": f"SO-{id * 7}", "size": id % 100, "odd": id % 2 == 1} for id in ids)
pl.DataFrame(rows).write_parquet("t.parquet")
]]

local COUNTED = "COUNT=$(wc -l < erp.csv) "

local source = {
  name = "lua-source",
  data = "orders",
  files = { ["job.lua"] = SOURCE, ["job.py"] = GENERATOR },
  { name = "lm", command = COUNTED .. "lm build job.lua", result = "lm get t -o csv" },
  {
    name = "Polars",
    command = COUNTED .. "polars job.py",
    result = [[polars -c 'import polars; print(polars.read_parquet("t.parquet").write_csv(), end="")']],
  },
}

return { source, plain, counting, in_main_job, rows }
