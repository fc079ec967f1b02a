local options = require "lm.cli.options"

---@type lm.Command
return {
  summary = "Finds the rows that hold some words, in any column of any table.",
  example = "lm search 'forges rhone' --table Part",
  arguments = { { "text", "The words. Case and accents do not count.", count = "+" } },
  options = {
    { "--table", "Only this table.", value = "NAME" },
    { "--scope", "Only the tables in this scope.", value = "SCOPE" },
    { "--limit", "Give at most N rows.", value = "N", convert = options.whole_number("--limit", 0) },
    { "--offset", "Skip N rows first.", value = "N", convert = options.whole_number("--offset", 0) },
  },
  run = function(args, session)
    local most = session:most_rows()
    local asked =
      { table = args.table, scope = args.scope, limit = most and most + 1 or args.limit, offset = args.offset }
    session:show(session:hub():search_flow(table.concat(args.text, " "), asked))
  end,
}
