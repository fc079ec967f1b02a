--- The main job under a memory budget. Its point shows at ROWS=10000000. DuckDB gets twice the budget, since with
--- the same it runs out of memory at a million rows.
return {
  {
    name = "memory-512M",
    data = "orders",
    folder = "orders",
    { name = "lm", command = "lm build job.lua --memory 512M" },
    { name = "DuckDB", command = [[duckdb -cmd "SET memory_limit = '1GiB'" -f job.sql]] },
  },
  {
    name = "memory-cost",
    data = "orders",
    folder = "orders",
    { name = "lm", command = "lm build job.lua --memory 512M" },
    { name = "Without a budget", command = "lm build job.lua" },
  },
}
