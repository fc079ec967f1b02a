--- Takes from each file the rows that have the same few values in one column, so that rows which
--- belong together are all there.
local files = require "lm.direct.files"
local fold = require("lm.core.key").fold
local names = require "lm.names"
local profiles = require "lm.core.profile"
local text_slot = require "lm.parse.text_slot"
local typing = require "lm.draft.typing"

--- Some of a file's rows, by column.
---@class lm.DraftSample
---@field rows integer
---@field cells table<lm.DraftColumn, table<integer, string>> As they are written.
---@field texts table<lm.DraftColumn, table<integer, string>> Without case, and leading or trailing zeros.
---@field values table<lm.DraftColumn, table<integer, string>> Of the columns that are surely numbers or dates.
---@field is_whole boolean

--- How many rows are wanted of a file, and how many cells at the most.
local ROWS, CELLS = 1000, 200000

--- The hashes to look for: of the column with the fewest values, which the others most likely all have.
---@param columns lm.DraftColumn[]
---@param rows integer
---@return integer[]
local function hashes_of(columns, rows)
  local fewest, least, repeats = columns[1].facts, math.huge, 1.0
  for _, column in ipairs(columns) do
    local values = #names.sorted(column.facts.sample) * (math.maxinteger / column.facts.limit)
    if values > 0 then
      fewest, least = values < least and column.facts or fewest, math.min(least, values)
      repeats = math.max(repeats, column.facts.filled / values)
    end
  end
  return table.move(names.sorted(fewest.sample), 1, math.ceil(rows / repeats), 1, {})
end

---@param by lm.DraftColumn
---@param hashes? integer[] Default: all.
---@param most integer
---@return lm.DraftSample
local function take(by, hashes, most)
  local file, sample = by.file, { rows = 0, cells = {}, texts = {}, values = {}, is_whole = not hashes }
  local flow <close> = files.land({ from = file.source }, function() end)
  if hashes then
    flow:step(profiles.pick(text_slot(flow, flow.columns[by.position]), hashes))
  end
  for _, column in ipairs(file.columns) do
    sample.cells[column] = {}
  end
  for batch in flow:batches() do
    batch:slice(1, most - sample.rows)
    for i, column in ipairs(file.columns) do
      table.move(batch:printed(flow.columns[i].slot), 1, batch:size(), sample.rows + 1, sample.cells[column])
    end
    sample.rows = sample.rows + batch:size()
    if sample.rows == most then
      break
    end
  end
  for _, column in ipairs(file.columns) do
    local cells, texts = sample.cells[column], {}
    for row, cell in pairs(cells) do
      texts[row] = names.caseless(fold(cell) or cell):gsub("^0+(%d)", "%1")
    end
    sample.texts[column], sample.values[column] = texts, typing.is_read(column) and typing.values(column, cells) or nil
  end
  return sample
end

--- Reads the files again. Small ones are taken whole.
---@param columns lm.DraftColumn[] One of each file.
---@return lm.DraftSample[]
return function(columns)
  local rows, largest, samples = ROWS, 0, {}
  for _, column in ipairs(columns) do
    rows = math.min(rows, math.max(20, CELLS // 4 // #column.file.columns))
    largest = math.max(largest, column.file.rows)
  end
  local hashes = largest > 4 * rows and hashes_of(columns, rows) or nil
  for i, column in ipairs(columns) do
    samples[i] = take(column, hashes, 4 * rows)
  end
  return samples
end
