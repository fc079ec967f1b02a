local write = require "lm.core.write"

--- Where the types start, unless a name is too long for that.
local NAME_WIDTH = 24

---@param described { table: string, columns: { name: string, type: string }[] }
---@return string
local function block(described)
  local lines = { "connector." .. write.display(described.table) .. "\n" }
  for i, column in ipairs(described.columns) do
    local name, width = write.display(column.name)
    lines[i + 1] = ("  %s%s %s\n"):format(name, (" "):rep(NAME_WIDTH - width), column.type)
  end
  return table.concat(lines)
end

---@type lm.Command
return {
  summary = "Prints the columns of every table, with their types.",
  example = "lm source schema --scope desk",
  options = { { "--scope", "Only the tables in this scope.", value = "SCOPE" } },
  run = function(args, session)
    local blocks, rows = {}, {}
    for i, described in ipairs(session:hub():schema { scope = args.scope }) do
      blocks[i] = block(described)
      for _, column in ipairs(described.columns) do
        rows[#rows + 1] = { table = described.table, column = column.name, type = column.type }
      end
    end
    if session:data_format() then
      session:show_texts({ "table", "column", "type" }, rows)
    else
      session:print(table.concat(blocks, "\n"))
    end
  end,
}
