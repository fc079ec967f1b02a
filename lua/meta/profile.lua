---@meta lm.core.profile

--- As core/draft/profile.h says.
---@class lm.ColumnFacts
---@field filled integer
---@field bytes integer
---@field shortest integer
---@field longest integer
---@field codes integer
---@field fractions integer
---@field respelled integer
---@field limit integer
---@field sample table<integer, integer> How many cells have each hash up to `limit`.

---@class lm.Profile
local Profile = {}

---@param batch lm.Batch
---@param slot integer Of text.
---@return integer filled How many cells were not null, so far.
function Profile:add(batch, slot) end

---@return lm.ColumnFacts
function Profile:facts() end

function Profile:close() end

local profiles = {}

---@param most integer A power of two. It samples fewer values.
---@return lm.Profile
function profiles.new(most) end

--- Keeps the rows whose text has one of the hashes.
---@param slot integer
---@param hashes integer[] In order.
---@return lm.Step
function profiles.pick(slot, hashes) end

return profiles
