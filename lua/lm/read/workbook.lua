--- Finds a workbook's sheets, and what its styles make of a number.
local errors = require "lm.errors"
local names = require "lm.names"

--- As in core/xlsx/shown.h.
local NUMBER, DATE, MOMENT, UTC, CLOCK, ELAPSED = "\0", "d", "m", "u", "c", "e"
local MASKS, DIGIT = 128, "\1"

local CURRENCIES = { ["$"] = true, ["€"] = true, ["£"] = true, ["¥"] = true, CHF = true, EUR = true, USD = true }

--- The formats that a file gives only by number: first, last, style. From 27 on most are Asian.
local BUILT_IN = {
  { 14, 17, DATE },
  { 18, 21, CLOCK },
  { 22, 22, MOMENT },
  { 27, 31, DATE },
  { 32, 35, CLOCK },
  { 36, 36, DATE },
  { 45, 45, CLOCK },
  { 46, 46, ELAPSED },
  { 47, 47, CLOCK },
  { 50, 58, DATE },
}

--- What a format for identifiers shows, such as 00000 or "SO-"000\-0000. Units, currencies and fractions
--- leave a number what it is.
---@param code string
---@return string?
local function mask_of(code)
  local rest, mask, places = code:sub(1, 255):gsub("^%[%$%-%x+%]", ""), "", 0
  while not (rest == "" or rest:find "^;") do
    local whole, literal = rest:match '^("([^"]*)")'
    if not whole then
      whole, literal = rest:match("^(\\(" .. utf8.charpattern .. "))")
    end
    if not whole then
      whole, literal = rest:match "^(([-/() ]))"
    end
    if not (whole or rest:find(places == 0 and "^0" or "^[0#]")) then
      return nil
    end
    rest, mask, places = rest:sub(#(whole or DIGIT) + 1), mask .. (literal or DIGIT), places + (whole and 0 or 1)
  end
  local before, digits = mask:match "^([^\1]*)(.*)$"
  local is_amount = digits:find "[^\1]$"
    or CURRENCIES[before:match "%$" or before:match "^%S*"]
    or rest:find "%("
    or code:find "#/"
  local fewest = places == #mask and 2 or digits:find " " and 5 or 4
  return not is_amount and places >= fewest and mask or nil
end

---@param code string Such as "dd/mm/yyyy hh:mm" or '#,##0.00 "days"'.
---@return string
local function style_of(code)
  local bare = code:sub(1, 255):lower():gsub('"[^"]*"', ""):gsub("[\\_*].", ""):match "^[^;]*"
  if bare:find "%[h+%]" or bare:find "%[m+%]" or bare:find "%[s+%]" then
    return ELAPSED
  end
  bare = bare:gsub("%[.-%]", ""):gsub("general", "")
  local clock = bare:find "[hs]"
  if bare:find "[#?]" or bare:gsub("s[.,]0+", ""):find "0" then
    return NUMBER
  elseif bare:find "[dy]" or bare:find "m" and not clock then
    return clock and (code:find 'UTC"' and UTC or MOMENT) or DATE
  end
  return clock and CLOCK or NUMBER
end

---@param book lm.Book
---@param part string
---@return string styles One byte each.
---@return string[] masks
local function read_styles(book, part)
  local formats, styles, masks = {}, {}, {}
  for _, range in ipairs(BUILT_IN) do
    for id = range[1], range[2] do
      formats[tostring(id)] = range[3]
    end
  end
  for _, format in ipairs(book:elements(part, "numFmts", "numFmt")) do
    local mask = MASKS + #masks < 256 and mask_of(format.formatCode or "")
    formats[format.numFmtId or ""] = mask and string.char(MASKS + #masks) or style_of(format.formatCode or "")
    masks[#masks + 1] = mask or nil
  end
  for i, style in ipairs(book:elements(part, "cellXfs", "xf")) do
    styles[i] = formats[style.numFmtId] or NUMBER
  end
  return table.concat(styles), masks
end

--- The parts that `part` refers to, by the last word of their type and by their id.
---@param book lm.Book
---@param part string "" for the archive itself.
---@return table<string, string> by_type
---@return table<string, string> sheets
local function related(book, part)
  local folder = part:match "^.*/" or ""
  local by_type, sheets = {}, {}
  local list = ("%s_rels/%s.rels"):format(folder, part:sub(#folder + 1))
  for _, link in ipairs(book:elements(list, "Relationships", "Relationship")) do
    local target, kind = link.Target or "", (link.Type or ""):match "^.*/(.*)" or ""
    by_type[kind] = target:match "^/(.*)" or folder .. target:gsub("^%./", "")
    sheets[link.Id or ""] = kind == "worksheet" and by_type[kind] or nil
  end
  return by_type, sheets
end

---@class lm.Worksheet
---@field name string
---@field hidden boolean
---@field open fun(options: lm.SheetOptions): lm.Sheet

---@param worksheet lm.Worksheet
---@return boolean
local function is_filled(worksheet)
  local sheet <close> = worksheet.open { first_line = 1 }
  local batch <close> = sheet:read(1, 1)
  return batch ~= nil
end

---@param sheets lm.Worksheet[]
---@param wanted? string|integer
---@param name string
---@return lm.Worksheet
local function choose(sheets, wanted, name)
  local tabs, listed, filled = {}, {}, {}
  for _, sheet in ipairs(sheets) do
    if not sheet.hidden then
      tabs[#tabs + 1], listed[#tabs + 1] = sheet, ("%d %s"):format(#tabs + 1, errors.show(sheet.name))
      filled[#filled + 1] = not wanted and #filled < 2 and is_filled(sheet) and sheet or nil
    end
  end
  local has = #listed > 0 and table.concat(listed, ", ") or "none"
  local chosen = type(wanted) == "string" and names.find(sheets, wanted) or filled[1] or tabs[wanted or 1]
  if #filled > 1 then
    local message = "%s has several sheets; set sheet to the number or the name of one: %s"
    errors.raise_with({ sheets = #tabs }, message, name, has)
  elseif not chosen then
    local advice = names.find(sheets, tostring(wanted)) and ('; put a name in quotes: "%s"'):format(wanted) or ""
    errors.raise(400, "%s has no sheet %s; it has %s%s", name, errors.show(wanted or 1), has, advice)
  end
  return chosen
end

---@param book lm.Book
---@param name string What messages call it.
---@param wanted? string|integer A sheet's name, or its place among those that are not hidden.
--- Default: the only one of those that holds anything.
---@return lm.Worksheet
return function(book, name, wanted)
  local main = related(book, "").officeDocument
  if not (main and main:lower():find "workbook[^/]*%.xml$") then
    errors.raise(400, "%s is not an .xlsx workbook, but another kind of document; save it as .xlsx", name)
  end
  local parts, sheet_parts = related(book, main)
  local system = (book:elements(main, "workbook", "workbookPr")[1] or {}).date1904
  local styles, masks = "", {}
  if parts.styles then
    styles, masks = read_styles(book, parts.styles)
  end
  if parts.sharedStrings then
    book:load_strings(parts.sharedStrings)
  end
  local sheets = {}
  for _, sheet in ipairs(book:elements(main, "sheets", "sheet")) do
    local function open(options)
      options.styles, options.masks, options.from_1904 = styles, masks, system == "1" or system == "true"
      return book:sheet(sheet_parts[sheet.id], options)
    end
    if sheet.name and sheet_parts[sheet.id] then
      sheets[#sheets + 1] = { name = sheet.name, hidden = (sheet.state or "visible") ~= "visible", open = open }
    end
  end
  return choose(sheets, wanted, name)
end
