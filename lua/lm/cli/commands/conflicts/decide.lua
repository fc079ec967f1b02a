local errors = require "lm.errors"

---@type lm.Command
return {
  summary = "Settles one cell, until a source's value for it changes.",
  example = "lm conflicts decide Order SO-1001 amount --source t_erp --reason 'late fee'",
  arguments = {
    { "name", "An entity." },
    { "key", "The row's key, with commas between its parts." },
    { "column", "The column." },
  },
  options = {
    { "--source", "Take this source's value.", value = "TABLE" },
    { "--value", "Take this value, spelled as lm prints it. An empty one is null.", value = "VALUE" },
    { "--reason", "Why.", value = "TEXT", count = 1 },
    { "--by", "Who decided. Default: your login name.", value = "NAME" },
  },
  run = function(args, session)
    if (args.source == nil) == (args.value == nil) then
      session:misused "give either --source or --value"
    end
    local options = { source = args.source, value = args.value, reason = args.reason, by = args.by }
    local decision = session:hub():decide(args.name, args.key, args.column, options)
    local value = decision.value and errors.show(decision.value) or "null"
    session:print(
      ("Decided %s of %s: %s.\n"):format(
        require("lm.core.write").display(decision.column),
        errors.show(decision.key),
        value
      )
    )
  end,
}
