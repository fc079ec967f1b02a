local options = require "lm.cli.options"

---@type lm.Command
return {
  summary = "Runs one SELECT over the tables, with exact decimals and times.",
  example = "lm sql 'select status, sum(amount) from v_order group by status'",
  arguments = { { "query", "The SELECT, or - to read it from the standard input." } },
  options = {
    { "--scope", "Only the tables in this scope.", value = "SCOPE" },
    { "--timeout", "Stop after N seconds.", value = "N", convert = options.whole_number("--timeout", 1, 86400) },
  },
  run = function(args, session)
    local text = args.query == "-" and io.stdin:read "a" or args.query
    local most = session:most_rows()
    session:show(
      session:hub():sql_flow(text, { scope = args.scope, timeout = args.timeout, limit = most and most + 1 })
    )
  end,
}
