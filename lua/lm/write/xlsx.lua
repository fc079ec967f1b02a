--- A workbook: one sheet of typed cells, the disputed ones marked.
local names = require "lm.names"

---@type lm.Format
return {
  extensions = { "xlsx" },
  is_binary = true,
  most_rows = 1048575,
  marks_conflicts = true,
  write = function(flow, output, options)
    local book <close> = require("lm.core.workbook").open(options.title or flow.name, names.of(flow.columns))
    for _, column in ipairs(flow.columns) do
      flow.hidden.conflicts = column.type == "conflicts" and column.slot or flow.hidden.conflicts
    end
    flow:narrow { "conflicts" }
    local rows = 0
    for batch in flow:batches() do
      book:add(batch, flow.hidden.conflicts)
      rows = rows + batch:size()
    end
    book:finish()
    local sent, bytes = 0, book:read(0)
    while bytes and output:write(bytes) do
      sent = sent + #bytes
      bytes = book:read(sent)
    end
    return { rows = rows, guarded = 0 }
  end,
}
