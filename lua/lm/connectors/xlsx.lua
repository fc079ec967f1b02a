--- One sheet of a workbook, with the types that its cells show.
local field = require "lm.manifest.field"
local files = require "lm.read.files"
local header = require "lm.read.header"

return files.source {
  summary = "Reads a sheet of an .xlsx workbook, with its numbers, dates and booleans.",
  example = 'lm.xlsx { path = "budget.xlsx", sheet = "2026" }',
  shorthand = "path",
  fields = {
    files.path,
    {
      "sheet",
      field.either(field.name, field.integer(1)),
      "Its name, or its place among the tabs. Default: the only one in use.",
    },
    table.unpack(header.fields),
  },
  check = header.check,
  extensions = { "xlsx", "xlsm" },
  read = function(...)
    return require "lm.read.sheet"(...)
  end,
}
