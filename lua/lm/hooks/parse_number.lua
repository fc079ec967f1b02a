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
---@param type lm.Type
---@return integer slot
local function read(flow, hook, context, column, type)
  local text, stored = text_slot(flow, column), mixed.numbers(context, column)
  local function by(separator)
    return parse.numbers(text, separator, hook.whole, "is not a number such as " .. SAMPLES[separator], stored)
  end
  if hook.decimal_separator or column.type ~= "text" then
    return flow:add(by(hook.decimal_separator or "."))
  end
  local slot = require "lm.parse.choose"(flow, hook, context, {
    name = column.name,
    slot = text,
    count = #SEPARATORS,
    judge = parse.judge_numbers(text, hook.whole, stored),
    option = function(reading)
      return ('decimal_separator = "%s"'):format(SEPARATORS[reading])
    end,
    reader = function(reading)
      return by(SEPARATORS[reading]), type
    end,
  })
  return slot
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
    local is_typed = column.type == "bigint" or column.type == "numeric"
    local slot = is_typed and flow:add(steps.cast(column.slot, type)) or read(flow, hook, context, column, type)
    flow:put(hook.into or column.name, type, slot)
  end,
}
