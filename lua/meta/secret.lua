---@meta lm.core.secret

local secret = {}

--- 192 random bits.
---@return string hex
function secret.token() end

--- SHA-256.
---@param bytes string
---@return string base64
function secret.digest(bytes) end

--- Compares in a time that depends only on the lengths.
---@param a string
---@param b string
---@return boolean
function secret.same(a, b) end

return secret
