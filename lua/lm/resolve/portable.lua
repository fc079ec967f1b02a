--- An entity id means something in one store only. Outside it, a resolved entity goes by one of its sources' rows.
local rows = require "lm.resolve.rows"
local tables = require "lm.store.tables"

local portable = {}

--- A name such as t_crm:K2 for each of some entities that is still there.
---@param session lm.Session
---@param state lm.ResolutionState
---@param ids table<integer, true>
---@return table<integer, string>
function portable.names(session, state, ids)
  local found = {}
  for _, source in ipairs(next(ids) and state.sources or {}) do
    local stored = state.ledgers[source]
    local flow = tables.read(session, stored, { columns = { table.unpack(stored.columns, 1, 2) }, bundled = true })
    for batch in flow:batches() do
      for row, id in ipairs(batch:values(1)) do
        found[id] = found[id] or ids[id] and rows.spell(source, batch:get(2, row))
      end
    end
  end
  return found
end

--- The id of the entity that has the row of such a name.
---@param session lm.Session
---@param state lm.ResolutionState
---@param name string
---@return integer?
function portable.id(session, state, name)
  local source, identity = name:match "^(.-):(.+)$"
  local standing = source
    and require("lm.resolve.review").standing(session, state, { source = source, identity = identity })
  return standing and standing.entity
end

return portable
