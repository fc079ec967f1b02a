--- Brings a new mask to gathered rows, which have had other hooks already, and finds what it cannot reach.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local lineage = require "lm.connector.lineage"
local names = require "lm.names"
local passed = require "lm.connector.passed"

local late_mask = {}

local holds = lineage.holds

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

--- The rows' columns that are one which a hook names: that which new rows have it in, and those of earlier renames.
---@param name string
---@param origins lm.Descent Its own, where the hook stands.
---@param added lm.AddedHook
---@param known { name: string }[] The rows' columns.
---@param had lm.Lineage Theirs.
---@return string[]
local function whereabouts(name, origins, added, known, had)
  local last, found = names.caseless(renamed(name, added.later)), {}
  for _, column in ipairs(known) do
    local is_it = names.caseless(column.name) == last or holds(lineage.origins(had, column.name), origins) == "same"
    found[#found + 1] = is_it and column.name or nil
  end
  return found
end

--- The mask as it applies to the rows; nil if its column is gone.
---@param added lm.AddedHook
---@param known { name: string }[] The rows' columns.
---@param had lm.Lineage Theirs.
---@return lm.Declaration?
function late_mask.hook(added, known, had)
  local hook, before = added.hook, lineage.after({}, { table.unpack(added.all, 1, added.place - 1) })
  local name, into = hook.column[1], hook.into and hook.into[1]
  local columns = whereabouts(name, lineage.origins(before, name), added, known, had)
  if into and columns[1] and not columns[2] and renamed(into, added.later) == into then
    return passed.on_columns(hook, columns, hook.into)
  elseif into then
    columns = whereabouts(into, lineage.origins(lineage.after(before, { hook }), into), added, known, had)
  end
  return columns[1] and passed.on_columns(hook, columns)
end

--- What a cell is to hold: what it had, unless it has changed or that from which the mask makes it has.
local function unless_changed(masked, old, new, old_read, new_read)
  if old == new and old_read == new_read then
    return old
  end
  return masked
end

--- Applies a mask that the rows have had, but only to the cells that added hooks have changed. In the others, later
--- hooks may have put values that are to be seen.
---@param flow lm.Flow
---@param hook lm.Declaration
---@param context lm.LandContext
function late_mask.apply_to_changed(flow, hook, context)
  local find, originals = names.find, context.originals or {}
  for _, read in ipairs(hook.column) do
    local name = hook.into and hook.into[1] or read
    local old, old_read = find(originals, name), find(originals, read)
    local new, new_read = find(flow.columns, name), find(flow.columns, read)
    if new_read then
      declare.definition("hook", hook._kind).apply(flow, passed.on_columns(hook, { read }, hook.into), context)
    end
    if old and new and old_read and new_read then
      local given = { fn = unless_changed, pure = false, arguments = {} }
      for i, column in ipairs { flow:column(name), old, new, old_read, new_read } do
        given.arguments[i] = { value = column.slot }
      end
      local slot, type = require("lm.call").value(flow, given)
      flow:put(name, type, slot)
    end
  end
end

--- Names the copies that stay clear, since they cannot be made again. If they are all that is left of the column,
--- they must be hidden.
---@param job lm.Job
---@param added lm.AddedHook
---@param had lm.Lineage The rows', after all the added hooks.
---@param is_applied boolean
function late_mask.check(job, added, had, is_applied)
  local own, shown, advice = (added.hook.into or added.hook.column)[1], {}, ""
  local meant = lineage.after({}, { table.unpack(added.all, 1, added.place) })
  local origins = lineage.origins(meant, own)
  -- What was copied before the mask is clear in new rows too.
  meant[names.caseless(own)] = {}
  meant = lineage.after(meant, { table.unpack(added.all, added.place + 1) })
  local now = lineage.after({}, added.all)
  for _, key in ipairs(names.sorted(had)) do
    if holds(had[key], origins) == "copy" and not holds(lineage.origins(meant, key), origins) then
      shown[#shown + 1] = errors.show(key)
      advice = holds(lineage.origins(now, key), origins) and advice or ", after putting back the hook that made it"
    end
  end
  local message = ("%s: the earlier rows keep what was made of %s before its mask; to hide that, mask %s too%s"):format(
    job.node.place,
    errors.show(own),
    table.concat(shown, ", "),
    advice
  )
  if shown[1] and not is_applied then
    errors.raise(409, "%s", message)
  elseif shown[1] then
    job.notify(message)
  end
end

return late_mask
