--- The stages of the lookup hook.
local current = require "lm.current"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local fields = require "lm.join.fields"
local find = require "lm.join.find"
local joins = require "lm.core.join"
local lookup = require "lm.join.lookup"
local match = require "lm.match"
local names = require "lm.names"

--- The lookup, with what a fault says and the slot that it names.
---@class lm.HookLookup: lm.Lookup
---@field subject integer
---@field several string
---@field none? string

---@param flow lm.Flow
---@param hook lm.Declaration
---@param stored lm.StoredTable
---@return lm.HookLookup
local function plan(flow, hook, stored)
  local mistakes = {}
  local function report(path, message)
    mistakes[#mistakes + 1] = ("%s: %s: %s"):format(declare.where(hook), path, message)
  end
  local planned = lookup.plan(hook, flow, stored, report) --[[@as lm.HookLookup]]
  local taken = { table.unpack(flow.columns) } ---@type { name: string }[]
  for _, one in ipairs(planned.mapped) do
    if names.find(taken, one.name) then
      local message = "there is already a column %s; give %s's %s another name in `map`"
      report("map", message:format(errors.show(one.name), stored.name, one.column.name))
    end
    taken[#taken + 1] = one
  end
  errors.raise_all(mistakes)
  planned.subject = flow:column((planned.from[1] or planned.ranges[1].value).name).slot
  planned.several = ("matches several rows of %s; to take the first, set first = true"):format(stored.name)
  planned.none = hook.required and "matches no row of " .. stored.name or nil
  return planned
end

---@param flow lm.Flow
---@param hook lm.Declaration
---@param job lm.Job
---@return lm.HookLookup
---@return integer first The slot of the first new column.
local function in_store(flow, hook, job)
  local planned, from, to = plan(flow, hook, job:input(hook.table)), {}, {}
  for i, own in ipairs(planned.from) do
    local other = planned.to[i].type
    from[i], to[i] = match.rule(own.type, other, false, hook.loose), match.rule(other, own.type, false, hook.loose)
  end
  local index <close>, width = lookup.index(planned, function(stored, selection)
    return job:read(stored, selection)
  end, { rules = to, zone = flow.zone, first = hook.first })
  local matches = find(flow, index, lookup.sought(planned, flow, { rules = from, zone = flow.zone }), "one")
  local single = joins.single(matches, planned.subject, not hook.first and planned.several or nil, planned.none)
  return planned, flow:step(flow:own(joins.gather(index, flow:add(single))), width)
end

---@param flow lm.Flow
---@param hook lm.Declaration
---@param job lm.Job
---@return lm.HookLookup
---@return integer first
local function in_database(flow, hook, job)
  local options = { table = hook.table, key = hook.to, cache = hook.cache, zone = flow.zone }
  local cache = flow:own(require("lm.join.cache").new(options))
  local planned, positions = plan(flow, hook, cache.database), {}
  current.depend_on_database(job)
  for i, column in ipairs(match.columns(flow, planned.from)) do
    positions[i] = { name = i, slot = column.slot }
    if planned.to[i].type == "date" then
      errors.raise_all { match.mismatch(column, flow.name, planned.to[i], cache.database.name) }
    end
  end
  local function add_columns(batch)
    local probes, chosen = batch:records(positions), {}
    for row, rows in ipairs(cache:find(probes)) do
      local reason = #rows > 1 and not hook.first and planned.several or #rows == 0 and planned.none
      chosen[row] = not reason and rows[1] or {}
      if reason and probes[row][1] ~= nil then
        batch:fault(row, planned.subject, reason)
      end
    end
    for _, one in ipairs(planned.mapped) do
      local cells = {}
      for row, found in ipairs(chosen) do
        cells[row] = found[one.column.name]
      end
      batch:add(cells, one.column.type)
    end
  end
  return planned, flow:each(add_columns, #planned.mapped)
end

---@param flow lm.Flow
---@param hook lm.Declaration
return function(flow, hook)
  local planned, first = (fields.is_database(hook.table) and in_database or in_store)(flow, hook, assert(current.job))
  for i, one in ipairs(planned.mapped) do
    flow:put(one.name, lookup.type(one), first + i - 1)
  end
end
