--- The table of a hook that looks cells up.
local errors = require "lm.errors"
local names = require "lm.names"
local values = require "lm.core.value"

---@class lm.Dictionary
---@field keys string[] As the kernel compares them.
---@field values any[]
---@field loose boolean Whether letter case and spaces at the ends are ignored.
---@field clash? string Says which key was given two meanings, if one was.
---@field private places table<string, integer>
local Dictionary = {}
Dictionary.__index = Dictionary

---@param loose? boolean
---@return lm.Dictionary
function Dictionary.new(loose)
  return setmetatable({ keys = {}, values = {}, places = {}, loose = loose or false }, Dictionary)
end

--- Gives each of `keys` that meaning.
---@param keys any[]
---@param value any Nil for null.
---@return lm.Dictionary self
function Dictionary:add(keys, value)
  for _, given in ipairs(keys) do
    local key = values.printed(given) or ""
    key = self.loose and names.caseless(key:match "^%s*(.-)%s*$") or key
    if self.places[key] and values.printed(self.values[self.places[key]]) ~= values.printed(value) then
      self.clash = self.clash or ("gives %s two meanings; keep one"):format(errors.show(key))
    elseif key ~= "" and not self.places[key] then
      local place = #self.keys + 1
      self.keys[place], self.values[place], self.places[key] = key, value, place
    end
  end
  return self
end

---@param slot integer
---@param options lm.Translating
---@return lm.Step
---@return lm.Type
function Dictionary:step(slot, options)
  options.loose = self.loose
  return require("lm.core.hook").translate(slot, self.keys, self.values, options), options.type
end

return Dictionary
