--- Says why the rows of one entity belong together.
local assertions = require "lm.resolve.assertions"
local query = require "lm.query"
local review = require "lm.resolve.review"

--- One link for each of the entity's rows, in source order.
---@param session lm.Session
---@param node lm.Node An entity with `resolution`.
---@param entity_id integer
---@return lm.Link[]
return function(session, node, entity_id)
  local state, links = node.state.resolution, {}
  for _, source in ipairs(state.sources) do
    local standing = query.run(session, state.ledgers[source], { filter = { entity = entity_id } }):list()[1]
    local link = standing and review.link(source, standing)
    if link and link.rule == "assert-same" then
      for _, one in ipairs(assertions.about(session, node.place, { source = source, identity = standing.identity })) do
        local left, right = assertions.rows(one)
        if link.with == left or link.with == right then
          link.by, link.reason = one.author, one.reason
        end
      end
    end
    links[#links + 1] = link
  end
  return links
end
