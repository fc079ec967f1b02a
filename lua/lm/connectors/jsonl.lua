--- JSON Lines: one object a line.
local files = require "lm.read.files"

return files.source {
  summary = "Reads JSON Lines: one object a line.",
  example = 'lm.jsonl "events.jsonl"',
  shorthand = "path",
  fields = { files.path, files.encoding },
  extensions = { "jsonl", "ndjson" },
  read = function(input, name, _, context)
    return require "lm.read.json"(input, name, context)
  end,
}
