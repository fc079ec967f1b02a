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

---@param family lm.Family
---@param kind string
---@param fields table
---@return lm.Declaration
local function declared(family, kind, fields)
  return assert(declare.constructor(family, kind))(fields)
end

local function ignore() end

---@param fields table A connector's.
---@param reject fun(reject: lm.Reject)
---@param flow? lm.Flow In place of its source.
---@return lm.Flow
local function landed(fields, reject, flow)
  fields.name, fields.on_error = "decisions", "reject"
  local connector = declared("node", "connector", fields)
  return (land({ connector = connector, seen = {}, saw = {}, skipped = 0, notify = ignore, reject = reject }, flow))
end

---@param reject lm.Reject
local function refuse_row(reject)
  errors.raise(400, "%s:%s: %s; correct or remove it", paths.show(reject.file), reject.line, reject.reason)
end

--- Whether the file's numbers come typed, and so as lm prints them.
---@param path string
---@return boolean
function sheet.is_workbook(path)
  return path:lower():find "%.xlsx$" ~= nil
end

---@param path string
---@param encoding? string
---@return lm.SheetLine[]
---@return table<string, boolean> headings
function sheet.read(path, encoding)
  local reader = READERS[path:lower():match "%.(%w+)$"] or "csv"
  local source = { path = path, encoding = encoding, totals = not reader:find "json" and "skip" or nil }
  local flow = landed({ from = declared("source", reader, source) }, refuse_row)
  local lines, headings = {}, {}
  for _, column in ipairs(flow.columns) do
    headings[names.caseless(column.name)] = true
  end
  for batch in flow:batches() do
    local done = #lines
    for row = 1, batch:size() do
      lines[done + row] = { line = batch:get(flow.hidden.line, row), cells = {} }
    end
    for _, column in ipairs(flow.columns) do
      local heading = names.caseless(column.name)
      for row, text in pairs(batch:printed(column.slot)) do
        -- CSV output puts an apostrophe before what a spreadsheet would run.
        lines[done + row].cells[heading] = not reader:find "json" and text:match "^'([-+=@\t\r].*)" or text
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
  local done, flow = pcall(landed, fields, ignore, Flow.of_rows("values", { { name = "value", type = "text" } }, rows))
  if not done then
    return not (errors.is(flow) and flow.status == 400) and error(flow, 0) or nil
  end
  local parsed = {}
  for i, row in ipairs(flow:list()) do
    parsed[i] = row.value
  end
  return parsed
end

return sheet
