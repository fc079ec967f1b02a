local names = require "lm.names"
local paths = require "lm.paths"

---@type lm.Command
return {
  summary = "Copies the store, also while it is being written, and verifies the copy.",
  example = "lm backup monday.db",
  arguments = { { "file", "Where to put the copy." } },
  options = { { "--force", "Replace the file if it exists." } },
  run = function(args, session)
    local checked = session:hub():backup(args.file, { force = args.force })
    local tables, rows = names.count(checked.tables, "table"), names.count(checked.rows, "row")
    session:print(("Copied %s and %s to %s.\n"):format(tables, rows, paths.show(args.file)))
  end,
}
