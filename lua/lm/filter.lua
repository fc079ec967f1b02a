--- The one filter language: `{ amount = 10 }`, `"amount>=10"`, or a list of such strings.
local current = require "lm.current"
local errors = require "lm.errors"
local filters = require "lm.core.filter"
local names = require "lm.names"
local steps = require "lm.core.step"
local values = require "lm.core.value"

local filter = {}

---@class lm.Condition
---@field column string
---@field operator "="|"!="|"<"|"<="|">"|">="|"~"
---@field value any "" asks about null.
---@field foreign? string It may as well start with this operator of another language.

---@alias lm.Conditions string|table<string|integer, any>

local OPERATORS = { "!=", "<=", ">=", "=", "<", ">", "~" }

--- Other languages' operators that read here as one of ours and the start of a value.
local FOREIGN = { ["=="] = "=", ["~="] = "!=", ["<>"] = "!=", ["=>"] = ">=", ["=<"] = "<=" }

--- Splits at the first operator that follows a column's name, since a name may hold one too.
---@param text any
---@param columns { name: string }[]
---@param where string
---@return lm.Condition
local function parse(text, columns, where)
  local first
  for at in (type(text) == "string" and text or ""):gmatch "()[!<>=~]" do
    for _, operator in ipairs(OPERATORS) do
      if at > 1 and text:sub(at, at + #operator - 1) == operator then
        local name, value = text:sub(1, at - 1), text:sub(at + #operator)
        if name:find " $" then
          name, value = name:match "^(.-) *$", value:match "^ *(.*)$"
        end
        local condition = { column = name, operator = operator, value = value }
        condition.foreign = FOREIGN[text:sub(at, at + 1)] and text:sub(at, at + 1)
        if names.find(columns, name) then
          return condition
        end
        first = first or condition
        break
      end
    end
  end
  if not first then
    errors.raise(400, "%s: got %s; use COLUMN=VALUE, or one of != < <= > >= ~", where, errors.show(text))
  end
  return first
end

--- The conditions in one form.
---@param given lm.Conditions?
---@param columns { name: string }[]
---@param where string
---@return lm.Condition[]
function filter.parse(given, columns, where)
  local conditions, pairs_given = {}, {}
  for key, value in pairs(type(given) == "table" and given or { given }) do
    if type(key) == "string" then
      pairs_given[key] = value
    else
      conditions[#conditions + 1] = parse(value, columns, where)
    end
  end
  for _, name in ipairs(names.sorted(pairs_given)) do
    if type(pairs_given[name]) == "table" then
      errors.raise(400, "%s: %s: got a list; a condition takes one value, so for several use SQL's IN", where, name)
    end
    conditions[#conditions + 1] = { column = name, operator = "=", value = pairs_given[name] }
  end
  return conditions
end

--- The type in which a column meets a value. A date stands for its whole day, and a whole-number
--- column can be compared with a fraction.
---@param column { type: lm.Type }
---@param condition lm.Condition
---@return lm.Type
function filter.type(column, condition)
  local value = condition.value
  if condition.operator == "~" or column.type == "conflicts" then
    return "text"
  elseif column.type == "timestamp" and values.type(value) ~= "timestamp" and values.convert(value, "date") then
    return "date"
  elseif column.type == "bigint" and not values.convert(value, "bigint") then
    return "numeric"
  end
  return (column.type:gsub("%[%]$", ""))
end

--- When a day and the next start, if no clocks change near it.
---@param day lm.Date
---@param zone? string
---@return lm.Time[]?
local function limits_of(day, zone)
  local starts = {}
  for after = -1, 2 do
    starts[after] = (day + after):time(zone)
    if after > -1 and starts[after] - starts[after - 1] ~= 24 * 3600 then
      return nil
    end
  end
  return starts
end

--- For each operator, what a time must be to the start of a day (0) or of the next (1).
local BY_TIME = {
  ["<"] = { { "<", 0 } },
  ["<="] = { { "<", 1 } },
  [">"] = { { ">=", 1 } },
  [">="] = { { ">=", 0 } },
  ["="] = { { ">=", 0 }, { "<", 1 } },
  ["!="] = { { "<", 0, or_next = true }, { ">=", 1 } },
}

--- The conditions under which the day of a time compares so with a date.
---@param flow lm.Flow It may get a slot of days.
---@param slot integer
---@param operator string
---@param day lm.Date|string
---@param zone? string
---@return lm.SlotCondition[]
function filter.by_day(flow, slot, operator, day, zone)
  local is_in_range, starts = pcall(limits_of, values.convert(day, "date"), zone)
  if not (is_in_range and starts) then
    return { { slot = flow:add(steps.cast(slot, "date", zone)), operator = operator, type = "date", value = day } }
  end
  local conditions = {}
  for i, one in ipairs(BY_TIME[operator]) do
    conditions[i] =
      { slot = slot, operator = one[1], type = "timestamp", value = starts[one[2]], or_next = one.or_next }
  end
  return conditions
end

---@param flow lm.Flow
---@param condition lm.Condition
---@param where string
---@return lm.SlotCondition[]
local function compile(flow, condition, where)
  local column, operator = flow:column(condition.column, where), condition.operator
  if condition.value == "" or (column.type == "conflicts" and condition.value == "{}") then
    if operator ~= "=" and operator ~= "!=" then
      errors.raise(400, "%s: %s%s needs a value; only = and != can ask about null", where, column.name, operator)
    end
    return { { slot = column.slot, operator = operator, type = "text" } }
  end
  local type, slot = filter.type(column, condition), column.slot
  local value, reason = values.convert(condition.value, type, flow.zone)
  if reason then
    errors.raise(400, "%s: %s: %s %s", where, column.name, errors.show(condition.value), reason)
  end
  if column.type == "timestamp" and type == "date" then
    return filter.by_day(flow, slot, operator, value, flow.zone)
  elseif type ~= column.type and (operator == "~" or type .. "[]" ~= column.type) then
    slot = flow:add(steps.cast(slot, type, flow.zone))
  end
  if operator == "~" then
    slot, value = flow:add(require("lm.core.hook").rewrite(slot, "fold_case")), names.caseless(value)
  end
  return { { slot = slot, operator = operator, type = type, value = value } }
end

--- Raises if a condition seems to have another language's operator.
---@param condition lm.Condition
---@param where string
function filter.refuse_foreign(condition, where)
  local name, foreign = condition.column, condition.foreign
  if foreign then
    local message = "%s: %s is no operator; write %s%sVALUE, or for a value that starts with %s, %s %s %sVALUE"
    local mark = foreign:sub(2)
    errors.raise(400, message, where, foreign, name, FOREIGN[foreign], mark, name, condition.operator, mark)
  end
end

--- Says where a column of text is ordered against a number, which is seldom meant.
---@param conditions lm.Condition[]
---@param columns { name: string, type: lm.Type }[]
---@param where string
---@param notify? fun(message: string) Default: that of the job under way.
function filter.note_text_order(conditions, columns, where, notify)
  for _, condition in ipairs(conditions) do
    local column = condition.operator:find "[<>]" and names.find(columns, condition.column)
    if column and column.type == "text" and condition.value:find "^%-?[1-9][%d.]*$" then
      local message = "%s: %s is text, in which 75 comes after 100; to compare numbers, add lm.hooks.parse_number %s"
      notify = notify or current.note
      notify(message:format(where, column.name, errors.show(column.name)))
    end
  end
end

--- Keeps the rows of `flow` that meet every condition.
---@param flow lm.Flow
---@param conditions lm.Condition[]
---@param where string What asked for it, for messages.
---@return lm.Step step It counts the rows it removes.
---@return lm.SlotCondition[] compiled
function filter.keep(flow, conditions, where)
  local compiled = {}
  for _, condition in ipairs(conditions) do
    local own = compile(flow, condition, where)
    table.move(own, 1, #own, #compiled + 1, compiled)
  end
  local step = filters.new(compiled)
  flow:step(step)
  return step, compiled
end

--- The same, for conditions as a manifest gives them.
---@param flow lm.Flow
---@param given lm.Conditions
---@param where string
---@return lm.Step
function filter.apply(flow, given, where)
  local conditions = filter.parse(given, flow.columns, where)
  for _, condition in ipairs(conditions) do
    filter.refuse_foreign(condition, where)
  end
  filter.note_text_order(conditions, flow.columns, where)
  return (filter.keep(flow, conditions, where))
end

return filter
