local names = require "lm.names"
local options = require "lm.cli.options"

---@type lm.Command
return {
  summary = "Writes a table's rows to a file, to S3 or to a database, whole or not at all.",
  example = "lm export Order --to late.xlsx --filter 'due<2026-07-01'",
  arguments = { { "name", "A declaration, or its table." } },
  options = options.with_query(
    {
      "--to",
      "A file, or an s3:// or postgresql:// address. Its extension names the format, unless -o does.",
      value = "PATH",
      count = 1,
    },
    { "--force", "Replace the file, the object or the table's rows if there are any." },
    { "--into", "The table in a database. Default: NAME.", value = "TABLE" },
    { "--mode", "What to do in a table that exists: insert, upsert or replace.", value = "MODE" },
    { "--key", "What upsert knows a row by. Default: the table's primary key.", value = "A,B", count = "*" },
    { "--password-env", "The variable that holds PostgreSQL's password.", value = "NAME" }
  ),
  run = function(args, session)
    local request = options.query(args)
    request.to, request.format, request.force, request.verbatim = args.to, args.output, args.force, args.verbatim
    request.into, request.mode, request.key = args.into, args.mode, options.names(args.key)
    request.password_env = args.password_env
    local written = session:hub():export(args.name, request)
    session:print(("Wrote %s to %s.\n"):format(names.count(written.rows, "row"), written.to))
    session:note_guarded(written.guarded)
  end,
}
