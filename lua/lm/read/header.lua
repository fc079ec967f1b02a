--- Finds the header among the first rows of a table, and the names of the columns in it.
local errors = require "lm.errors"
local field = require "lm.manifest.field"

local header = {}

--- How many rows a title may have.
local TITLE_ROWS = 30

--- The fields of a source whose first row may be a header.
---@type lm.Field[]
header.fields = {
  { "header", field.boolean, "Whether a row names the columns.", default = true },
  { "columns", field.columns, "The columns' names, with `header = false`." },
  { "skip", field.integer(0, 1 << 31), "How many lines stand above the table. Default: a clear title's." },
  { "null", field.list(field.text, 0), "Cells that mean null, besides empty ones." },
  { "totals", field.choice { "skip", "keep" }, "What becomes of a last row of totals. Default: it is a bad row." },
}

---@param source lm.Declaration
---@param report fun(path: string, message: string)
function header.check(source, report)
  local limit = require("lm.core.loose").max_columns
  if not source.header and not source.columns then
    report("columns", "is missing; with header = false, list the columns' names")
  elseif source.header and source.columns then
    report("columns", "goes with header = false; to replace a header, add skip = 1 too")
  elseif source.columns and #source.columns > limit then
    report("columns", ("has more than %d names, which is the limit"):format(limit))
  end
  local seen = {}
  for i, name in ipairs(source.columns or {}) do
    if seen[name] then
      report(("columns[%d]"):format(i), ("got %s again; give each column its own name"):format(errors.show(name)))
    end
    seen[name] = true
  end
end

--- The texts that mean null, as cells hold them.
---@param source lm.Declaration
---@return string[]
function header.nulls(source)
  local nulls = {}
  for _, null in ipairs(source.null or {}) do
    nulls[#nulls + 1] = require("lm.core.value").printed(null)
  end
  return nulls
end

---@param row lm.SampleRow
---@return integer filled How many of its cells are not empty.
---@return integer extent The position of the last of those.
function header.measure(row)
  local filled, extent = 0, 0
  for i, cell in ipairs(row) do
    if cell ~= "" then
      filled, extent = filled + 1, i
    end
  end
  return filled, extent
end

--- Whether a cell is a number, a date or the like: digits without letters.
---@param cell? string
---@return boolean
local function is_figure(cell)
  return cell ~= nil and cell:find "%d" ~= nil and not cell:find "%a"
end

--- Whether `test` holds for more than half of the rows below the one at `at`.
---@param rows lm.SampleRow[]
---@param at integer
---@param test fun(row: lm.SampleRow): boolean
---@return boolean
local function mostly(rows, at, test)
  local count = 0
  for i = at + 1, #rows do
    count = count + (test(rows[i]) and 1 or 0)
  end
  return count * 2 > #rows - at
end

--- Whether the rows below the one at `at` fill more than so many cells.
---@param rows lm.SampleRow[]
---@param at integer
---@param filled integer
---@return boolean
local function are_fuller(rows, at, filled)
  return mostly(rows, at, function(row)
    return header.measure(row) > filled
  end)
end

--- Whether the rows below the one at `at` are as wide as it, give or take empty cells.
---@param rows lm.SampleRow[]
---@param at integer
---@return boolean
local function fits(rows, at)
  local _, extent = header.measure(rows[at])
  return mostly(rows, at, function(row)
    return #row >= extent and select(2, header.measure(row)) <= #rows[at]
  end)
end

--- Whether the row at `at` holds only words, and if so whether one of them stands over figures.
---@param rows lm.SampleRow[]
---@param at integer
---@return boolean words
---@return boolean over_figures
local function reads_as_names(rows, at)
  local over_figures = false
  for column, cell in ipairs(rows[at]) do
    if is_figure(cell) then
      return false, false
    end
    over_figures = over_figures
      or cell ~= "" and mostly(rows, at, function(row)
        return is_figure(row[column])
      end)
  end
  return true, over_figures
end

--- Whether a blank line or a comment's "#" sets the row at `at` off from the next.
---@param rows lm.SampleRow[]
---@param at integer
---@return boolean
local function is_set_off(rows, at)
  local row, following = rows[at], rows[at + 1]
  return following ~= nil and (following.line > row.next_line or row.raw:find "^#" ~= nil)
end

--- The first row that the rows below it fit, and that is fuller than all above it or set off from a
--- first row that they do not fit.
---@param rows lm.SampleRow[]
---@return integer? at
---@return integer fullest How many cells the fullest row above it fills.
local function find_candidate(rows)
  local fullest, misfit = header.measure(rows[1]), not fits(rows, 1)
  for at = 2, math.min(#rows, TITLE_ROWS + 1) do
    local filled, set_off = header.measure(rows[at]), is_set_off(rows, at - 1)
    if filled > fullest and set_off and at == #rows or (filled > fullest or set_off and misfit) and fits(rows, at) then
      return at, fullest
    end
    fullest = math.max(fullest, filled)
  end
  return nil, fullest
end

--- Whether the rows above the one at `at` could be a small table of their own.
---@param rows lm.SampleRow[]
---@param at integer
---@return boolean
local function has_table_above(rows, at)
  for i = 2, at - 1 do
    local filled = header.measure(rows[i])
    if filled > 1 and filled == header.measure(rows[i - 1]) and not is_set_off(rows, i - 1) then
      return true
    end
  end
  return false
end

--- Which row is the header. Rows above it are passed over only on two of three signs: they are set
--- off from it, they are at most half as full, and its words stand over figures.
---@param rows lm.SampleRow[] At least one.
---@return integer at
---@return integer? rival Another row that may as well be the header.
function header.find(rows)
  local filled, extent = header.measure(rows[1])
  local at, fullest = find_candidate(rows)
  if fits(rows, 1) and (filled * 2 > #rows[1] or filled == extent and filled > 1) then
    local is_second = is_set_off(rows, 1) and not is_set_off(rows, 2) and header.measure(rows[2]) >= filled
    local rival = is_second and 2 or at and is_set_off(rows, at - 1) and are_fuller(rows, at, filled) and at
    return 1, rival and select(2, reads_as_names(rows, rival)) and rival or nil
  elseif not at then
    return 1
  end
  local words, over_figures = reads_as_names(rows, at)
  local set_off, narrow = is_set_off(rows, at - 1), fullest > 0 and fullest * 2 <= header.measure(rows[at])
  if words and (set_off and (narrow or over_figures) or narrow and over_figures) and not has_table_above(rows, at) then
    return at
  end
  local partly_named = fits(rows, 1) and not words and (filled > 1 or #rows[1] == 2)
  return 1, (set_off or narrow and not partly_named) and at or nil
end

--- Which row is the header; raises if two may be.
---@param rows lm.SampleRow[]
---@param name string The input's.
---@param check? fun(row: lm.SampleRow, where: string) May raise a likelier cause for the doubt.
---@return integer
function header.locate(rows, name, check)
  local at, rival = header.find(rows)
  if rival then
    local first, other = rows[1].line, rows[rival].line
    local where = ("%s:%d"):format(name, first)
    if check then
      check(rows[1], where)
    end
    local advice = ("set skip = %d if this one is, or skip = %d"):format(first - 1, other - 1)
    errors.raise(400, "%s: cannot tell whether this row or line %d is the header; %s", where, other, advice)
  end
  return at
end

---@param name string
---@return string
local function trimmed(name)
  local spaced = name:gsub("\u{A0}", " "):gsub("\u{FEFF}", "")
  return spaced:match "%S" and spaced:match("^.*%S", (spaced:find "%S")) or ""
end

--- The names of the first `width` columns. One without a name is called by its position.
---@param row lm.SampleRow
---@param width integer
---@param where string The file and line, for messages.
---@return string[]
function header.names(row, width, where)
  local list, positions = {}, {}
  for i = 1, width do
    local name = trimmed(row[i])
    name = name == "" and "column_" .. i or name
    if positions[name] then
      local clash = ("columns %d and %d are both called %s"):format(positions[name], i, errors.show(name))
      local advice = ("rename one, or name them all with header = false, skip = %d and columns"):format(
        row.next_line - 1
      )
      errors.raise(400, "%s: %s; %s", where, clash, advice)
    end
    list[i], positions[name] = name, i
  end
  return list
end

return header
