--- Delimited text. Every cell is text until a hook types it.
local Flow = require "lm.flow"
local csv = require "lm.core.csv"
local field = require "lm.manifest.field"
local files = require "lm.read.files"
local find_layout = require "lm.read.layout"
local header = require "lm.read.header"
local settings = require "lm.settings"

local separator = field.shape('one ASCII character such as ";" or "\\t", but no quote', function(value)
  return type(value) == "string" and value:find '^[^"\r\n\128-\255]$' ~= nil
end)

---@param input lm.Input
---@param name string
---@param source lm.Declaration
---@param context lm.LandContext
---@return lm.Flow
---@return lm.FindBody
local function read(input, name, source, context)
  local reader = csv.reader(input, name)
  local found, layout, names, above = pcall(find_layout, reader, name, source)
  if not found then
    reader:close()
    error(layout, 0)
  end
  context.skipped = context.skipped + above
  local columns = {}
  for i, column in ipairs(names) do
    columns[i] = { name = column, type = "text" }
  end
  -- What a batch costs apart from its cells weighs most on a table of few columns.
  local rows = settings.chunk_rows * math.max(1, math.min(4, 7 - #columns))
  local flow = Flow.new(name, columns, function()
    local batch, skipped = reader:next(layout, rows, settings.chunk_bytes)
    context.skipped = context.skipped + skipped
    return batch
  end, { "line", "raw" })
  flow:own(reader)
  flow:step(csv.cells(source.trim, header.nulls(source)))
  return flow, function()
    return reader:body()
  end
end

return files.source {
  summary = "Reads CSV, or text with another separator.",
  example = 'lm.csv { path = "erp.csv", null = { "NA" } }',
  shorthand = "path",
  fields = {
    files.path,
    { "separator", separator, "Default: the one of `,` `;` tab and `|` that fits, or that a `sep=` line names." },
    files.encoding,
    { "trim", field.boolean, "Whether spaces around an unquoted cell are dropped.", default = true },
    table.unpack(header.fields),
  },
  check = header.check,
  extensions = { "csv", "tsv" },
  read = read,
}
