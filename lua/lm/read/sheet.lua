--- Reads a worksheet as a flow: finds its header, and names its columns.
local Loose = require "lm.read.loose"
local core = require "lm.core.loose"
local errors = require "lm.errors"
local header = require "lm.read.header"
local settings = require "lm.settings"

local SAMPLE_ROWS, LINE = 100, 1

--- The first rows from `first_line` on, as wide as each other, from the first column that is used.
---@param worksheet lm.Worksheet
---@param first_line integer
---@return lm.SampleRow[] rows
---@return integer margin How many empty columns stand to their left.
local function sample(worksheet, first_line)
  local sheet <close> = worksheet.open(first_line, {})
  local batch <close> = sheet:read(SAMPLE_ROWS, settings.chunk_bytes)
  if not batch then
    return {}, 0
  end
  local cells, first, last, rows = {}, core.max_columns, 1, {}
  for _, column in ipairs((core.found(batch))) do
    local number = math.tointeger(column.name) --[[@as integer]]
    cells[number], first, last = batch:printed(column.slot), math.min(first, number), math.max(last, number)
  end
  for i, line in ipairs(batch:values(LINE)) do
    rows[i] = { line = line, next_line = line + 1 }
    for number = first, last do
      rows[i][number - first + 1] = cells[number] and cells[number][i] or ""
    end
    rows[i].raw = table.concat(rows[i], ",")
  end
  return rows, first - 1
end

--- Puts the gathered columns, which go by their numbers, in the sheet's order, along with those
--- that have only a name. Returns the number of the last.
---@param loose lm.Loose
---@param names string[] From the column after the margin on.
---@param margin integer
---@return integer
local function order_columns(loose, names, margin)
  for i, name in ipairs(names) do
    if name:find "%S" then
      loose:column(tostring(margin + i))
    end
  end
  table.sort(loose.columns, function(a, b)
    return tonumber(a.name) < tonumber(b.name)
  end)
  return math.tointeger((loose.columns[#loose.columns] or { name = 0 }).name) --[[@as integer]]
end

--- The names that a header gives, by column number.
---@param loose lm.Loose
---@param top lm.SampleRow
---@param margin integer
---@return string[]
local function names_in(loose, top, margin)
  local width = order_columns(loose, top, margin)
  local whole = { line = top.line, next_line = top.next_line, raw = top.raw }
  for number = 1, width do
    whole[number] = require("lm.core.value").printed(top[number - margin]) or ""
  end
  return header.names(whole, width, ("%s:%d"):format(loose.name, top.line))
end

--- Gathers a sheet's rows. Gives how many there were, and the line of the last.
---@param loose lm.Loose
---@param sheet lm.Sheet
---@return integer count
---@return integer? last_line
local function gather(loose, sheet)
  local count, last_line = 0, nil
  loose:drain(function()
    local batch = sheet:read(settings.chunk_rows, settings.chunk_bytes)
    if batch then
      count, last_line = count + batch:size(), batch:get(LINE, (batch:size()))
    end
    return batch
  end)
  return count, last_line
end

---@param input lm.Input
---@param name string
---@param source lm.Declaration
---@param context lm.LandContext
---@return lm.Flow
return function(input, name, source, context)
  local book <close> = require("lm.core.xlsx").open(input, name)
  local worksheet = require "lm.read.workbook"(book, name, source.sheet)
  local rows, margin = sample(worksheet, (source.skip or 0) + 1)
  if #rows == 0 then
    local rest = source.skip and (" after row %d"):format(source.skip) or ""
    errors.raise(400, "%s: the sheet %s is empty%s; name another in sheet", name, errors.show(worksheet.name), rest)
  elseif not source.sheet and worksheet.others > 0 then
    context.notify(("%s has several sheets; read %s, as sheet names none"):format(name, errors.show(worksheet.name)))
  end
  local top = source.header and rows[source.skip and 1 or header.locate(rows, name)]
  local sheet <close> = worksheet.open(top and top.next_line or rows[1].line, header.nulls(source))
  local loose <close> = Loose.new(name)
  local count, last_line = gather(loose, sheet)
  context.skipped = context.skipped + (last_line or rows[#rows].line) - count - (top and 1 or 0)
  local names = top and names_in(loose, top, margin) or source.columns
  local width = top and #names or order_columns(loose, names, 0)
  if width > #names then
    errors.raise(400, "%s has values in %d columns from A on, but columns names %d", name, width, #names)
  end
  for _, column in ipairs(loose.columns) do
    column.name = names[tonumber(column.name)]
  end
  return loose:flow(context.connector.zone)
end
