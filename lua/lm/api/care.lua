--- The hub's methods that look after a store.
local field = require "lm.manifest.field"
local shared = require "lm.api.options"

---@class lm.Hub
local Hub = require "lm.api.class"

local checked, FORCE = shared.checked, shared.FORCE

--- Verifies all that the store holds, and raises if any of it is damaged.
---@return lm.Checked
function Hub:check()
  return require "lm.hub.check"(self)
end

--- Copies the store as it is now, and verifies the copy. An existing file is replaced only with `force`.
---@param to string
---@param options? { force: boolean? }
---@return lm.Checked
function Hub:backup(to, options)
  to = checked("backup", { to = to }, { { "to", field.path, "", required = true } }).to
  return require "lm.hub.backup"(self, to, checked("backup", options, FORCE).force)
end
