local options = require "lm.cli.options"

---@type lm.Command
return {
  summary = "Runs one task of `lm build --spark`. Spark calls it.",
  example = "lm spark-task job.json 1 0 records",
  hidden = true,
  arguments = {
    { "path", "The job." },
    { "stage", "Its stage, from 1.", convert = options.whole_number("STAGE", 1) },
    { "task", "The stage's task, from 0.", convert = options.whole_number("TASK", 0) },
    { "records", "Where to write its records." },
  },
  run = function(args)
    require "lm.spark.task"(args)
  end,
}
