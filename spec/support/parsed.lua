--- Runs a parse hook over one column, "v" of "t.csv", whose cells start at line 2.
local landed = require "spec.support.landed"
local lines = require "spec.support.lines"
local lm = require "lm"

--- `parsed("parse_date", { pivot = 50 }, { "1/2/49" })` gives each cell printed, or the reason why
--- it is bad; then the column's type. Bad cells are emptied unless the options say otherwise.
return function(kind, options, cells)
  local fields, rows = { column = "v", on_error = "empty" }, {}
  for name, value in pairs(options) do
    fields[name] = value
  end
  for i, cell in ipairs(cells) do
    rows[i] = { cell }
  end
  local result = landed({ hooks = { lm.hooks[kind](fields) } }, lines({ "v" }, rows))
  local values = {}
  for i, row in ipairs(result.rows) do
    values[i] = row[1]
  end
  for _, reject in ipairs(result.rejects) do
    values[reject.line - 1] = reject.reason
  end
  return values, result.columns[1]:match ":(.*)"
end
