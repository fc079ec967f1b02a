--- Brings a new mask to gathered rows, which have had some later hooks already, and finds what it cannot reach.
local errors = require "lm.errors"
local moves = require "lm.land.moves"
local names = require "lm.names"
local passed = require "lm.connector.passed"

local late_mask = {}

--- What some hooks have renamed a column to.
---@param name string
---@param hooks lm.Declaration[]
---@return string
local function renamed(name, hooks)
  for _, hook in ipairs(hooks) do
    local before = names.caseless(name)
    for old, new in pairs(hook._kind == "rename" and hook.map or {}) do
      name = names.caseless(old) == before and new or name
    end
  end
  return name
end

--- The names under which the rows have a mask's column. Each had the renames of its own run.
---@param added lm.AddedHook
---@param known { name: string }[] The rows' columns.
---@return { name: string }[]
local function whereabouts(added, known)
  local own, found = (added.hook.into or added.hook.column)[1], {}
  local possible = { renamed(own, added.later), not moves.arrive_at(own, added.later) and own or nil }
  for _, turn in ipairs(added.former) do
    for _, move in ipairs(turn.renames and turn.moves or {}) do
      possible[#possible + 1] = names.caseless(move[1]) == names.caseless(own) and move[2] or nil
    end
  end
  for _, name in ipairs(possible) do
    found[#found + 1] = names.find(known, name) and not names.find(found, name) and { name = name } or nil
  end
  return found
end

--- The mask as it applies to the rows; nil if its column is gone.
---@param added lm.AddedHook
---@param known { name: string }[] The rows' columns.
---@return lm.Declaration?
function late_mask.hook(added, known)
  local hook, columns = added.hook, {}
  if hook.into and names.find(known, hook.column[1]) and renamed(hook.into[1], added.later) == hook.into[1] then
    return hook
  end
  for i, column in ipairs(whereabouts(added, known)) do
    columns[i] = column.name
  end
  return columns[1] and passed.on_columns(hook, columns)
end

--- Follows clear values through a hook.
---@param clear table<string, true> Columns, without case.
---@param hook lm.Declaration
---@param masks boolean Whether it counts as a mask.
local function follow(clear, hook, masks)
  local written = masks and (hook.into or hook.column) or hook._kind == "drop" and hook.column or {}
  moves.follow(clear, hook)
  for _, name in ipairs(written) do
    clear[names.caseless(name)] = nil
  end
end

--- The columns that hooks have made of a mask's clear values.
---@param added lm.AddedHook
---@return table<string, true> Without case.
local function copies(added)
  local mask = added.hook
  local clear = { [names.caseless((mask.into or mask.column)[1])] = true }
  for _, turn in ipairs(added.former) do
    for _, move in ipairs(turn.moves or {}) do
      clear[names.caseless(move[2])] = clear[names.caseless(move[2])] or clear[names.caseless(move[1])]
    end
  end
  for _, hook in ipairs(added.later) do
    local masks = hook._kind == "mask" and hook.keep_first <= mask.keep_first and hook.keep_last <= mask.keep_last
    follow(clear, hook, masks)
  end
  return clear
end

--- Names the copies that stay clear, since they cannot be made again. If they are all that is left of the column,
--- they must be hidden.
---@param job lm.Job
---@param added lm.AddedHook
---@param stored { name: string }[] The rows' columns.
---@param applied lm.Declaration[] All that the rows now get.
function late_mask.check(job, added, stored, applied)
  local made, itself, clear, shown = copies(added), whereabouts(added, stored), {}, {}
  for _, column in ipairs(stored) do
    local key = names.caseless(column.name)
    clear[key] = not names.find(itself, column.name) and made[key] or nil
  end
  for _, hook in ipairs(applied) do
    follow(clear, hook, hook._kind == "mask")
  end
  for i, name in ipairs(names.sorted(clear)) do
    shown[i] = errors.show(name)
  end
  local message = ("%s: the earlier rows keep what was made of %s before its mask; to hide that, mask %s too"):format(
    job.node.place,
    errors.show((added.hook.into or added.hook.column)[1]),
    table.concat(shown, ", ")
  )
  if shown[1] and not itself[1] then
    errors.raise(409, "%s", message)
  elseif shown[1] then
    job.notify(message)
  end
end

return late_mask
