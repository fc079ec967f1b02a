local options = require "lm.cli.options"
local summary = require "lm.cli.summary"

---@type lm.Command
return {
  summary = "Runs a connector as it was applied, and refreshes all that depends on it.",
  example = "lm connector run erp",
  arguments = { { "name", "The connector, or its table." } },
  options = { options.allow_empty },
  run = function(args, session)
    local settings = { allow_empty = args.allow_empty, verbatim = args.verbatim }
    summary.show(session, session:hub():run(args.name, settings), "run")
  end,
}
