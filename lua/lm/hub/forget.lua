--- Removes what a store holds of a node that is being deleted, in its own tables and in others'.
local errors = require "lm.errors"
local history = require "lm.change.history"
local log = require "lm.store.log"
local segments = require "lm.store.segments"

---@param stored? lm.StoredTable
---@param place string
---@return boolean
local function comes_from(stored, place)
  return stored ~= nil and stored.origins ~= nil and stored.origins[place] ~= nil
end

---@param run lm.Run
---@param deleted lm.Node
return function(run, deleted)
  local session, place = run.session, deleted.place
  segments.drop_all(session, place)
  log.forget(session, deleted)
  run.catalog:remove(deleted)
  for _, node in ipairs(run.catalog.nodes) do
    local kept = node.state.history or {}
    if node.kind ~= "connector" and comes_from(node.state.table, place) then
      local message = "%s still has rows made from %s; build or delete %s %s first"
      errors.raise(409, message, node.place, place, node.kind, node.name)
    elseif comes_from(kept.whole, place) or comes_from(kept.log, place) then
      history.begin(session, node.state, "")
      run.catalog:save(node)
    end
    if node.state.resolution then
      require "lm.resolve.forget"(run, node, place)
    end
  end
  require("lm.store.decisions").redact_source(session, place)
  run.forgets = true
end
