--- Gathered rows have the names that all their hooks left them. An added hook needs those of the place where it stands.
local fate = require "lm.connector.fate"
local lineage = require "lm.connector.lineage"
local names = require "lm.names"

--- The only name under which a column's values stand at some place.
---@param origins lm.Descent The column's.
---@param there lm.Lineage
---@return string?
local function name_there(origins, there)
  local found = {}
  for _, candidates in ipairs { origins, there } do
    for name in pairs(candidates) do
      local is_made = name:find "^%+" and not there[name]
      found[name] = not is_made and lineage.holds(origins, lineage.origins(there, name)) == "same" or nil
    end
  end
  local name = next(found)
  return not next(found, name) and name or nil
end

--- From the rows' names to those that the hook is to see, where they differ.
---@param added lm.AddedHook
---@param known { name: string }[] The rows' columns.
---@param had lm.Lineage Theirs.
---@param source_columns lm.StoredColumn[] In this run.
---@param stored lm.StoredColumn[] Those that they had before any added hook.
---@return table<string, string>
---@return table<string, string> aside The columns that later hooks filled, by the caseless name it would take them for.
return function(added, known, had, source_columns, stored)
  local there, now = lineage.after({}, { table.unpack(added.all, 1, added.place - 1) }), lineage.after({}, added.all)
  local holders, map = {}, {}
  for _, column in ipairs(known) do
    local key = names.caseless(column.name)
    -- The source may have taken on the name that a rename once gave.
    local is_own = lineage.origins(now, key)[key] == "same" and names.find(source_columns, key)
    local name = is_own and key or name_there(lineage.origins(had, key), there)
    if name then
      holders[name] = holders[name] == nil and column
    end
  end
  for name, column in pairs(holders) do
    if column and names.caseless(column.name) ~= name then
      map[column.name] = (names.find(source_columns, name) or { name = name }).name
    end
  end
  for name, column in pairs(holders) do
    local other = column and names.find(known, name)
    if other and other ~= column and not map[other.name] then
      map[other.name] = other.name .. " (later)"
    end
  end
  local aside = {}
  for _, column in ipairs(known) do
    local seen = names.caseless(map[column.name] or column.name)
    if names.find(stored, column.name) and fate.ending(seen, added) then
      map[column.name], aside[seen] = column.name .. " (later)", column.name
    end
  end
  return map, aside
end
