--- How an entity's `columns` are declared.
local field = require "lm.manifest.field"
local names = require "lm.names"
local values = require "lm.core.value"

local rule_fields = {}

local TOLERANCE = field.shape(
  'a number that is not negative, such as "0.01" (in quotes, to be exact) or 2',
  function(value)
    local printed = type(value) ~= "table" and values.printed(value)
    return printed and printed:find "^%d" and values.convert(printed, "numeric") and true or false
  end,
  function(value)
    return tostring(values.convert(values.printed(value), "numeric"))
  end
)

local PICK = field.either(
  field.choice { "majority", "longest", "min", "max" },
  field.record { { "newest", field.column, "The column that dates each source's row.", required = true } },
  field.func
)

rule_fields.shape = field.pairs(field.record {
  { "label", field.name, "What people call the column." },
  { "description", field.text, "What it holds." },
  { "prefer", field.table, "The source that wins wherever it has a value." },
  { "conflicts", field.boolean, "With `false`, the column is never a conflict." },
  {
    "tolerance",
    TOLERANCE,
    "Values agree if the largest minus the smallest is at most this; days for dates and times.",
  },
  { "ignore", field.list(field.choice { "case", "accents", "spaces" }), "Differences in text that are no conflict." },
  { "same", field.func, "`function(a, b)`: whether two different values agree." },
  { "pick", PICK, "Which value wins. A `function(values, sources)` returns one of the values." },
  { "follow", field.column, "Takes the value from the row that won that column." },
})

local RIVALS = { { "follow", "pick" }, { "follow", "prefer" }, { "same", "tolerance" } }

---@param columns table<string, table>?
---@param report lm.Report
function rule_fields.check(columns, report)
  for _, name in ipairs(names.sorted(columns or {})) do
    for _, pair in ipairs(RIVALS) do
      if columns and columns[name][pair[1]] and columns[name][pair[2]] then
        report(("columns.%s.%s"):format(name, pair[1]), ("cannot go with `%s`; keep one"):format(pair[2]))
      end
    end
  end
end

return rule_fields
