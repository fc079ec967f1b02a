local prompt = require "lm.cli.prompt"

---@type lm.Command
return {
  summary = "Opens a Lua prompt with `lm` and `hub` defined, or runs a script there.",
  example = "lm repl totals.lua",
  arguments = { { "script", "A Lua file to run in place of the prompt.", count = "?" } },
  run = function(args, session)
    prompt.install(session:hub())
    local repl = require "lm.cli.repl"
    return args.script and repl.script(args.script, session) or repl.loop(session)
  end,
}
