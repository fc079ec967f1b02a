--- Works out from its first rows how a CSV file is laid out, where its source does not say.
local csv = require "lm.core.csv"
local errors = require "lm.errors"
local header = require "lm.read.header"

local SEPARATORS = { ",", ";", "\t", "|" }
local SAMPLE_ROWS = 100

--- The commonest number of cells in the rows from `first` on, and how many rows have it.
---@param rows lm.SampleRow[]
---@param first integer
---@return integer width
---@return integer count
local function usual_width(rows, first)
  local counts, usual = { [0] = 0 }, 0
  for i = first, #rows do
    local width = #rows[i]
    if width > 0 then
      counts[width] = (counts[width] or 0) + 1
      usual = counts[width] > counts[usual] and width or usual
    end
  end
  return usual, counts[usual]
end

--- How well a separator explains the rows: by the longest run of lines that it splits, then by how
--- many rows it gives one width, then by that width. 0 if it splits nothing.
---@param rows lm.SampleRow[]
---@param wanted? integer The width that the source names.
---@return integer
local function merit(rows, wanted)
  local split, run, longest = {}, 0, 0
  for _, row in ipairs(rows) do
    split[#split + 1] = #row > 1 and row or nil
    run = #row > 1 and run + 1 or 0
    longest = math.max(longest, run)
  end
  local width, count = usual_width(split, 1)
  local score = longest + count + (width == wanted and 2 * SAMPLE_ROWS or 0)
  return score * (csv.max_columns + 2) + width
end

---@param rows lm.SampleRow[]
---@param separator string
---@return boolean
local function holds(rows, separator)
  for _, row in ipairs(rows) do
    if row.raw:find(separator, 1, true) then
      return true
    end
  end
  return false
end

---@param reader lm.CsvReader
---@param name string
---@param source lm.Declaration
---@return string separator
---@return lm.SampleRow[] rows
local function find_separator(reader, name, source)
  local samples, best, most, rival = {}, ",", 0, nil
  for _, separator in ipairs(SEPARATORS) do
    samples[separator] = (separator == "," or holds(samples[","], separator)) and reader:sample(separator, SAMPLE_ROWS)
      or {}
    local score = merit(samples[separator], source.columns and #source.columns)
    if score > most then
      best, most, rival = separator, score, nil
    elseif score == most and score > 0 then
      rival = separator
    end
  end
  if rival then
    local a, b = errors.show(best), errors.show(rival)
    errors.raise(400, "%s: both %s and %s split every row; set separator = %s or separator = %s", name, a, b, a, b)
  end
  local rows = samples[best]
  local alone = source.columns and #source.columns == 1
  if not source.columns and rows[1] and #rows[1] == 1 then
    local at, other = header.find(rows)
    alone = at == 1 and (source.skip ~= nil or not other)
  end
  -- In a table of one column, the other separators are text.
  best = alone and "," or best
  return best, samples[best]
end

--- Passes a first line such as "sep=;", which Excel reads and some programs write for it.
---@param reader lm.CsvReader
---@return string? separator
---@return integer line The next.
local function pass_hint(reader)
  local first = reader:sample(",", 1)[1]
  local separator = first and first.raw:match '^"?[Ss][Ee][Pp]=([^"%w\128-\255])"?[,; \t]*$'
  local line = separator and first.next_line or 1
  reader:seek(line)
  return separator, line
end

---@param row lm.SampleRow
---@param where string
local function check_header(row, where)
  if not utf8.len(row.raw) or row.raw:find "%z" then
    local likely = row.raw:find "^%z" and "UTF-16BE" or row.raw:find "%z" and "UTF-16" or "windows-1252"
    local packed = row.raw:find "^PK\3\4" and "this is a zip file or a workbook; unpack it, or read it with lm.xlsx"
    local advice = "the header is not UTF-8 text; name the file's encoding, "
      .. require("lm.core.advice").encoding
      .. errors.show(likely)
    errors.raise(400, "%s: %s", where, packed or advice)
  elseif #row == 0 then
    local advice = ('write a quote inside quotes as "", or pass over a title with skip = %d'):format(row.line)
    errors.raise(400, "%s: the header has an open quote, or text after a closing one; %s", where, advice)
  elseif #row > csv.max_columns then
    errors.raise(400, "%s: the header has more than %d columns, which is the limit", where, csv.max_columns)
  end
end

--- How many columns the header at `at` gives. Those at its end with no name and no values are only
--- trailing separators.
---@param rows lm.SampleRow[]
---@param at integer
---@return integer
local function count_columns(rows, at)
  local width = 1
  for i = at, #rows do
    width = #rows[i] == #rows[at] and math.max(width, (select(2, header.measure(rows[i])))) or width
  end
  return width
end

--- The fewest blank rows between any two rows from `first` on.
---@param rows lm.SampleRow[]
---@param first integer
---@return integer?
local function spacing(rows, first)
  local fewest
  for i = first + 1, #rows do
    fewest = math.min(fewest or math.maxinteger, rows[i].line - rows[i - 1].next_line)
  end
  return fewest
end

--- Finds the layout, and leaves the reader at the first row of data.
---@param reader lm.CsvReader
---@param name string
---@param source lm.Declaration
---@return lm.CsvLayout
---@return string[] names
---@return integer skipped Lines above the table.
return function(reader, name, source)
  local hinted, line = pass_hint(reader)
  line = math.max(line, (source.skip or 0) + 1)
  reader:seek(line)
  local separator = source.separator or hinted
  local rows
  if separator then
    rows = reader:sample(separator, SAMPLE_ROWS)
  else
    separator, rows = find_separator(reader, name, source)
  end
  if #rows == 0 then
    local rest = source.skip and line > 1 and (" after line %d"):format(line - 1) or ""
    errors.raise(400, "%s is empty%s; it needs at least a %s", name, rest, source.columns and "row" or "header")
  end

  local names, skipped, first = source.columns, line - 1, 1
  if not names then
    local at = source.skip and 1 or header.locate(rows, name, check_header)
    local where = ("%s:%d"):format(name, rows[at].line)
    check_header(rows[at], where)
    reader:seek(rows[at].next_line)
    names, skipped, first = header.names(rows[at], count_columns(rows, at), where), rows[at].line - 1, at + 1
  end
  -- Only the habit of the file excuses an empty cell too many: in an odd row, a stray separator has
  -- more likely shifted the cells.
  local padded = usual_width(rows, math.min(first, #rows))
  local layout = { separator = separator, width = #names, padded = padded, totals = source.totals }
  layout.spacing = spacing(rows, math.max(1, first - 1))
  -- In a table of one column, a value may well be the column's name.
  layout.header = #names > 1 and first > 1 and rows[first - 1].raw or nil
  return layout, names, skipped
end
