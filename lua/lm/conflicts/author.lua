--- Who is taken to decide, when they do not say.
local system = require "lm.core.system"

---@return string?
return function()
  return os.getenv "USER" or system.user()
end
