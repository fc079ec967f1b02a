local declare = require "lm.manifest.declare"
local field = require "lm.manifest.field"
local mixed = require "lm.parse.mixed"
local parse = require "lm.core.parse"
local shared = require "lm.land.hook"
local steps = require "lm.core.step"
local text_slot = require "lm.parse.text_slot"

local SEPARATORS = { ".", "," }
local SAMPLES = { ["."] = "1,234.5 or 1234.5", [","] = "1.234,5 or 1234,5" }

---@param flow lm.Flow
---@param hook lm.Declaration
---@param context lm.LandContext
---@param column lm.Column
---@return string
local function find_separator(flow, hook, context, column)
  return SEPARATORS[require "lm.parse.choose"(flow, hook, context, {
    column = column,
    count = #SEPARATORS,
    judge = parse.judge_numbers(column.slot, hook.whole, mixed.numbers(context, column)),
    option = function(reading)
      return ('decimal_separator = "%s"'):format(SEPARATORS[reading])
    end,
  })]
end

---@type lm.HookDefinition
return {
  summary = "Reads text as exact decimals or whole numbers.",
  example = 'lm.hooks.parse_number { column = "amount", decimal_separator = "," }',
  shorthand = "column",
  fields = {
    { "column", field.column, "The column to read.", required = true },
    {
      "decimal_separator",
      field.shape('"." or ","', function(value)
        return SAMPLES[value] ~= nil
      end),
      "What stands before the fraction. Default: the only one that fits the whole column.",
    },
    { "whole", field.boolean, "Gives a bigint column, in which a fraction is a bad cell." },
    { "into", field.column, "The column to write. Default: the one read." },
    shared.on_error,
  },
  apply = function(flow, hook, context)
    local column = flow:column(hook.column, declare.where(hook))
    local type = hook.whole and "bigint" or "numeric"
    local step
    if column.type == "bigint" or column.type == "numeric" then
      step = steps.cast(column.slot, type)
    else
      local separator = hook.decimal_separator or column.type == "text" and find_separator(flow, hook, context, column)
      separator = separator or "."
      local mismatch = "is not a number such as " .. SAMPLES[separator]
      step = parse.numbers(text_slot(flow, column), separator, hook.whole, mismatch, mixed.numbers(context, column))
    end
    flow:put(hook.into or column.name, type, flow:add(step))
  end,
}
