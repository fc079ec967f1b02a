--- Rows that leave their sources and return get a new entity id. The decisions on their entity follow them.
local decisions = require "lm.store.decisions"
local portable = require "lm.resolve.portable"
local review = require "lm.resolve.review"
local row_key = require "lm.entity.row_key"
local tables = require "lm.store.tables"

--- The decisions whose entity has gone, by its id.
---@param job lm.Job
---@param state lm.ResolutionState
---@return table<integer, lm.Decision[]>
local function orphans(job, state)
  local found = {}
  for _, one in ipairs(decisions.all(job.session, job.node.place)) do
    local id = one.row ~= "" and math.tointeger(one.key)
    if id then
      found[id] = found[id] or {}
      table.insert(found[id], one)
    end
  end
  for id in
    pairs(portable.names(job.session, state, found --[[@as table<integer, true>]]))
  do
    found[id] = nil
  end
  return found
end

--- The rows that those entities had, in the order in which they left them.
---@param job lm.Job
---@param past lm.StoredTable
---@param gone table<integer, any>
---@return { entity: integer, source: string, identity: string }[]
local function former_rows(job, past, gone)
  local flow <close> = tables.read(job.session, past)
  local entity, source, identity = flow:column("entity").slot, flow:column("source").slot, flow:column("identity").slot
  local found = {}
  for batch in flow:batches() do
    for row, id in ipairs(batch:values(entity)) do
      found[#found + 1] = gone[id]
          and { entity = id, source = batch:get(source, row), identity = batch:get(identity, row) }
        or nil
    end
  end
  return found
end

--- Gives the decisions on each entity that has gone to a new one that has a row of it.
---@param job lm.Job
---@param state lm.ResolutionState Its ledgers are this run's.
---@param last_id integer The last that an earlier run gave out.
---@return boolean moved
return function(job, state, last_id)
  local gone = state.past and state.last_id > last_id and orphans(job, state) or {}
  local former, taken = next(gone) and former_rows(job, state.past, gone) or {}, {}
  local layout = { key = { { column = "id", folding = "number" } }, columns = { { name = "id", type = "bigint" } } }
  for i = #former, 1, -1 do
    local old = former[i].entity
    local now = gone[old] and review.standing(job.session, state, former[i])
    -- Of several that one new entity succeeds, the last to go has the say.
    if now and now.entity > last_id and not taken[now.entity] then
      local key = tostring(now.entity)
      local row = row_key.ids(layout, { key })[1]
      for _, one in ipairs(gone[old]) do
        decisions.move(job.session, one.id --[[@as integer]], row, key)
      end
      gone[old], taken[now.entity] = nil, true
    end
  end
  return next(taken) ~= nil
end
