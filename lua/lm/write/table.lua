--- A table for people: upper-case headers over aligned columns.
local names = require "lm.names"
local write = require "lm.core.write"

---@class lm.TableFormat: lm.Format
local format = { extensions = {} }

--- How many rows are shown to someone who did not say.
format.ROWS = 100

--- A wider cell is shown whole, but pushes aside only its own line.
local WIDEST = 200

--- Lines up a grid, two spaces apart.
---@param grid table<integer, string>[] Lines of cells, with holes for empty ones.
---@param count integer How many columns.
---@return string text Each line with its end.
function format.align(grid, count)
  local lines, indents = {}, {}
  for i = 1, #grid do
    lines[i], indents[i] = {}, 0
  end
  for column = 1, count do
    local widths, widest = {}, 0
    for i, cells in ipairs(grid) do
      local shown, width = write.display(cells[column] or "")
      if shown ~= "" then
        table.insert(lines[i], (" "):rep(indents[i]) .. shown)
        indents[i] = 0
      end
      widths[i], widest = width, math.max(widest, width <= WIDEST and width or 0)
    end
    for i, width in ipairs(widths) do
      indents[i] = indents[i] + math.max(widest - width, 0) + 2
    end
  end
  for i, line in ipairs(lines) do
    lines[i] = table.concat(line) .. "\n"
  end
  return table.concat(lines)
end

---@param columns { name: string }[]
---@return table<integer, string>[] grid
local function headers(columns)
  local line = {}
  for i, column in ipairs(columns) do
    line[i] = write.display(column.name, true)
  end
  return { line }
end

function format.write(flow, output, options)
  local grid, more = headers(flow.columns), false
  for batch in flow:batches() do
    local done, size = #grid, batch:size()
    local count = options.most and math.min(size, options.most - (done - 1)) or size
    batch:slice(1, count)
    for row = 1, count do
      grid[done + row] = {}
    end
    for i, column in ipairs(flow.columns) do
      for row, text in pairs(batch:printed(column.slot)) do
        grid[done + row][i] = text
      end
    end
    more = count < size
    if more then
      break
    end
  end
  output:write(format.align(grid, #flow.columns))
  return { rows = #grid - 1, guarded = 0, more = more }
end

--- A row's `_conflicts` in Lua, spelled as the commands do.
---@param conflicts table<string, { src: string, value: string? }[]>
---@param columns { name: string }[] They give the order.
---@return string
local function spell_conflicts(conflicts, columns)
  local disputed, parts = names.sorted(conflicts), {}
  local function position(name)
    return select(2, names.find(columns, name)) or math.huge
  end
  table.sort(disputed, function(a, b)
    return position(a) < position(b) or position(a) == position(b) and a < b
  end)
  for i, name in ipairs(disputed) do
    local entries = {}
    for j, entry in ipairs(conflicts[name]) do
      local value = entry.value and write.json_string(entry.value) or "null"
      entries[j] = ('{"src": %s, "value": %s}'):format(write.json_string(entry.src), value)
    end
    parts[i] = ("%s: [%s]"):format(write.json_string(name), table.concat(entries, ", "))
  end
  return ("{%s}"):format(table.concat(parts, ", "))
end

---@param value any
---@param column { type: lm.Type? }
---@param columns { name: string }[]
---@return string?
local function spell(value, column, columns)
  if column.type == "conflicts" then
    return spell_conflicts(value or {}, columns)
  end
  local text, reason = require("lm.core.value").printed(value)
  return reason and tostring(value) or text
end

--- Rows that Lua holds, as the prompt prints them.
---@param columns { name: string, type: lm.Type? }[]
---@param rows table[] Keyed by column name.
---@return string text Without a final line end.
function format.render_rows(columns, rows)
  local grid = headers(columns)
  for row = 1, math.min(#rows, format.ROWS) do
    grid[row + 1] = {}
    for i, column in ipairs(columns) do
      grid[row + 1][i] = spell(rows[row][column.name], column, columns)
    end
  end
  local text = format.align(grid, #columns)
  return #rows > format.ROWS and ("%s(the first %d of %d rows)"):format(text, format.ROWS, #rows) or text:sub(1, -2)
end

return format
