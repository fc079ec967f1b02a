--- Where the values in a connector's columns came from, over all the hooks that its rows have had.
local copy = require "lm.copy"
local moves = require "lm.land.moves"
local names = require "lm.names"

local lineage = {}

--- The origins of a column: the source's columns, and with a "+" before them those that a hook made. It holds
--- either their very values, or a copy that no mask of its own has hidden.
---@alias lm.Descent table<string, "same"|"copy">

--- By column. One that is left out is the source's own. All names are without case.
---@alias lm.Lineage table<string, lm.Descent>

---@param known lm.Lineage
---@param name string
---@return lm.Descent
function lineage.origins(known, name)
  local key = names.caseless(name)
  return known[key] or { [key] = "same" }
end

--- How a column holds what another is, if it does.
---@param origins lm.Descent
---@param other lm.Descent
---@return "same"|"copy"|nil
function lineage.holds(origins, other)
  local found
  for origin, how in pairs(other) do
    found = found ~= "same" and how == "same" and origins[origin] or found
  end
  return found
end

---@param own lm.Descent
---@param more lm.Descent
---@param kind? "copy" How it has those. Default: as they say.
---@return lm.Descent
local function joined(own, more, kind)
  local all = {}
  for origin, how in pairs(more) do
    all[origin] = kind or how
  end
  for origin, how in pairs(own) do
    all[origin] = all[origin] == "same" and "same" or how
  end
  return all
end

--- The columns that a hook changes.
---@param known lm.Lineage
---@param hook lm.Declaration
---@return lm.Lineage
local function changes(known, hook)
  local changed, renames = {}, hook._kind == "rename"
  for _, name in ipairs(renames and names.sorted(hook.map) or hook._kind == "drop" and hook.column or {}) do
    changed[names.caseless(name)] = {}
  end
  for _, move in ipairs(moves.of(hook)) do
    local to = names.caseless(move[2])
    local own
    if hook.into or hook._kind == "lookup" then
      own = joined(changed[to] or known[to] or {}, { ["+" .. to] = "same" })
    else
      own = changed[to] or renames and {} or lineage.origins(known, to)
    end
    changed[to] = joined(own, lineage.origins(known, move[1]), not renames and "copy" or nil)
  end
  for _, name in ipairs(hook._kind == "mask" and (hook.into or hook.column) or {}) do
    local key, own = names.caseless(name), {}
    for origin, how in pairs(changed[key] or lineage.origins(known, name)) do
      own[origin] = how == "same" and how or nil
    end
    changed[key] = own
  end
  return changed
end

---@param before lm.Lineage
---@param hooks lm.Declaration[]
---@return lm.Lineage
function lineage.after(before, hooks)
  local known = copy(before)
  for _, hook in ipairs(hooks) do
    for key, origins in pairs(changes(known, hook)) do
      known[key] = origins
    end
  end
  return known
end

--- That of a table which has rows of both.
---@param one lm.Lineage
---@param other lm.Lineage
---@return lm.Lineage
function lineage.merged(one, other)
  local both = {}
  for _, known in ipairs { one, other } do
    for key in pairs(known) do
      both[key] = joined(lineage.origins(one, key), lineage.origins(other, key))
    end
  end
  return both
end

return lineage
