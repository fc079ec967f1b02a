--- Reads a file of decisions or a worklist, which may have been through a spreadsheet.
local Flow = require "lm.flow"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local land = require "lm.land.land"
local names = require "lm.names"
local paths = require "lm.paths"

local sheet = {}

---@class lm.SheetLine
---@field line integer
---@field cells table<string, string> By heading, in lower case.

local READERS = { jsonl = "jsonl", json = "json", xlsx = "xlsx" }
local NAMES = { entity = true, column = true, source = true, token = true }

---@param family lm.Family
---@param kind string
---@param fields table
---@return lm.Declaration
local function declared(family, kind, fields)
  return assert(declare.constructor(family, kind))(fields)
end

local function ignore() end

---@param fields table A connector's.
---@param reject fun(rejects: lm.Reject[])
---@param flow? lm.Flow In place of its source.
---@return lm.Flow
local function landed(fields, reject, flow)
  fields.name, fields.on_error = "decisions", "reject"
  local connector = declared("node", "connector", fields)
  local context = { connector = connector, seen = {}, saw = {}, skipped = 0, notify = ignore }
  function context.reject(batch)
    reject(require("lm.store.rejects").list(batch))
  end
  return (land(context, flow))
end

---@param rejects lm.Reject[]
local function refuse_row(rejects)
  local reject = rejects[1]
  local what = reject.value and errors.show(reject.value) or "the row"
  errors.raise(400, "%s:%s: %s %s; correct or remove it", paths.show(reject.file), reject.line, what, reject.reason)
end

--- Whether the file's numbers come typed, and so as lm prints them.
---@param path string
---@return boolean
function sheet.is_workbook(path)
  return path:lower():find "%.xlsx$" ~= nil
end

---@param reader string
---@param source table The reader's fields.
---@return lm.Flow
---@return table<string, boolean> headings
local function open(reader, source)
  local flow, headings = landed({ from = declared("source", reader, source) }, refuse_row), {}
  for _, column in ipairs(flow.columns) do
    headings[names.caseless(column.name)] = true
  end
  return flow, headings
end

--- Opens the sheet that is in use or, among notes and pivots, the one that holds the worklist.
---@param path string
---@return lm.Flow
---@return table<string, boolean> headings
local function open_workbook(path)
  ---@type boolean, any, any
  local done, flow, headings = pcall(open, "xlsx", { path = path, totals = "skip" })
  if done then
    return flow, headings
  end
  local found = {}
  for number = 1, errors.is(flow) and flow.sheets or error(flow, 0) do
    ---@type boolean, any, any
    local read, tab, own = pcall(open, "xlsx", { path = path, totals = "skip", sheet = number })
    if read then
      tab:close()
      found[#found + 1] = (own.token or own.basis) and number or nil
    elseif not (errors.is(tab) and tab.status == 400) then
      error(tab, 0)
    end
  end
  if #found ~= 1 then
    local message = "%s has several sheets, and %s with the column token; save the worklist's sheet by itself"
    errors.raise(400, message, paths.show(paths.absolute(path)), #found == 0 and "none" or #found)
  end
  return open("xlsx", { path = path, totals = "skip", sheet = found[1] })
end

--- A cell's text as it was meant. A workbook keeps stray spaces, which only a value or a source's
--- cell may need; and CSV output puts an apostrophe before what a spreadsheet would run.
---@param text string
---@param heading string
---@param reader string
---@return string?
local function meant(text, heading, reader)
  if reader == "xlsx" and (NAMES[heading] or not text:find "%S") then
    text = text:match "%S.*%S" or text:match "%S"
  end
  return text and not reader:find "json" and text:match "^'([-+=@\t\r].*)" or text
end

---@param path string
---@param encoding? string
---@return lm.SheetLine[]
---@return table<string, boolean> headings
function sheet.read(path, encoding)
  local reader, lines = READERS[path:lower():match "%.(%w+)$"] or "csv", {}
  local flow, headings
  if reader == "xlsx" then
    flow, headings = open_workbook(path)
  else
    flow, headings = open(reader, { path = path, encoding = encoding, totals = reader == "csv" and "skip" or nil })
  end
  for batch in flow:batches() do
    local done = #lines
    for row, line in ipairs(batch:values(flow.hidden.line)) do
      lines[done + row] = { line = line, cells = {} }
    end
    for _, column in ipairs(flow.columns) do
      local heading = names.caseless(column.name)
      for row, text in pairs(batch:printed(column.slot)) do
        lines[done + row].cells[heading] = meant(text, heading, reader)
      end
    end
  end
  return lines, headings
end

--- Reads texts as the parse hooks would read a column of them.
---@param hook string
---@param options table The hook's.
---@param texts string[]
---@return table<integer, any>? values With a hole for a text that does not fit. Nil if they can be read two ways.
function sheet.parse(hook, options, texts)
  local rows = {}
  for i, text in ipairs(texts) do
    rows[i] = { value = text }
  end
  options.column, options.on_error = "value", "empty"
  local fields = { from = { _as = "source" }, hooks = declared("hook", hook, options) }
  ---@type boolean, any
  local done, list = pcall(function()
    return landed(fields, ignore, Flow.of_rows("values", { { name = "value", type = "text" } }, rows)):list()
  end)
  if not done then
    return not (errors.is(list) and list.status == 400) and error(list, 0) or nil
  end
  local parsed = {}
  for i, row in ipairs(list) do
    parsed[i] = row.value
  end
  return parsed
end

return sheet
