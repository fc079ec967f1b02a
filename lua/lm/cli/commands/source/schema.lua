local write = require "lm.core.write"

--- Where the types start, unless a name is too long for that.
local NAME_WIDTH = 24

---@param described lm.TableSchema
---@return string
local function block(described)
  local lines = { "connector." .. write.display(described.table) .. "\n" }
  for i, column in ipairs(described.columns) do
    local name, width = write.display(column.name)
    local about = column.label and column.description and column.label .. ": " .. column.description
      or column.label
      or column.description
    about = about and "  -- " .. write.display(about) or ""
    lines[i + 1] = ("  %s%s %s%s\n"):format(name, (" "):rep(NAME_WIDTH - width), column.type, about)
  end
  return table.concat(lines)
end

---@type lm.Command
return {
  summary = "Prints the columns of every table, with their types.",
  example = "lm source schema --scope desk",
  options = { { "--scope", "Only the tables in this scope.", value = "SCOPE" } },
  run = function(args, session)
    local blocks, rows, annotated = {}, {}, nil
    for i, described in ipairs(session:hub():schema { scope = args.scope }) do
      blocks[i] = block(described)
      for _, column in ipairs(described.columns) do
        local row = { table = described.table, column = column.name, type = column.type }
        rows[#rows + 1], row.label, row.description = row, column.label, column.description
        annotated = annotated or column.label or column.description
      end
    end
    if session:data_format() then
      session:show_texts({ "table", "column", "type", annotated and "label", annotated and "description" }, rows)
    else
      session:print(table.concat(blocks, "\n"))
    end
  end,
}
