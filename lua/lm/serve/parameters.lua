--- The parameters of an address: how each is declared, and how it is read.
local errors = require "lm.errors"
local names = require "lm.names"

local parameters = {}

---@class lm.ApiParameter
---@field name string
---@field description string
---@field schema { type: string, minimum: integer?, maximum: integer?, default: any, items: table? } As in OpenAPI.
---@field required? boolean

---@type table<string, fun(text: string, parameter: lm.ApiParameter, earlier: any): any>
local READERS = {}

function READERS.string(text)
  return text
end

function READERS.boolean(text, parameter)
  if text ~= "true" and text ~= "false" then
    errors.raise(400, "%s: got %s; use true or false", parameter.name, errors.show(text))
  end
  return text == "true"
end

function READERS.integer(text, parameter)
  local number, most = text:find "^%d+$" and math.tointeger(tonumber(text)), parameter.schema.maximum
  if not number or number > (most or number) then
    local upto = most and " to " .. most or ""
    errors.raise(400, "%s: got %s; use a whole number from 0%s", parameter.name, errors.show(text), upto)
  end
  return number
end

function READERS.array(text, _, earlier)
  local list = earlier or {}
  list[#list + 1] = text ~= "" and text or nil
  return list
end

---@param values table<string, any>
---@param declared lm.ApiParameter[]
---@param one { name: string, value: string }
local function add(values, declared, one)
  local parameter = names.find(declared, one.name)
  if not parameter then
    errors.raise(400, "there is no parameter %s; %s", errors.show(one.name), names.advice(one.name, names.of(declared)))
  elseif not utf8.len(one.value) then
    errors.raise(400, "%s: got %s; use UTF-8", parameter.name, errors.show(one.value))
  elseif values[parameter.name] ~= nil and parameter.schema.type ~= "array" then
    errors.raise(400, "%s is given twice; keep one", parameter.name)
  else
    values[parameter.name] = READERS[parameter.schema.type](one.value, parameter, values[parameter.name])
  end
end

---@param declared lm.ApiParameter[]
---@param given { name: string, value: string }[]
---@return table<string, any>
function parameters.read(declared, given)
  local values = {}
  for _, one in ipairs(given) do
    if one.name .. one.value ~= "" then
      add(values, declared, one)
    end
  end
  for _, parameter in ipairs(declared) do
    if values[parameter.name] == nil and parameter.required then
      errors.raise(400, "%s is missing. %s", parameter.name, parameter.description)
    end
    values[parameter.name] = values[parameter.name] == nil and parameter.schema.default or values[parameter.name]
  end
  return values
end

return parameters
