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

return { orders("orders", "orders"), orders("quoted", "quoted") }
