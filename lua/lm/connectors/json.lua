--- A JSON array of objects.
local field = require "lm.manifest.field"
local files = require "lm.read.files"

return files.source {
  summary = "Reads a JSON array of objects.",
  example = 'lm.json { path = "orders.json", member = "items" }',
  shorthand = "path",
  fields = {
    files.path,
    { "member", field.list(field.name), "The member that holds the array, or a list of names that leads to it." },
    files.encoding,
  },
  extensions = { "json" },
  read = function(input, name, source, context)
    return require "lm.read.json"(input, name, context, source.member or {})
  end,
}
