--- Reads a worksheet as a flow: finds its header, and names its columns.
local Loose = require "lm.read.loose"
local core = require "lm.core.loose"
local errors = require "lm.errors"
local header = require "lm.read.header"
local settings = require "lm.settings"

local SAMPLE_ROWS, LINE = 100, 1

--- Until they are named, columns go by their numbers.
---@param column { name: string }
---@return integer
local function number_of(column)
  return math.tointeger(column.name) --[[@as integer]]
end

---@param columns { name: string }[]
local function sort(columns)
  table.sort(columns, function(a, b)
    return number_of(a) < number_of(b)
  end)
end

--- One row's cells, from the first of `columns` to the last.
---@param batch lm.Batch
---@param columns lm.LooseColumn[] In order.
---@param at integer
---@return lm.SampleRow
local function row_of(batch, columns, at)
  local line = batch:get(LINE, at)
  local row = { line = line, next_line = line + 1 }
  for _, column in ipairs(columns) do
    for i = #row + 1, number_of(column) - number_of(columns[1]) do
      row[i] = ""
    end
    row[#row + 1] = batch:get(column.slot, at) or ""
  end
  row.raw = table.concat(row, ",")
  return row
end

--- The first rows from `first_line` on.
---@param worksheet lm.Worksheet
---@param first_line integer
---@return lm.SampleRow[] rows
---@return integer margin How many empty columns stand to their left.
local function sample(worksheet, first_line)
  local sheet <close> = worksheet.open { first_line = first_line }
  local batch <close> = sheet:read(SAMPLE_ROWS, settings.chunk_bytes)
  if not batch then
    return {}, 0
  end
  local columns, rows = core.found(batch), {}
  sort(columns)
  for at = 1, batch:size() do
    rows[at] = row_of(batch, columns, at)
  end
  return rows, number_of(columns[1]) - 1
end

--- Gathers a sheet's rows.
---@param loose lm.Loose
---@param worksheet lm.Worksheet
---@param options lm.SheetOptions
---@return integer count
---@return lm.SampleRow? last
local function gather(loose, worksheet, options)
  local sheet <close> = worksheet.open(options)
  local count, last = 0, nil
  while true do
    local batch = sheet:read(settings.chunk_rows, settings.chunk_bytes)
    if not batch then
      return count, last
    end
    local rows, columns, faults = batch:size(), core.found(batch)
    sort(columns)
    count, last = count + rows, row_of(batch, columns, rows)
    loose:put(batch, columns, faults)
  end
end

--- Names the gathered columns and puts them in order. One with neither name nor value is left out.
---@param loose lm.Loose
---@param given string[] The header, or the source's `columns`.
---@param margin integer How many columns stand before the first of those.
---@param top? lm.SampleRow The header.
local function name_columns(loose, given, margin, top)
  for i, name in ipairs(given) do
    if name:find "%S" then
      loose:column(tostring(margin + i))
    end
  end
  sort(loose.columns)
  local width, names = number_of(loose.columns[#loose.columns] or { name = "0" }), given
  if top then
    local whole = { line = top.line, next_line = top.next_line, raw = top.raw }
    for number = 1, width do
      whole[number] = require("lm.core.value").printed(top[number - margin]) or ""
    end
    names = header.names(whole, width, ("%s:%d"):format(loose.name, top.line))
  elseif width > #names then
    errors.raise(400, "%s has values in %d columns from A on, but columns names %d", loose.name, width, #names)
  end
  for _, column in ipairs(loose.columns) do
    column.name = names[number_of(column)]
  end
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
  end
  local top = source.header and rows[source.skip and 1 or header.locate(rows, name)] or nil
  local options = { first_line = top and top.next_line or rows[1].line, nulls = header.nulls(source) }
  local loose <close> = Loose.new(name)
  local count, last = gather(loose, worksheet, options)
  -- A row of totals is known only when it has had its say in the types, so the sheet is read again.
  if last and source.totals ~= "keep" and require("lm.core.csv").is_totals(last.raw) then
    options.totals_line, options.skip_totals = last.line, source.totals == "skip"
    loose:clear()
    count = gather(loose, worksheet, options)
  end
  context.skipped = context.skipped + (last or rows[#rows]).line - count - (top and 1 or 0)
  name_columns(loose, top or source.columns, top and margin or 0, top)
  return loose:flow(require "lm.land.zones"(context.connector))
end
