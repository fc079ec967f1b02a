local Dictionary = require "lm.land.dictionary"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"
local shared = require "lm.land.hook"
local values = require "lm.core.value"

--- Its normal form has every key as text.
local map = field.shape('pairs such as { FR = "France", [49] = "Germany" }', function(value)
  return type(value) == "table" and next(value) ~= nil
end, function(given, path, checker)
  local spelled = {}
  for key, value in pairs(given) do
    if not field.value.fits(key) or key == "" then
      checker.report(path, ("got the key %s; use text that is not empty, or an integer"):format(errors.show(key)))
    elseif type(key) ~= "string" and given[tostring(key)] ~= nil then
      checker.report(path, ("has %s twice; keep one"):format(errors.show(key)))
    else
      spelled[tostring(key)] = value
    end
  end
  return field.check(field.pairs(field.value), spelled, path, checker)
end)

--- The hook's table, and the type that holds all that it gives.
---@param hook lm.Declaration
---@return lm.Dictionary
---@return lm.Type?
local function dictionary_of(hook)
  local dictionary, type = Dictionary.new(hook.ignore_case), values.type(hook.default)
  for _, key in ipairs(names.sorted(hook.map)) do
    local own = values.type(hook.map[key])
    dictionary:add({ key }, hook.map[key])
    type = type and own and values.common_type(type, own) or type or own
  end
  return dictionary, type
end

return shared.for_each_column {
  summary = "Replaces values by a table. Those that it lacks stay as they are.",
  example = 'lm.hooks.translate { column = "country", map = { UK = "GB", EL = "GR" } }',
  fields = {
    { "map", map, 'From each value to its replacement. "" is null.', required = true },
    { "default", field.value, "What replaces the values that the table lacks." },
    { "strict", field.boolean, "Whether a value that the table lacks is a bad cell." },
    { "ignore_case", field.boolean, "Whether letter case and spaces at the ends are ignored." },
    shared.on_error,
  },
  check = function(hook, report)
    local clash = dictionary_of(hook).clash
    if clash then
      report("map", clash)
    elseif hook.strict and hook.default ~= nil then
      report("default", "has no use beside strict = true; keep one")
    end
  end,
  step = function(column, hook)
    local dictionary, type = dictionary_of(hook)
    if not hook.strict and hook.default == nil and (type or column.type) ~= column.type then
      type = "text"
    end
    local reason = hook.strict and "is not in the map; add it there" or nil
    return dictionary:step(column.slot, { type = type or column.type, reason = reason, fallback = hook.default })
  end,
}
