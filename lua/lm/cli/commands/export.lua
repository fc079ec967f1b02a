local names = require "lm.names"
local options = require "lm.cli.options"
local paths = require "lm.paths"

---@type lm.Command
return {
  summary = "Writes a table's rows to a file, whole or not at all.",
  example = "lm export Order --to late.csv --filter 'due<2026-07-01'",
  arguments = { { "name", "A declaration, or its table." } },
  options = options.with_query(
    { "--to", "The file. Its extension names the format, unless -o does.", value = "PATH", count = 1 },
    { "--force", "Replace the file if it exists." }
  ),
  run = function(args, session)
    local request = options.query(args)
    request.to, request.format, request.force, request.verbatim = args.to, args.output, args.force, args.verbatim
    local written = session:hub():export(args.name, request)
    session:print(("Wrote %s to %s.\n"):format(names.count(written.rows, "row"), paths.show(args.to)))
    session:note_guarded(written.guarded)
  end,
}
