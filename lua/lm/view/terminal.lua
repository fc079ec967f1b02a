--- A table's rows fitted to a width, and then their disagreements.
local align = require("lm.write.table").align
local names = require "lm.names"
local query = require "lm.query"
local window = require "lm.view.window"
local write = require "lm.core.write"

---@class lm.ViewOptions: lm.Query
---@field width? integer Of the terminal. Default: no limit.

local ROWS, VALUES = 50, 10
local GAP, NARROWEST, MARK = 2, 12, " *"
local CUTTABLE = { text = true, conflicts = true }

---@param text string
---@return integer
local function width_of(text)
  return (select(2, write.display(text)))
end

--- `text` within `most` columns, with an ellipsis for what is cut.
---@param text string
---@param most integer
---@return string
local function cut(text, most)
  local shown, width = write.display(text)
  if width <= most then
    return shown
  end
  local kept, used = {}, 1
  for character in shown:gmatch(utf8.charpattern) do
    used = used + width_of(character)
    if used > most then
      break
    end
    kept[#kept + 1] = character
  end
  return table.concat(kept) .. "…"
end

--- A width for each column that fits. The widest text gives way first; a value that is not text is
--- never cut, since it would read as another.
---@param natural integer[]
---@param columns { type: lm.Type }[]
---@param room integer
---@return integer[]
local function widths_within(natural, columns, room)
  local function capped(count, cap)
    local widths, sum = {}, -GAP
    for i = 1, count do
      local type = columns[i].type
      widths[i] = (CUTTABLE[type] or type:find "%]$") and math.min(natural[i], cap) or natural[i]
      sum = sum + widths[i] + GAP
    end
    return widths, sum <= room
  end
  local count, cap = math.min(#columns, room // GAP), room
  while count > 1 and not select(2, capped(count, NARROWEST)) do
    count = count - 1
  end
  while cap > NARROWEST and not select(2, capped(count, cap)) do
    cap = cap - 1
  end
  return (capped(count, cap))
end

--- Lines of cells under their headings. `line.marked` has the columns that get a mark.
---@param lines table[]
---@param columns { name: string, type: lm.Type }[]
---@param room? integer
---@return string text
---@return integer count How many columns fit.
local function grid_text(lines, columns, room)
  local grid, natural = table.move(lines, 1, #lines, 2, { {} }), {}
  local function mark(line, i)
    return line.marked and line.marked[columns[i].name] and MARK or ""
  end
  for i, column in ipairs(columns) do
    grid[1][i], natural[i] = write.display(column.name, true), 0
    for _, line in ipairs(grid) do
      natural[i] = math.max(natural[i], width_of((line[i] or "") .. mark(line, i)))
    end
  end
  local widths = room and widths_within(natural, columns, room) or natural
  for i, width in ipairs(widths) do
    for _, line in ipairs(grid) do
      line[i] = (cut(line[i] or "", width - #mark(line, i)) .. mark(line, i)):gsub("^ %*$", "*")
    end
  end
  return align(grid, #widths), #widths
end

--- Some rows as printed cells, each with its disagreements as `marked`.
---@param viewing lm.Viewing
---@param asked lm.Query
---@param columns string[]
---@return table[] lines
---@return integer total
local function lines_of(viewing, asked, columns)
  local conflicts, lines = window.conflicts(viewing.stored), {}
  local read = table.move(columns, 1, #columns, 1, {})
  read[#read + 1] = conflicts and conflicts.name
  local flow <close> = query.run(viewing.session, viewing.stored, setmetatable({ columns = read }, { __index = asked }))
  for batch in flow:batches() do
    local done = #lines
    for row = 1, batch:size() do
      lines[done + row] = { marked = conflicts and batch:get(flow:column(conflicts.name).slot, row) }
    end
    for i, name in ipairs(columns) do
      for row, text in pairs(batch:printed(flow:column(name).slot)) do
        lines[done + row][i] = text
      end
    end
  end
  return lines, select(2, window.find(viewing, { filter = asked.filter, limit = 0 }))
end

--- One line for each value that a row's sources give in a column that they dispute.
---@param row table
---@param key string
---@param columns lm.StoredColumn[]
---@param lines table[]
local function add_disputes(row, key, columns, lines)
  for _, column in ipairs(columns) do
    local values = row.marked[column.name] or {}
    for i = 1, math.min(#values, VALUES) do
      lines[#lines + 1] = { i == 1 and key or "", i == 1 and column.name or "", values[i].src, values[i].value }
    end
    if #values > VALUES then
      lines[#lines + 1] = { "", "", ("and %d more"):format(#values - VALUES) }
    end
  end
end

---@param viewing lm.Viewing
---@param asked lm.ViewOptions
---@param columns lm.StoredColumn[]
---@return string
local function disagreements(viewing, asked, columns)
  local key, lines, headings = window.key(viewing.stored), {}, {}
  key[1] = key[1] or viewing.stored.columns[1].name
  local disputed = { filter = window.narrowed(asked.filter, true), sort = asked.sort, limit = asked.limit }
  local rows, total = lines_of(viewing, disputed, key)
  for _, row in ipairs(rows) do
    local parts = {}
    for i in ipairs(key) do
      parts[i] = row[i] or ""
    end
    add_disputes(row, table.concat(parts, ","), columns, lines)
  end
  for i, name in ipairs { table.concat(key, ","), "column", "source", "value" } do
    headings[i] = { name = name, type = "text" }
  end
  local listed = lines[1] and grid_text(lines, headings) or ""
  if #rows < total then
    local more = names.count(total - #rows, "more disputed row")
    return ("%s%s; lm conflicts list gives them all.\n"):format(listed, more)
  end
  return lines[1] and listed or total > 0 and "None in these columns.\n" or "None.\n"
end

---@param viewing lm.Viewing
---@param options lm.ViewOptions
---@return string text With its final line end.
return function(viewing, options)
  local asked = setmetatable({ limit = options.limit or ROWS }, { __index = options })
  local columns = window.columns(viewing.stored, asked.columns)
  local lines, total = lines_of(viewing, asked, names.of(columns))
  local text, count = grid_text(lines, columns, asked.width)
  if #lines < total then
    text = ("%s%d of %s; --limit and --offset show others.\n"):format(text, #lines, names.count(total, "row"))
  end
  if count < #columns then
    local left_out = table.concat(names.of(columns), ", ", count + 1)
    text = ("%s%s\n"):format(text, cut("No room for (see --columns): " .. left_out, asked.width))
  end
  if window.conflicts(viewing.stored) then
    text = ("%s\nAmbiguities and disagreements\n%s"):format(text, disagreements(viewing, asked, columns))
  end
  return text
end
