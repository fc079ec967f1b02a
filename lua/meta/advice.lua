---@meta lm.core.advice

--- The words with which the core's refusals point to a manifest's field, by field.
---@class lm.core.advice
---@field fold string
---@field totals string
---@field encoding string The name of an encoding follows, in quotes.
local advice = {}

return advice
