local names = require "lm.names"

---@type lm.Command
return {
  summary = "Verifies every chunk, index and declaration in the store.",
  example = "lm check --store backup.db",
  run = function(_, session)
    local hub = session:hub()
    local checked = hub:check()
    local tables, rows = names.count(checked.tables, "table"), names.count(checked.rows, "row")
    session:print(("%s is sound: %s, %s.\n"):format(hub.store.name, tables, rows))
  end,
}
