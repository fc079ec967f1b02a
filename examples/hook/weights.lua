local lm = require "lm"

local weights = {}

local GRAMS = { g = lm.decimal "1", kg = lm.decimal "1000", lb = lm.decimal "453.59237" }

--- A hook that turns a weight with its unit into exact grams.
function weights.to_grams(options)
  return lm.hooks.cell {
    column = options.column,
    type = "numeric",
    pure = true,
    fn = function(value)
      local number, unit = value:match "^(%d+%.?%d*) (%a+)$"
      if not GRAMS[unit] then
        return nil, "not a weight in g, kg or lb"
      end
      return lm.decimal(number) * GRAMS[unit]
    end,
  }
end

return weights
