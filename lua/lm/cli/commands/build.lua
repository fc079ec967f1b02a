local options = require "lm.cli.options"
local summary = require "lm.cli.summary"

---@type lm.Command
return {
  summary = "Applies manifests, runs the connectors whose input changed, refreshes and exports.",
  example = "lm build orders.lua",
  arguments = { { "manifest", "A Lua file of declarations.", count = "+" } },
  options = {
    { "--force", "Run every connector, even if its input is unchanged." },
    { "--watch", "Build again whenever an input file or a manifest changes, until Ctrl-C." },
    options.allow_empty,
  },
  run = function(args, session)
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
