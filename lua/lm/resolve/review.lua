--- Reads what a resolution did, for people.
local Flow = require "lm.flow"
local assertions = require "lm.resolve.assertions"
local errors = require "lm.errors"
local ledger = require "lm.resolve.ledger"
local names = require "lm.names"
local query = require "lm.query"
local rows = require "lm.resolve.rows"
local steps = require "lm.core.step"
local tables = require "lm.store.tables"
local values = require "lm.core.value"

local review = {}

--- Raises unless the entity is a resolution that has been computed.
---@param catalog lm.Catalog
---@param name string
---@return lm.Node
function review.entity(catalog, name)
  local node = catalog:find(name, "entity")
  if not node.declaration.resolution then
    errors.raise(400, "%s is matched on a key; only an entity with `resolution` has links to review", node.name)
  elseif not (node.state.table and node.state.resolution) then
    errors.raise(409, "%s has no rows yet; run the source connectors first, or lm build its manifest", node.name)
  end
  return node
end

--- The entity's sources, and those that it no longer has but that assertions still name.
---@param session lm.Session
---@param node lm.Node
---@return string[]
function review.sources_ever(session, node)
  local places = { table.unpack(node.state.resolution.sources) }
  for _, one in ipairs(assertions.standing(session, node.place)) do
    for _, source in ipairs { one.left_source, one.right_source } do
      places[names.which_table(places, source) or #places + 1] = source
    end
  end
  return places
end

--- Where a row stands now, if it is there.
---@param session lm.Session
---@param state lm.ResolutionState
---@param row lm.RowName
---@return lm.Standing?
function review.standing(session, state, row)
  local stored = state.ledgers[row.source]
  return stored and tables.read(session, stored, { ids = { rows.key(row.identity) } }):list()[1]
end

--- Why a row is in its entity. All but the first two fields are absent for a row that is alone.
---@class lm.Link
---@field row string As SOURCE:IDENTITY.
---@field _entity_id integer
---@field with? string The row that it was linked to.
---@field rule? string A rule's id, or "assert-same".
---@field probability? lm.Decimal Of a similar rule.
---@field shares? string Each column's evidence in bits, as in "name +9.1, city -2.0".
---@field by? string Of an assertion.
---@field reason? string

---@param source string
---@param standing lm.Standing
---@return lm.Link
function review.link(source, standing)
  local link = { row = rows.spell(source, standing.identity), _entity_id = standing.entity, rule = standing.rule }
  link.with = standing.other and rows.spell(standing.other_source, standing.other)
  if standing.probability then
    local shares = {}
    for column in standing.columns:gmatch "([^\0]*)\0" do
      shares[#shares + 1] = ("%s %+.1f"):format(column, string.unpack("<i2", standing.shares, 2 * #shares + 1) / 10)
    end
    link.probability = values.decimal(("%d.%04d"):format(standing.probability // 10000, standing.probability % 10000))
    link.shares = table.concat(shares, ", ")
  end
  return link
end

local AMBIGUOUS = {
  { name = "source", type = "text" },
  { name = "identity", type = "text" },
  { name = "_entity_id", type = "bigint" },
  { name = "rule", type = "text" },
  { name = "candidates", type = "text" },
}

--- The rows that a rule could link, and did not.
---@param session lm.Session
---@param node lm.Node
---@return lm.Flow
function review.ambiguous(session, node)
  local state = node.state.resolution
  local asked = { columns = { "identity", "entity", "open_rule", "candidates" }, filter = "candidates!=" }
  return Flow.chain("ambiguous", AMBIGUOUS, state.sources, function(source)
    local flow = query.run(session, state.ledgers[source], asked)
    flow:step(steps.select { flow:add(steps.constant("text", source)), table.unpack(Flow.slots(flow.columns)) })
    return flow
  end)
end

local HISTORY = {
  { name = "time", type = "timestamp" },
  { name = "event", type = "text" },
  { name = "_entity_id", type = "bigint" },
  { name = "with", type = "text" },
  { name = "rule", type = "text" },
  { name = "probability", type = "numeric" },
  { name = "shares", type = "text" },
  { name = "by", type = "text" },
  { name = "reason", type = "text" },
}

--- Where a row has stood, oldest first.
---@param session lm.Session
---@param state lm.ResolutionState
---@param row lm.RowName
---@return lm.Standing[]
local function standings(session, state, row)
  local found = {}
  for _, past in ipairs(state.past and query.run(session, state.past, { filter = row }):list() or {}) do
    found[#found + 1] = past.identity == row.identity and past or nil
  end
  found[#found + 1] = review.standing(session, state, row)
  return found
end

--- All that happened to one row, oldest first.
---@param session lm.Session
---@param node lm.Node
---@param source string
---@param identity any
---@return lm.Flow
function review.history(session, node, source, identity)
  local row, events = rows.name(review.sources_ever(session, node), source, identity), {}
  local stood = standings(session, node.state.resolution, row)
  for i, standing in ipairs(stood) do
    local event = review.link(row.source, standing) --[[@as table]]
    events[#events + 1], event.moment, event.event = event, standing.since, event.with and "linked" or "alone"
    if standing.ended and standing.ended ~= (stood[i + 1] or {}).since then
      events[#events + 1] = { moment = standing.ended, event = "gone" }
    end
  end
  for _, one in ipairs(assertions.about(session, node.place, row)) do
    local left, right = assertions.rows(one)
    local with = one.left_source == row.source and right or left
    events[#events + 1] =
      { moment = one.moment, event = one.verdict, with = with, by = one.author, reason = one.reason }
  end
  if #events == 0 then
    errors.raise(404, "%s has never had a row with the identity %s", row.source, errors.show(row.identity))
  end
  table.sort(events, function(a, b)
    return a.moment < b.moment
  end)
  for _, event in ipairs(events) do
    event.time = ledger.time(event.moment)
  end
  return Flow.of_rows("history", HISTORY, events)
end

return review
