--- The report on the orders entity, beside the build that made it.
local COUNT = "lm get Order -o csv | tail -n +2 | wc -l"

return {
  {
    name = "report",
    data = "orders",
    folder = "orders",
    {
      name = "lm report",
      setup = "lm build job.lua",
      command = "lm report Order -o csv > report.csv",
      result = "sed -n 's/^entity,,,rows,//p' report.csv",
    },
    { name = "lm build", command = "lm build job.lua", result = COUNT },
  },
}
