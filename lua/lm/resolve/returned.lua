--- Rows that leave their sources and return get a new entity id. The decisions on their entity follow them.
local decisions = require "lm.store.decisions"
local names = require "lm.names"
local portable = require "lm.resolve.portable"
local review = require "lm.resolve.review"
local row_key = require "lm.entity.row_key"
local rows = require "lm.resolve.rows"
local tables = require "lm.store.tables"

--- A row of an entity that has gone.
---@class lm.FormerRow: lm.RowName
---@field entity integer
---@field place integer Its source's.
---@field ended integer When it left the entity...
---@field last integer ...and when the last row did.
---@field has_defected boolean It left earlier, and has been in another entity since.

--- The decisions whose entity has gone, by its id.
---@param job lm.Job
---@param state lm.ResolutionState
---@return table<integer, lm.Decision[]>
---@return table<integer, string> living The entities that have decisions and are still there.
local function orphans(job, state)
  local found = {}
  for _, one in ipairs(decisions.all(job.session, job.node.place)) do
    local id = one.row ~= "" and math.tointeger(one.key)
    if id then
      found[id] = found[id] or {}
      table.insert(found[id], one)
    end
  end
  local living = portable.names(job.session, state, found --[[@as table<integer, true>]])
  for id in pairs(living) do
    found[id] = nil
  end
  return found, living
end

--- The rows that those entities had: first those of the one that went last, by the order of their sources.
---@param job lm.Job
---@param state lm.ResolutionState
---@param gone table<integer, any>
---@return lm.FormerRow[]
local function former_rows(job, state, gone)
  local flow <close> = tables.read(job.session, state.past)
  local slots, found, ends, latest = {}, {}, {}, {}
  for _, name in ipairs { "entity", "source", "identity", "ended" } do
    slots[name] = flow:column(name).slot
  end
  for batch in flow:batches() do
    for row, id in ipairs(batch:values(slots.entity)) do
      local source, identity = batch:get(slots.source, row), batch:get(slots.identity, row)
      local name = rows.spell(source, identity)
      latest[name] = (gone[id] or latest[name]) and id
      if gone[id] then
        ends[id] = batch:get(slots.ended, row)
        found[#found + 1] = { entity = id, source = source, identity = identity, ended = ends[id] }
      end
    end
  end
  for _, one in ipairs(found) do
    one.place, one.last = names.which_table(state.sources, one.source) or 0, ends[one.entity]
    one.has_defected = one.ended ~= one.last and latest[rows.spell(one.source, one.identity)] ~= one.entity
  end
  table.sort(found, function(a, b)
    if a.entity ~= b.entity then
      return a.last > b.last or a.last == b.last and a.entity < b.entity
    end
    return a.place < b.place or a.place == b.place and a.ended > b.ended
  end)
  return found
end

--- Gives the decisions on each entity that has gone to a new one that has a row of it. A row that had gone over to
--- another entity does not take them along, but where it has since come back first, the others may join it.
---@param job lm.Job
---@param state lm.ResolutionState Its ledgers are this run's.
---@param last_id integer The last that an earlier run gave out.
---@return boolean moved
return function(job, state, last_id)
  if not state.past then
    return false
  end
  local gone, living = orphans(job, state)
  local former, waits, taken = next(gone) and former_rows(job, state, gone) or {}, {}, {}
  for _, one in ipairs(former) do
    local now = one.has_defected and review.standing(job.session, state, one)
    if now and now.since > one.last and not living[now.entity] then
      waits[one.entity .. " " .. now.entity] = true
    end
  end
  local layout = { key = { { column = "id", folding = "number" } }, columns = { { name = "id", type = "bigint" } } }
  for _, one in ipairs(former) do
    local old = one.entity
    local now = gone[old] and not one.has_defected and review.standing(job.session, state, one)
    if now and (now.entity > last_id or waits[old .. " " .. now.entity]) and not taken[now.entity] then
      local key = tostring(now.entity)
      local row = row_key.ids(layout, { key })[1]
      for _, decision in ipairs(gone[old]) do
        decisions.move(job.session, decision.id --[[@as integer]], row, key)
      end
      gone[old], taken[now.entity] = nil, true
    end
  end
  return next(taken) ~= nil
end
