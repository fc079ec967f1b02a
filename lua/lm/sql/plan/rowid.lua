--- A plan's rowid: a column that no table stores, and that is counted where the table is read.
local Stage = require "lm.sql.plan.stage"
local segments = require "lm.store.segments"

local rowid = {}

--- The rowid that a name means in a scope; nil if the scope has no source that it could be of.
---@param inputs lm.PlanInputs
---@param scope lm.Scope
---@param owner? string
---@return lm.PlanInput?
function rowid.input(inputs, scope, owner)
  local found = {}
  for _, source in ipairs(scope.sources) do
    found[#found + 1] = (not owner or source.alias:lower() == owner:lower()) and source or nil
  end
  local source = found[1]
  if source then
    Stage.need(source.place and not found[2])
    source.rowid = source.rowid or inputs:add { sql = "", type = "bigint", source = source }
  end
  return source and source.rowid
end

--- Adds the rowids to a flow of whole chunks, with their names or their ids.
---@param session lm.Session
---@param stored lm.StoredTable
---@param flow lm.Flow
---@return integer slot
function rowid.add(session, stored, flow)
  local names, before, rows = {}, {}, 0
  for chunk in segments.chunks(session, Stage.need(stored.segment)) do
    names[#names + 1], before[#before + 1], rows = chunk.first, rows, rows + chunk.rows
  end
  local chunks <close> = require("lm.core.batch").new(#names):add(names, "bytes"):add(before, "bigint")
  return flow:add(require("lm.core.sql").places(chunks, flow.hidden.chunk or flow.hidden.id))
end

return rowid
