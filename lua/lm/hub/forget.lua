--- Removes what a store holds of a table's values, in its own tables and in others'.
local decisions = require "lm.store.decisions"
local errors = require "lm.errors"
local history = require "lm.change.history"
local log = require "lm.store.log"
local segments = require "lm.store.segments"

local forget = {}

---@param stored? lm.StoredTable
---@param place string
---@return boolean
local function comes_from(stored, place)
  return stored ~= nil and stored.origins ~= nil and stored.origins[place] ~= nil
end

--- Removes what a node keeps from the time when its rows were made from a table.
---@param run lm.Run
---@param node lm.Node
---@param place string
local function forget_former(run, node, place)
  local kept = node.state.history or {}
  if comes_from(kept.whole, place) or comes_from(kept.log, place) then
    history.begin(run.session, node.state, "")
    run.catalog:save(node)
  end
  if node.state.resolution then
    require "lm.resolve.forget"(run, node, place)
  end
end

--- For a node that is being deleted.
---@param run lm.Run
---@param deleted lm.Node
function forget.deleted(run, deleted)
  local session, place = run.session, deleted.place
  segments.drop_all(session, place)
  log.forget(session, deleted)
  run.catalog:remove(deleted)
  for _, node in ipairs(run.catalog.nodes) do
    if node.kind ~= "connector" and comes_from(node.state.table, place) then
      local message = "%s still has rows made from %s; build or delete %s %s first"
      errors.raise(409, message, node.place, place, node.kind, node.name)
    end
    forget_former(run, node, place)
    decisions.redact_source(session, node.place, place)
  end
  run.forgotten[place] = "all"
end

--- For a connector with a mask that is declared anew. The nodes that are made from it forget when they are computed.
---@param run lm.Run
---@param place string
---@param is_new boolean The mask is, so what people have decided or asserted may quote what it hides.
function forget.unmasked(run, place, is_new)
  local made, others = {}, {}
  for _, node in ipairs(run.catalog.nodes) do
    table.insert((node.place == place or comes_from(node.state.table, place)) and made or others, node)
  end
  for _, node in ipairs(is_new and others or {}) do
    forget_former(run, node, place)
    for _, source in ipairs(made) do
      decisions.redact_source(run.session, node.place, source.place)
    end
  end
  for _, node in ipairs(made) do
    run.forgotten[node.place] = (is_new or run.forgotten[node.place] == "all") and "all" or "rows"
  end
end

return forget
