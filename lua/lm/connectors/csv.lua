--- Delimited text. Every cell is text until a hook types it.
local Flow = require "lm.flow"
local csv = require "lm.core.csv"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local files = require "lm.read.files"
local find_layout = require "lm.read.layout"
local settings = require "lm.settings"
local values = require "lm.core.value"

local separator = field.shape('one ASCII character such as ";" or "\\t", but no quote', function(value)
  return type(value) == "string" and value:find '^[^"\r\n\128-\255]$' ~= nil
end)

---@param source lm.Declaration
---@param report fun(path: string, message: string)
local function check(source, report)
  if not source.header and not source.columns then
    report("columns", "is missing; with header = false, list the columns' names")
  elseif source.header and source.columns then
    report("columns", "goes with header = false; to replace a header, add skip = 1 too")
  elseif source.columns and #source.columns > csv.max_columns then
    report("columns", ("has more than %d names, which is the limit"):format(csv.max_columns))
  end
  local seen = {}
  for i, name in ipairs(source.columns or {}) do
    if seen[name] then
      report(("columns[%d]"):format(i), ("got %s again; give each column its own name"):format(errors.show(name)))
    end
    seen[name] = true
  end
end

---@param input lm.Input
---@param name string
---@param source lm.Declaration
---@param context lm.LandContext
---@return lm.Flow
local function read(input, name, source, context)
  local reader = csv.reader(input, name)
  local found, layout, names, above = pcall(find_layout, reader, name, source)
  if not found then
    reader:close()
    error(layout, 0)
  end
  context.skipped = context.skipped + above
  local columns, nulls = {}, {}
  for i, column in ipairs(names) do
    columns[i] = { name = column, type = "text" }
  end
  for _, null in ipairs(source.null or {}) do
    nulls[#nulls + 1] = values.printed(null)
  end
  local flow = Flow.new(name, columns, function()
    local batch, skipped = reader:next(layout, settings.chunk_rows, settings.chunk_bytes)
    context.skipped = context.skipped + skipped
    return batch
  end, { "line", "raw" })
  flow:own(reader)
  flow:step(csv.cells(source.trim, nulls))
  return flow
end

return files.source {
  summary = "Reads CSV, or text with another separator.",
  example = 'lm.csv { path = "erp.csv", null = { "NA" } }',
  shorthand = "path",
  fields = {
    files.path,
    { "separator", separator, "Default: the one of `,` `;` tab and `|` that fits, or that a `sep=` line names." },
    files.encoding,
    { "header", field.boolean, "Whether a row names the columns.", default = true },
    { "columns", field.columns, "The columns' names, with `header = false`." },
    { "skip", field.integer(0, 1 << 31), "How many lines stand above the table. Default: a clear title's." },
    { "null", field.list(field.text, 0), "Cells that mean null, besides empty ones." },
    { "trim", field.boolean, "Whether spaces around an unquoted cell are dropped.", default = true },
    { "totals", field.choice { "skip", "keep" }, "What becomes of a last row of totals. Default: it is a bad row." },
  },
  check = check,
  extensions = { "csv", "tsv" },
  read = read,
}
