--- Secrets are named by environment variables, and read only at the moment they are used.
local errors = require "lm.errors"
local field = require "lm.manifest.field"

local secret = {}

--- A mistake here is likely the secret itself, so it is never shown.
secret.variable = field.shape("the name of an environment variable", function()
  return true
end, function(name, path, checker)
  if type(name) == "string" and name:find "^[%u_][%u%d_]*$" then
    return name
  end
  checker.report(path, 'is not the name of an environment variable; use capitals, digits and _, as in "ERP_SECRET"')
end)

--- The variable's value; nil if it is unset or empty.
---@param variable string
---@return string?
function secret.optional(variable)
  local value = os.getenv(variable)
  return value ~= "" and value or nil
end

---@param variable string
---@param option string The field that names it.
---@param where string What needs it.
---@return string
function secret.required(variable, option, where)
  local value = secret.optional(variable)
  if not value then
    errors.raise(
      400,
      "%s: the environment variable %s is not set; set it, or name another in %s",
      where,
      variable,
      option
    )
  end
  return value --[[@as string]]
end

return secret
