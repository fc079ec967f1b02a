--- Removes from a resolution's past and assertions the identities that came from a deleted table.
local assertions = require "lm.resolve.assertions"
local segments = require "lm.store.segments"
local steps = require "lm.core.step"
local tables = require "lm.store.tables"

--- Writes the past anew, without the rows of some sources, the links to those, and any candidates.
---@param session lm.Session
---@param state lm.ResolutionState
---@param gone table<string, true>
local function rewrite_past(session, state, gone)
  local old = assert(state.past)
  local flow = tables.read_whole(session, old)
  local own, other = flow:column("source").slot, flow:column("other_source").slot
  flow:each(function(batch)
    local kept, others = {}, batch:values(other)
    for row, source in ipairs(batch:values(own)) do
      kept[#kept + 1] = not (gone[source] or gone[others[row]]) and row or nil
    end
    batch:take(kept)
  end)
  flow:put("candidates", "text", flow:add(steps.constant("text", nil)))
  state.past = tables.like(old)
  tables.append(session, state.past, flow)
  segments.drop(session, old.segment)
end

---@param run lm.Run
---@param node lm.Node An entity that has had `resolution`, and whose rows no longer come from `place`.
---@param place string
return function(run, node, place)
  local state, gone = node.state.resolution, {}
  for source, origins in pairs(state.origins or {}) do
    gone[source], origins[place] = source == place or origins[place], nil
  end
  -- One that is matched on a key by now still has the ledgers of its last resolution.
  for source, stale in pairs(next(gone) and not node.declaration.resolution and state.ledgers or {}) do
    segments.drop(run.session, stale.segment)
    state.ledgers[source] = nil
  end
  for source in pairs(gone) do
    if not state.ledgers[source] then
      state.origins[source] = nil
      assertions.forget(run.session, node.place, source)
    end
  end
  if next(gone) and state.past then
    rewrite_past(run.session, state, gone)
  end
  run.catalog:save(node)
end
