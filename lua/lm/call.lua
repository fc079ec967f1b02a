--- Calls a user's function on the rows of any flow, and makes columns of what it returns.
--- `nil, message`, an error and a value that fits no cell are faults of their row.
local Flow = require "lm.flow"
local calls = require "lm.core.call"
local current = require "lm.current"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local is_pure = require "lm.call.purity"
local names = require "lm.names"
local paths = require "lm.paths"
local reads = require "lm.call.reads"
local row_metatable = require "lm.call.row"
local steps = require "lm.core.step"
local values = require "lm.core.value"

local call = {}

local MAX_NEW_COLUMNS = 2000

--- One argument of the function: give one of the first three fields.
---@class lm.Argument
---@field value? integer A slot, passed as its value.
---@field list? integer[] Slots, passed as a list.
---@field row? lm.Column[] Passed as a row, which finds its columns in any letter case.
---@field present? integer The argument is nil where this slot is null.

---@class lm.Call
---@field fn function
---@field wrapped? function All that `fn` does with its arguments is to pass them to this.
---@field arguments? lm.Argument[] Default: the row. Those that the function does not take cost nothing.
---@field label? string What messages call it. Default: "the function at FILE:LINE".
---@field subject? integer The slot that faults name. Where it is null there is no call, and the result is null.
---@field pure? boolean Whether results may be reused and calls spread over threads. Default: if it can keep no state.
---@field settle? fun() Adds the stage that takes faults, in a flow with `on_faults`.

---@alias lm.WantedColumn { name: string, type?: lm.Type }

--- The shape of `columns = { "id", { total = "numeric" } }`. Its normal form is lm.WantedColumn[].
call.columns = field.list(field.shape('a column name, or { name = "type" }', function(item)
  local key = type(item) == "table" and next(item)
  return field.column.fits(item) or field.column.fits(key) and next(item, key) == nil
end, function(item, path, checker)
  if type(item) == "string" then
    return { name = item }
  end
  local name, wanted = next(item)
  return { name = name, type = field.check(field.type, wanted, path, checker) }
end))

--- How many arguments a function takes. One written in C is taken to want one.
---@param fn function
---@return number
function call.arity(fn)
  local info = debug.getinfo(fn, "Su")
  return info.what == "C" and 1 or info.isvararg and math.huge or info.nparams
end

---@param fn function
---@return string
local function label_of(fn)
  local info = debug.getinfo(fn, "S")
  local file = info.source:match "^@(.*)"
  return file and ("the function at %s:%d"):format(paths.show(file), info.linedefined) or "the function"
end

--- The columns that a function may read of a row. A field that is nearly one of them is likely a slip.
---@param given lm.Call
---@param place integer Of the row among its arguments.
---@param columns lm.Column[]
---@return lm.Column[]
local function columns_read(given, place, columns)
  local fn = given.wrapped or given.fn
  local read, others = reads(fn, place, columns)
  for _, other in ipairs(others) do
    local nearest = names.nearest(other, names.of(columns))
    if nearest then
      local note = "%s reads %s, which is no column and so is nil; did you mean %s?"
      current.note(note:format(label_of(fn), errors.show(other), errors.show(nearest)))
    end
  end
  return read
end

--- Appends the calls to the flow, without counting the slots they add.
---@param flow lm.Flow
---@param given lm.Call
---@param giving "value"|"truth"|"rows"
---@param types (lm.Type|false)[]
---@param places? table
---@return lm.Step
local function add_calls(flow, given, giving, types, places)
  local callee, arguments = { fn = given.fn, places = places }, {}
  for i, argument in ipairs(given.arguments or { { row = flow.columns } }) do
    if i > call.arity(given.fn) then
      break
    end
    local row = argument.row and columns_read(given, i, argument.row)
    if row then
      callee[#callee + 1] = row_metatable(row)
      table.move(names.of(row), 1, #row, #callee + 1, callee)
    end
    arguments[i] = {
      passing = row and "row" or argument.list and "list" or "value",
      slots = row and Flow.slots(row) or argument.list or { argument.value },
      present = argument.present,
    }
  end
  local pure = giving ~= "rows" and is_pure(given.fn, given.pure)
  local recipe = pure and steps.threads() > 1 and require "lm.call.recipe"(callee) or nil
  local step = calls.new {
    arguments = arguments,
    subject = given.subject,
    giving = giving,
    types = types,
    zone = flow.zone,
    label = given.label or label_of(given.fn),
    remembers = pure and #arguments == 1 and given.arguments and given.arguments[1].value == given.subject,
    recipe = recipe,
  }
  if recipe then
    flow:step(step)
  else
    flow:each(function(batch)
      calls.run(step, callee, batch)
    end)
  end
  if given.settle then
    given.settle()
  end
  return step
end

--- The type that holds both the results so far and those in a slot.
---@param so_far? lm.Type
---@param batch lm.Batch
---@param slot integer
---@return lm.Type?
local function widen(so_far, batch, slot)
  local own = calls.type(batch, slot)
  return so_far and own and values.common_type(so_far, own) or so_far or own
end

--- Adds a slot with the function's result for each row.
---@param flow lm.Flow
---@param given lm.Call
---@param wanted? lm.Type Default: the narrowest that holds all results, which reads ahead until one is text.
---@return integer slot
---@return lm.Type
---@return boolean blank Whether the type is text only because no result had one.
function call.value(flow, given, wanted)
  local slot = flow.width + 1
  add_calls(flow, given, "value", { wanted or false })
  if not wanted then
    flow:survey(function(batch)
      wanted = widen(wanted, batch, slot)
      return wanted == "text"
    end)
  end
  return flow:add(calls.unify(slot, { wanted or "text" }, flow.zone)), wanted or "text", not wanted
end

--- Adds a slot of booleans: false where the function returns nil or false.
---@param flow lm.Flow
---@param given lm.Call
---@return integer slot
function call.truth(flow, given)
  add_calls(flow, given, "truth", { "boolean" })
  flow.width = flow.width + 1
  return flow.width
end

--- Keeps the rows for which the function returns neither nil nor false.
---@param flow lm.Flow
---@param given lm.Call
---@return fun(): integer count Of the rows left out, once the flow has been read.
function call.keep(flow, given)
  local keep = require("lm.core.hook").keep { call.truth(flow, given) }
  flow:step(keep)
  return function()
    return (keep:counts())
  end
end

--- Leads from a key of a returned row to its place among `results`, which it adds to unless they are `fixed`.
---@param results lm.WantedColumn[]
---@param inputs lm.Column[]
---@param fixed boolean
---@return table
local function places_in(results, inputs, fixed)
  local function place_of(key)
    local _, place = names.find(results, key)
    if place then
      return place
    elseif fixed then
      return not names.find(inputs, key) and ("the column %s, which `columns` does not list"):format(errors.show(key))
    elseif #results == #inputs + MAX_NEW_COLUMNS then
      errors.raise(400, "a function adds more than %d columns; return more rows instead", MAX_NEW_COLUMNS)
    end
    results[#results + 1] = { name = key }
    return #results
  end
  local places = {}
  for place, result in ipairs(results) do
    places[result.name] = place
  end
  return setmetatable(places, {
    __index = function(_, key)
      if not field.column.fits(key) then
        return ("a row with the key %s, which is not a column name"):format(errors.show(key))
      end
      places[key] = place_of(key)
      return places[key]
    end,
  })
end

--- Reads ahead, and sets the type of each result that has values.
---@param flow lm.Flow
---@param results lm.WantedColumn[]
---@param fixed boolean
---@return table<lm.Column, boolean> filled The flow's columns that had a value in a row that stays.
local function survey_rows(flow, results, fixed)
  local filled = {}
  flow:survey(function(batch)
    local _, width = batch:size()
    local all_text = fixed
    for place = 1, width - flow.width do
      results[place].type = widen(results[place].type, batch, flow.width + place)
      all_text = all_text and results[place].type == "text"
    end
    for _, column in ipairs(flow.columns) do
      filled[column] = filled[column] or select(2, batch:type(column.slot))
    end
    return all_text
  end)
  return filled
end

--- Replaces each row by what the function returns: a row, a list of rows, or nil for none. Hidden slots follow.
--- Without `wanted`, the columns are the flow's and then the new ones by name, less those that lost all their values.
---@param flow lm.Flow
---@param given lm.Call
---@param wanted? lm.WantedColumn[] If all have a type, nothing is read ahead.
---@return fun(): integer, integer counts Of the rows left out and the rows added, once the flow has been read.
function call.rows(flow, given, wanted)
  local inputs, results, types, typed, fixed = flow.columns, {}, {}, true, wanted ~= nil
  for i, column in ipairs(wanted or inputs) do
    results[i] = { name = column.name, type = fixed and column.type or nil }
    types[i] = results[i].type or false
    typed = typed and types[i]
  end
  local step = add_calls(flow, given, "rows", types, places_in(results, inputs, fixed))
  local filled = fixed and typed and {} or survey_rows(flow, results, fixed)
  local columns, new = {}, {}
  for i, result in ipairs(results) do
    local input = fixed and names.find(inputs, result.name) or not fixed and inputs[i]
    types[i] = result.type or input and input.type or "text"
    if fixed or result.type or input and not filled[input] then
      table.insert((fixed or input) and columns or new, { name = result.name, type = types[i], slot = flow.width + i })
    end
  end
  table.sort(new, function(a, b)
    return a.name < b.name
  end)
  flow:step(calls.unify(flow.width + 1, types, flow.zone), #types)
  flow.columns = table.move(new, 1, #new, #columns + 1, columns)
  return function()
    return step:counts()
  end
end

return call
