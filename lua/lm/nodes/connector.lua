--- A connector lands one source in one table.
local field = require "lm.manifest.field"

return {
  summary = "Lands a file or a table, and types it with hooks.",
  example = 'lm.connector { name = "erp", from = lm.csv "erp.csv" }',
  fields = {
    { "name", field.name, "Connector `due-partner` fills table `t_due_partner`.", required = true },
    { "from", field.declared("source", 'a source such as lm.csv "file.csv"'), "What it reads.", required = true },
    { "hooks", field.list(field.declared("hook", "a hook from lm.hooks"), 0), "Run in order on every row." },
    { "zone", field.zone, "Where times without an offset were written. Default: UTC." },
    { "on_error", field.on_error, "What a bad cell or row does.", default = "stop" },
  },
}
