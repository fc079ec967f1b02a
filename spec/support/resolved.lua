--- Resolution entities over rows that a spec holds. The sources are t_a, t_b and so on, and the first
--- value of a row is its identity, in a column named as its source is.
local hubs = require "spec.support.hubs"
local lm = require "lm"

local resolved = {}

local SOURCES = { "a", "b", "c", "d" }

--- The entity E, with one source for each list of rows.
function resolved.entity(rules, columns, ...)
  local sources, identity = {}, {}
  for i, rows in ipairs { ... } do
    local name = SOURCES[i]
    sources[i] = { table = hubs.feed(name, { name, table.unpack(rows.columns or columns) }, rows) }
    identity["t_" .. name] = name
  end
  return lm.entity { name = "E", sources = sources, resolution = { identity = identity, rules = rules } }
end

--- A hub in which that entity is built.
function resolved.hub(...)
  local hub = hubs.open()
  hub:build(resolved.entity(...))
  return hub
end

--- The identities in each entity, as in "A1+B1 A2 B2"; with `ids`, as in "1:A1+B1".
function resolved.groups(hub, ids)
  local groups = {}
  for row in hub:rows "E" do
    local members = {}
    for _, name in ipairs(SOURCES) do
      members[#members + 1] = rawget(row, name)
    end
    groups[#groups + 1] = (ids and row._entity_id .. ":" or "") .. table.concat(members, "+")
  end
  return table.concat(groups, " ")
end

--- The ambiguous rows, each as "identity rule: candidates".
function resolved.doubts(hub)
  local doubts = {}
  for i, row in ipairs(hub:ambiguous "E") do
    doubts[i] = ("%s %s: %s"):format(row.identity, row.rule, row.candidates)
  end
  return doubts
end

return resolved
