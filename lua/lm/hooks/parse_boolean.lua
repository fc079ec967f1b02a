local Dictionary = require "lm.land.dictionary"
local field = require "lm.manifest.field"
local shared = require "lm.land.hook"

local words = field.list(shared.separator)

---@param hook lm.Declaration
---@return lm.Dictionary
local function dictionary_of(hook)
  return Dictionary.new(true):add(hook.yes, true):add(hook.no, false)
end

return shared.for_each_column {
  summary = "Reads words such as yes and no, in any letter case, as booleans.",
  example = 'lm.hooks.parse_boolean { column = "active", yes = "oui", no = "non" }',
  fields = {
    { "yes", words, "The words for true.", default = { "true", "t", "yes", "y", "on", "1" } },
    { "no", words, "The words for false.", default = { "false", "f", "no", "n", "off", "0" } },
    shared.on_error,
  },
  check = function(hook, report)
    local clash = dictionary_of(hook).clash
    if clash then
      report("", clash .. ", in yes or in no")
    end
  end,
  step = function(column, hook)
    local dictionary = dictionary_of(hook)
    if column.type == "boolean" then
      dictionary = Dictionary.new():add({ true }, true):add({ false }, false)
    end
    local reason = ("is none of %s; list it in yes or no"):format(table.concat(dictionary.keys, ", "))
    return dictionary:step(column.slot, { type = "boolean", reason = reason })
  end,
}
