local options = require "lm.cli.options"
local summary = require "lm.cli.summary"

local TASKS = 8

---@param args table<string, any>
---@param session lm.CliSession
local function on_spark(args, session)
  local build, hub = require "lm.spark.build", session:hub()
  local settings = { allow_empty = args.allow_empty, verbatim = args.verbatim, memory = args.memory }
  settings.tasks = args.tasks or TASKS
  if args.print_job then
    return session:print(build.describe(hub, args.manifest, settings))
  end
  settings.master, settings.program = args.spark, require("lm.paths").absolute(arg[0])
  summary.show(session, build.run(hub, args.manifest, settings), "build")
end

---@type lm.Command
return {
  summary = "Applies manifests, runs the connectors whose input changed, refreshes and exports.",
  example = "lm build orders.lua",
  arguments = { { "manifest", "A Lua file of declarations.", count = "+" } },
  options = {
    { "--force", "Run every connector, even if its input is unchanged." },
    { "--watch", "Build again whenever an input file or a manifest changes, until Ctrl-C." },
    options.allow_empty,
    { "--spark", "Write the exports with Apache Spark, and fill no store.", value = "MASTER" },
    {
      "--tasks",
      ("With --spark: how many tasks share each stage. Default: %d."):format(TASKS),
      value = "N",
      convert = options.whole_number("--tasks", 1, 1024),
    },
    { "--print-job", "With --spark: print the job, and do not run it." },
  },
  run = function(args, session)
    if args.spark and args.watch then
      session:misused "--watch does not go with --spark"
    elseif args.spark then
      return on_spark(args, session)
    elseif args.tasks or args.print_job then
      session:misused "--tasks and --print-job go with --spark MASTER"
    end
    local settings = { allow_empty = args.allow_empty, force = args.force, verbatim = args.verbatim }
    local function build()
      summary.show(session, session:hub():build(args.manifest, settings), "build")
    end
    if args.watch then
      return require "lm.cli.watch"(session, args.manifest, build)
    end
    build()
  end,
}
