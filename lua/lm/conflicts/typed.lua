--- Reads the values that were typed into a worklist, in whatever way a spreadsheet has spelled them.
local errors = require "lm.errors"
local sheet = require "lm.conflicts.sheet"
local values = require "lm.core.value"

local HOOKS = { bigint = "parse_number", numeric = "parse_number", date = "parse_date", timestamp = "parse_date" }
HOOKS.boolean = "parse_boolean"
local OPTIONS = { parse_number = "--decimal-separator", parse_date = "--date-format" }

--- A line that has a value, and its cell.
---@class lm.TypedLine: lm.SheetLine
---@field cell lm.Cell
---@field value? any What it was read as...
---@field mistake? string ...or why it was not.

--- Whether a number is shown as `text`, to as many places as that has. Nil if either is no number.
---@param text string
---@param real string
---@return boolean?
local function shows_number(text, real)
  local number, shows = tonumber(real), nil
  for _, reading in ipairs { (text:gsub("[, ]", "")), (text:gsub("[. ]", ""):gsub(",", ".")) } do
    local shown, places, exponent = tonumber(reading), reading:match "^[-+]?%d*%.?(%d*)[eE]?([-+]?%d*)$"
    if number and shown and places then
      local unit = 10.0 ^ ((tonumber(exponent) or 0) - #places)
      shows = shows or math.abs(shown + 0.0 - number) <= math.max(unit * 0.5001, math.abs(number) * 1e-14)
    end
  end
  return shows
end

---@param text string
---@return string
local function shape_of(text)
  return (text:gsub("%d", "0"):gsub("%a", "a"))
end

--- The words that a number or a time may have.
local MARKS = { am = true, pm = true, e = true, t = true, z = true }
local MONTHS = " january february march april may june july august september october november december"

--- Whether a spreadsheet may take text for a number, a date or a time. Between a day and a year, any word is a month.
---@param text string
---@return boolean
local function may_be_respelled(text)
  for word in text:lower():gsub("^(%d%d?[-./ ]+)[^-./ %d]+([-./ ]+%d%d+)$", "%1%2"):gmatch "%a+" do
    if not (MARKS[word] or #word >= 3 and MONTHS:find(" " .. word, 1, true)) then
      return false
    end
  end
  return text:find "%d" ~= nil
end

--- Whether a source's cell differs from its value as a person's correction does, and a spreadsheet's does not.
---@param text string
---@param real string
---@param type lm.Type
---@return boolean
local function is_edited(text, real, type)
  if text == real or type == "boolean" or real:lower() == "true" or real:lower() == "false" then
    return false
  elseif type == "text" and not may_be_respelled(real) then
    return text:gsub("%s", "") ~= real:gsub("%s", "")
  end
  local shows = shows_number(text, real)
  if shows == false and not text:find "^%d%d?%.%d%d?%." then -- Such is a date, which 1.5 may have become.
    return text ~= real:gsub("%.", "")
  end
  return not shows and shape_of(text) == shape_of(real) and text:lower() ~= real:lower()
end

--- A value that is a copy of a source's cell on its line means that source's value, however the
--- spreadsheet has changed both.
---@param line lm.TypedLine
---@return boolean settled
local function read_as_copy(line)
  local text, asked = line.cells.value, {}
  for _, opinion in ipairs(line.cell.opinions) do
    local given = not asked[opinion.src] and line.cells[opinion.src] == text and line.cell:values(opinion.src) or {}
    if given[2] or given[1] and line.value and line.value ~= given[1] then
      line.mistake = ("%s stands for several values (%s); name a source, or give one"):format(
        errors.show(text),
        line.cell:seen()
      )
    elseif given[1] and is_edited(text, given[1], line.cell.column.type) then
      local message = "%s says %s, and its cell here was changed; restore that, and write your own under value alone"
      line.mistake = message:format(opinion.src, errors.show(given[1]))
    end
    asked[opinion.src], line.value = true, given[1] or line.value
  end
  return line.value ~= nil
end

--- lm's own spelling needs no parsing, unless its point could be a mark of thousands.
---@param line lm.TypedLine
---@param hook string?
---@param options lm.ImportOptions
---@return boolean settled
local function read_as_printed(line, hook, options)
  local text = line.cells.value
  if hook == "parse_number" and text:find "%d[eE]%+%d+$" then
    line.mistake = ("%s was rounded by the spreadsheet; type it again as text"):format(errors.show(text))
  elseif text:find "^#[%u/%d]+[?!]$" or text == "#N/A" then
    line.mistake = ("%s is the spreadsheet's error; type the value again as text"):format(errors.show(text))
  elseif not hook then
    line.value = text
  elseif not (hook == "parse_number" and (options.decimal_separator or text:find "^%-?[1-9]%d?%d?%.%d%d%d$")) then
    line.value = values.convert(text, line.cell.column.type, line.cell.entity.stored.zone)
  end
  return line.value ~= nil or line.mistake ~= nil
end

--- Parses values as one column. The sources' cells beside them show how the spreadsheet spells.
---@param hook string
---@param lines lm.TypedLine[]
---@param options lm.ImportOptions
local function parse(hook, lines, options)
  local texts = {}
  for i, line in ipairs(lines) do
    texts[i] = line.cells.value
  end
  for _, line in ipairs(lines) do
    for _, opinion in ipairs(line.cell.opinions) do
      local shown = line.cells[opinion.src]
      texts[#texts + 1] = (hook == "parse_number" or shown ~= opinion.value) and shown or nil
    end
  end
  local parsed = sheet.parse(hook, {
    decimal_separator = hook == "parse_number" and options.decimal_separator or nil,
    formats = hook == "parse_date" and options.date_format or nil,
    zone = hook == "parse_date" and lines[1].cell.entity.stored.zone or nil,
  }, texts)
  for i, line in ipairs(lines) do
    line.value = parsed and parsed[i]
    if line.value == nil then
      local problem = parsed and "is not a " .. line.cell.column.type or "can be read in two ways"
      local advice = OPTIONS[hook] and "correct it, or give " .. OPTIONS[hook] or "write true or false"
      line.mistake = ("%s %s; %s"):format(errors.show(line.cells.value), problem, advice)
    end
  end
end

local typed = {}

--- Sets a line's `value` or `mistake`, unless only the other lines can tell how it is spelled.
---@param line lm.TypedLine
---@param options lm.ImportOptions
---@return boolean settled
function typed.alone(line, options)
  return not line.cells.value or read_as_copy(line) or read_as_printed(line, HOOKS[line.cell.column.type], options)
end

--- The same for the lines of one entity that were not settled alone.
---@param lines lm.TypedLine[]
---@param options lm.ImportOptions
function typed.together(lines, options)
  local by_hook = {}
  for _, line in ipairs(lines) do
    local hook = HOOKS[line.cell.column.type]
    by_hook[hook] = by_hook[hook] or {}
    table.insert(by_hook[hook], line)
  end
  for hook, unread in pairs(by_hook) do
    parse(hook, unread, options)
  end
end

return typed
