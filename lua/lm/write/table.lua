--- A table for people: upper-case headers over aligned columns.
local Flow = require "lm.flow"
local Spool = require "lm.spill.spool"
local batches = require "lm.core.batch"
local collect = require("lm.core.change").collect
local drain = require "lm.write.drain"
local names = require "lm.names"
local write = require "lm.core.write"

---@class lm.TableFormat: lm.Format
local format = { extensions = {} }

--- How many rows are shown to someone who did not say.
format.ROWS = 100

---@param grid table<integer, string>[]
---@param count integer
---@return lm.Batch
---@return integer[] slots
---@return integer[] widths
local function measured(grid, count)
  local batch, slots, widths = batches.new(#grid), {}, {}
  for column = 1, count do
    local cells = {}
    for row, line in ipairs(grid) do
      cells[row] = line[column]
    end
    batch:add(cells, "bytes")
    slots[column] = column
  end
  write.widen(widths, batch, slots)
  return batch, slots, widths
end

--- Lines up a grid.
---@param grid table<integer, string>[] Lines of cells, with holes for empty ones.
---@param count integer How many columns.
---@return string text Each line with its end.
function format.align(grid, count)
  local batch <close>, slots, widths = measured(grid, count)
  return batch:run(write.table(slots, widths)):bytes()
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
  local header <close>, header_slots, widths = measured(headers(flow.columns), #flow.columns)
  flow:narrow()
  local slots, spool, rows, more = Flow.slots(flow.columns), flow:own(Spool.new(format.ROWS)), 0, false
  for batch in (flow:batches()) do
    more = rows + batch:size() > (options.most or math.maxinteger)
    batch:slice(1, more and options.most - rows or batch:size())
    rows = rows + batch:size()
    write.widen(widths, batch, slots)
    if batch:size() > 0 then
      spool:put(collect { batch }) -- A few rows may be all that is left of a large batch.
    end
    if more then
      break
    end
  end
  flow:continue(function()
    return spool:take()
  end)
  output:write(header:run(write.table(header_slots, widths)))
  drain.rows(flow, write.table(slots, widths), output)
  return { rows = rows, guarded = 0, more = more }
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
