--- Decides which columns get a parse hook. The hooks themselves say whether they can read one.
local Flow = require "lm.flow"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local files = require "lm.direct.files"
local names = require "lm.names"
local words = require "lm.draft.words"

local typing = {}

--- A column with no `kind` is text. One with a `doubt` stays text, unless it `yields` and its twin is sure.
---@class lm.DraftReading
---@field kind? lm.DraftKind|"boolean"
---@field doubt? string
---@field yields? boolean
---@field options? string[] What a hook could be told, to settle the doubt.
---@field separator? string The decimal separator, if the cells show it.
---@field has_time? boolean

local KINDS = { bigint = "number", numeric = "number", date = "date", timestamp = "date", boolean = "boolean" }

--- Whole numbers are likely codes from this many digits if all have as many, and from that many anyway.
local EVEN_CODE, LONG_CODE = 5, 9

--- Runs a parse hook on some of a column's cells, as it would run on them among all the others.
---@param column lm.DraftColumn
---@param kind lm.DraftKind
---@param cells string[]
---@param separator? string
---@return string[] printed
---@return lm.Type type
local function parsed(column, kind, cells, separator)
  local rows, printed = {}, {}
  for _, list in ipairs { cells, column.trials[kind].witnesses } do
    for _, cell in ipairs(list) do
      rows[#rows + 1] = { cell = cell }
    end
  end
  local hook = assert(declare.constructor("hook", "parse_" .. kind)) { column = "cell", decimal_separator = separator }
  local flow = Flow.of_rows("cells", { { name = "cell", type = "text" } }, rows)
  flow.columns[1].met = column.met
  files.land({ hooks = { hook } }, error, flow)
  for batch in flow:batches() do
    table.move(batch:printed(flow.columns[1].slot), 1, batch:size(), #printed + 1, printed)
  end
  return printed, flow.columns[1].type
end

--- The separator with which alone the column's numbers come out as they do.
---@param column lm.DraftColumn
---@param values string[]
---@return string?
local function separator_of(column, values)
  local fitting = {}
  for _, separator in ipairs { ".", "," } do
    local read, own = pcall(parsed, column, "number", {}, separator)
    fitting[#fitting + 1] = read and table.concat(own, " ") == table.concat(values, " ") and separator or nil
  end
  return #fitting == 1 and fitting[1] or nil
end

--- The reading of a column that the hook refuses.
---@param kind lm.DraftKind
---@param failure lm.Error
---@return lm.DraftReading
local function refused(kind, failure)
  local doubt = failure.doubt and errors.show(failure.doubt) .. " can be read two ways"
  return { kind = kind, doubt = doubt or "its cells are not all written in one way", options = failure.readings or {} }
end

---@param column lm.DraftColumn
---@param kind lm.DraftKind
---@return lm.DraftReading
local function try(column, kind)
  local trial = column.trials[kind]
  if trial.misfit then
    local count = names.count(column.facts.filled - trial.fitting, "cell is", "cells are")
    return { kind = kind, doubt = ("%s no %s, such as %s"):format(count, kind, errors.show(trial.misfit)) }
  end
  local read, values, type = pcall(parsed, column, kind, {})
  if not read then
    local failure = values --[[@as lm.Error]]
    return errors.is(failure) and refused(kind, failure) or error(failure, 0)
  end
  return {
    kind = kind,
    separator = kind == "number" and separator_of(column, values) or nil,
    has_time = type == "timestamp",
  }
end

---@param column lm.DraftColumn
---@return lm.DraftReading
local function as_number(column)
  local facts, is_measure = column.facts, words.hint(column.name, "measure")
  if not is_measure and words.hint(column.name, "code") or facts.codes > 0 and not is_measure then
    return {}
  end
  local reading = try(column, "number")
  local is_even = facts.shortest == facts.longest and facts.shortest >= EVEN_CODE
  if facts.codes > 0 then
    reading.doubt = reading.doubt or "some cells look like codes, which a number would respell"
  elseif not (reading.doubt or is_measure) and facts.fractions == 0 and (is_even or facts.shortest >= LONG_CODE) then
    reading.doubt, reading.yields = "its digits may be codes rather than numbers", true
  end
  return reading
end

--- How a column reads, taken alone.
---@param column lm.DraftColumn
---@return lm.DraftReading
function typing.reading(column)
  local function fitting(kind)
    local count = column.trials[kind] and column.trials[kind].fitting or 0
    return count * 2 > column.facts.filled and count or 0
  end
  local numbers, dates, says_date = fitting "number", fitting "date", words.hint(column.name, "date")
  if column.type ~= "text" then
    return { kind = KINDS[column.type], has_time = column.type == "timestamp" }
  elseif dates > 0 and (says_date or dates > numbers and not words.hint(column.name, "code")) then
    return try(column, "date")
  end
  return numbers > 0 and as_number(column) or {}
end

--- Whether a column holds numbers or dates for sure.
---@param column lm.DraftColumn
---@return boolean
function typing.is_read(column)
  local reading = column.reading
  return (reading.kind == "number" or reading.kind == "date") and not reading.doubt
end

--- Some cells of such a column, spelled so that equal values are equal in every file. A time is its day.
---@param column lm.DraftColumn
---@param cells table<integer, string> With holes for nulls.
---@return table<integer, string>
function typing.values(column, cells)
  local kind, rows, list, values = column.reading.kind, {}, {}, {}
  for row, cell in pairs(cells) do
    rows[#rows + 1], list[#list + 1] = row, cell
  end
  list = column.type == "text" and parsed(column, kind --[[@as lm.DraftKind]], list) or list
  for i, row in ipairs(rows) do
    values[row] = kind == "date" and list[i]:sub(1, 10) or list[i]
  end
  return values
end

--- The kind that columns which are fused get together. If only some of them got a hook, the entity
--- would compare the values as text.
---@param columns lm.DraftColumn[]
---@return string? kind What they are, or may be.
---@return lm.DraftColumn? obstacle The column that keeps them text.
function typing.together(columns)
  local kind, sure
  for _, column in ipairs(columns) do
    kind = kind or column.reading.kind
    sure = sure or not column.reading.doubt and column.reading.kind
  end
  for _, column in ipairs(columns) do
    local reading = column.reading
    local fits = reading.kind == (sure or kind) and (not reading.doubt or reading.yields and sure)
    if kind and not fits and column.facts.filled > 0 then
      return sure or kind, column
    end
  end
  return kind
end

return typing
