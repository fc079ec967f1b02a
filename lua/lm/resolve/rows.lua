--- How people name a source's row, as in `t_crm:K2`, and the key by which it is found.
local batches = require "lm.core.batch"
local errors = require "lm.errors"
local keys = require "lm.core.key"
local names = require "lm.names"
local values = require "lm.core.value"

local rows = {}

---@class lm.RowName
---@field source string A table's name.
---@field identity string

--- Identities match only as written.
---@param slot integer Of their text.
---@return lm.Step
function rows.keys(slot)
  return keys.step { parts = { { slot = slot, folding = "exact" } } }
end

---@param identity string
---@return string
function rows.key(identity)
  local batch <close> = batches.new(1)
  return batch:add({ identity }, "text"):run(rows.keys(1)):get(2, 1)
end

--- Raises unless the source is one of `places`.
---@param places string[]
---@param source any
---@param identity any
---@return lm.RowName
function rows.name(places, source, identity)
  source = tostring(source)
  local number, text = names.which_table(places, source), values.printed(identity)
  if not number then
    errors.raise(404, "there is no source called %s; %s", errors.show(source), names.advice(source, places))
  elseif not text then
    errors.raise(400, "got %s; use the identity of a row of %s", errors.show(identity), places[number])
  end
  return { source = places[number], identity = text }
end

---@param source string
---@param identity string
---@return string
function rows.spell(source, identity)
  return source .. ":" .. identity
end

return rows
