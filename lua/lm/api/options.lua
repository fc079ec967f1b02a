--- Checks the options that a method of the hub was given.
local errors = require "lm.errors"
local field = require "lm.manifest.field"

local options = {}

options.LINE = field.shape("some text", field.name.fits)

---@type lm.Field[]
options.KIND = { { "kind", field.name, "" } }

---@type lm.Field[]
options.FORCE = { { "force", field.boolean, "" } }

--- Raises all the mistakes at once, or returns the options in their normal form.
---@param method string
---@param given any
---@param ... lm.Field[]
---@return any
function options.checked(method, given, ...)
  local fields, mistakes = {}, {}
  for _, list in ipairs { ... } do
    table.move(list, 1, #list, #fields + 1, fields)
  end
  local result = field.check(field.record(fields), given == nil and {} or given, "", {
    report = function(path, message)
      mistakes[#mistakes + 1] = ("%s: %s"):format(path == "" and method or path, message)
    end,
  })
  errors.raise_all(mistakes)
  return result
end

return options
