--- What the hooks that gathered rows have had do to a column, from the place of an added hook onwards.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local moves = require "lm.land.moves"
local names = require "lm.names"

local fate = {}

--- Where a column is dropped or overwritten. What the rows hold under its name is then another column.
---@param name string
---@param added lm.AddedHook
---@return integer? place Of the hook that does it.
---@return boolean is_copied Whether its values are brought to another column before that.
function fate.ending(name, added)
  local key, is_copied = names.caseless(name), false
  for _, place in ipairs(added.had) do
    local hook, is_written = added.all[place], false
    local goes_to, is_kept
    for _, move in ipairs(moves.of(hook)) do
      local from, to = names.caseless(move[1]), names.caseless(move[2])
      goes_to, is_written = from == key and to or goes_to, is_written or to == key
      is_kept = is_kept or from == key and to == key or to == key and hook._kind == "coalesce" and not hook.into
    end
    if hook._kind == "rename" and goes_to then
      key = goes_to
    elseif is_written and not is_kept or hook._kind == "drop" and names.caseless(hook.column[1]) == key then
      return place, is_copied
    else
      is_copied = is_copied or goes_to ~= nil and goes_to ~= key
    end
  end
  return nil, is_copied
end

--- Whether an added hook only rewrites a column of which nothing is kept.
---@param added lm.AddedHook
---@return boolean
function fate.is_in_vain(added)
  local hook = added.hook
  local rewrites = hook._kind == "cell" or declare.definition("hook", hook._kind).by_column
  if not rewrites or hook.into then
    return false
  end
  local place, is_copied = fate.ending(moves.listed(hook.column)[1], added)
  return place ~= nil and not is_copied
end

--- Stops at an added rename whose columns the rows have already had moved or copied, under the names from before it.
---@param rename lm.Declaration As it applies to the rows.
---@param later lm.Declaration[] The hooks after it that they have had.
function fate.check_rename(rename, later)
  local named = {}
  for old, new in pairs(rename.map) do
    named[names.caseless(old)], named[names.caseless(new)] = true, true
  end
  for _, hook in ipairs(later) do
    for _, move in ipairs(moves.of(hook)) do
      local from, to = names.caseless(move[1]), names.caseless(move[2])
      local name = from ~= to and (named[from] and move[1] or named[to] and move[2])
      if name then
        local message = "%s: the rows from earlier runs cannot be read again, and a later %s has already moved values "
          .. "to or from their %s; put the added hook after that one, or drop those rows by running once with "
          .. 'mode = "replace"'
        errors.raise(409, message, declare.where(rename), hook._kind, errors.show(name))
      end
    end
  end
end

return fate
