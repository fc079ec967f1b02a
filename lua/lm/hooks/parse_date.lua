local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local parse = require "lm.core.parse"
local shared = require "lm.land.hook"
local steps = require "lm.core.step"
local text_slot = require "lm.parse.text_slot"

local format = field.shape('a pattern such as "dd/MM/yyyy HH:mm"', field.name.fits, function(text, path, checker)
  local _, mistake = parse.check_format(text)
  if mistake then
    checker.report(path, errors.show(text) .. " " .. mistake)
  end
  return text
end)

---@param formats string[]
---@return boolean
local function any_has_time(formats)
  for _, one in ipairs(formats) do
    if parse.check_format(one) then
      return true
    end
  end
  return false
end

---@type lm.HookDefinition
return {
  summary = "Reads text as dates or times.",
  example = 'lm.hooks.parse_date { column = "due", formats = { "dd/MM/yyyy HH:mm" }, zone = "Europe/Paris" }',
  shorthand = "column",
  fields = {
    { "column", field.column, "The column to read.", required = true },
    {
      "formats",
      field.list(format),
      "Java-style patterns, or names such as excel_date and epoch_seconds, tried in order. "
        .. "Default: the only reading that fits the whole column.",
    },
    { "zone", field.zone, "Where a time without an offset is. Default: the connector's zone, else UTC." },
    { "pivot", field.integer(0, 100), "A year of two digits is 19xx from here up, and 20xx below.", default = 69 },
    { "drop_nanoseconds", field.boolean, "Cuts off digits past the microseconds, which otherwise make a bad cell." },
    { "into", field.column, "The column to write. Default: the one read." },
    shared.on_error,
  },
  apply = function(flow, hook, context)
    local column = flow:column(hook.column, declare.where(hook))
    local zone, formats = hook.zone or context.connector.zone, hook.formats
    local has_time = column.type == "timestamp" or any_has_time(formats or {})
    if column.type == "date" or column.type == "timestamp" then
      local type = has_time and "timestamp" or "date"
      flow:put(hook.into or column.name, type, flow:add(steps.cast(column.slot, type, zone)))
      return
    end
    local text = text_slot(flow, column)
    local function reader(patterns, timed, mismatch)
      local type = timed and "timestamp" or "date"
      local options = { zone = zone, pivot = hook.pivot, drop_nanoseconds = hook.drop_nanoseconds, mismatch = mismatch }
      return parse.dates(text, patterns, type, options), type
    end
    if formats then
      local all = require("lm.parse.mixed").formats(context, column, hook)
      local step, type = reader(all, any_has_time(all), "is not a date in the form " .. table.concat(formats, " or "))
      flow:put(hook.into or column.name, type, flow:add(step))
    else
      local slot, type = require("lm.parse.find_formats").read(flow, hook, context, column.name, text, reader)
      flow:put(hook.into or column.name, type, slot)
    end
  end,
}
