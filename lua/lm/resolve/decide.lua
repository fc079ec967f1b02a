--- Records what a person says about two rows, and resolves the entity again.
local Run = require "lm.hub.run"
local assertions = require "lm.resolve.assertions"
local author = require "lm.conflicts.author"
local errors = require "lm.errors"
local ledger = require "lm.resolve.ledger"
local review = require "lm.resolve.review"
local rows = require "lm.resolve.rows"

---@class lm.AssertOptions
---@field left string A row, as SOURCE:IDENTITY.
---@field right string
---@field reason? string
---@field by? string Default: the user's login name.

---@param places string[]
---@param spelled string
---@return lm.RowName
local function parse(places, spelled)
  local source, identity = spelled:match "^([^:]+):(.+)$"
  if not source then
    errors.raise(400, "got %s; name a row by its source and identity, as in %s:17", errors.show(spelled), places[1])
  end
  return rows.name(places, source, identity)
end

---@param run lm.Run
---@param node lm.Node
---@param verdict lm.Verdict
---@param options lm.AssertOptions
local function record(run, node, verdict, options)
  local state = node.state.resolution
  local places = verdict == "retract" and review.sources_ever(run.session, node) or state.sources
  local left, right = parse(places, options.left), parse(places, options.right)
  if left.source == right.source then
    errors.raise(400, "both rows are of %s, whose rows are always distinct; name rows of two sources", left.source)
  elseif left.source > right.source then
    left, right = right, left
  end
  for _, row in ipairs(verdict == "retract" and {} or { left, right }) do
    if not review.standing(run.session, state, row) then
      errors.raise(404, "%s has no row with the identity %s", row.source, errors.show(row.identity))
    end
  end
  assertions.add(run.session, node.place, {
    verdict = verdict,
    left_source = left.source,
    left_row = left.identity,
    right_source = right.source,
    right_row = right.identity,
    moment = ledger.moment(state),
    author = options.by or author(),
    reason = options.reason,
  })
end

---@param hub lm.Hub
---@param verdict lm.Verdict
---@param name string
---@param options lm.AssertOptions
---@return lm.Summary
return function(hub, verdict, name, options)
  hub:find(name, "entity")
  return Run.perform(hub, nil, function(run)
    local node = review.entity(run.catalog, name)
    record(run, node, verdict, options)
    run:refresh(function(other)
      return other == node
    end)
  end)
end
