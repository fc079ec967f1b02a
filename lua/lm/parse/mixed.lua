--- Where a source mixes stored numbers or dates with text, the column is text, and the stored values
--- are spelled as lm spells them. A hook's separator or formats speak only for the other cells.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"

local mixed = {}

local DATE, TIME = "yyyy-MM-dd", "yyyy-MM-dd['T'][ ]HH:mm[:ss[.S]][X]"

---@param met lm.Met
---@param more? lm.Met
---@return lm.Met met With `more` added.
function mixed.add(met, more)
  for kind in pairs(more or {}) do
    met[kind] = true
  end
  return met
end

--- What the source met in the columns from which the hooks have brought values into this one.
---@param context lm.LandContext
---@param column lm.Column
---@return lm.Met
local function met_in(context, column)
  local family, met = require "lm.land.families"(context.connector.hooks), {}
  for _, original in ipairs(context.originals or {}) do
    mixed.add(met, original.met and family(original.name) == family(column.name) and original.met or nil)
  end
  return met
end

---@param met lm.Met
---@return lm.StoredNumbers
function mixed.stored_numbers(met)
  return not met.numeric and "none" or met.grouped and "unsure" or "some"
end

---@param context lm.LandContext
---@param column lm.Column
---@return lm.StoredNumbers
function mixed.numbers(context, column)
  return mixed.stored_numbers(met_in(context, column))
end

--- The hook's formats, and then those of the column's stored dates and times.
---@param context lm.LandContext
---@param column lm.Column
---@param hook lm.Declaration With formats.
---@return string[]
function mixed.formats(context, column, hook)
  local met, formats = met_in(context, column), {}
  for i, format in ipairs(hook.formats) do
    if (met.date or met.timestamp) and format:find "^y+%-d+%-M" then
      local message = "%s: %s mixes stored dates with text, and %s would swap their days and months; store all as dates"
      errors.raise(400, message, declare.where(hook), column.name, errors.show(format))
    end
    formats[i] = format
  end
  formats[#formats + 1] = met.date and DATE or nil
  formats[#formats + 1] = met.timestamp and TIME or nil
  return formats
end

return mixed
