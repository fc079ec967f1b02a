--- The main job: type two large files, fuse them, look up products, store it all and export it.
local function orders(name, data)
  return {
    name = name,
    data = data,
    folder = "orders",
    { name = "lm", command = "lm build job.lua" },
    { name = "DuckDB", command = "duckdb -f job.sql" },
    { name = "Polars", command = "polars job.py" },
  }
end

--- The same into the store of an earlier run, after both large files have changed.
local rebuild = orders("rebuild", "orders")
rebuild[1].setup = [[
for name in erp partner; do mv $name.csv $name.new; sed 2d $name.new > $name.csv; done
lm build job.lua; mv erp.new erp.csv; mv partner.new partner.csv; sync]]

return { orders("orders", "orders"), orders("quoted", "quoted"), rebuild }
