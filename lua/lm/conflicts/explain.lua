--- Says where each value of an entity's row came from, and why it won.
local Cell = require "lm.conflicts.cell"
local Entity = require "lm.entity.opened"
local Flow = require "lm.flow"
local Origins = require "lm.conflicts.origins"

local HEADINGS = { "column", "source", "value", "origin", "verdict", "why" }

---@param decision lm.Decision
---@return string
local function signature(decision)
  return ("decided%s at %s: %s"):format(
    decision.author and " by " .. decision.author or "",
    decision.time,
    decision.reason
  )
end

---@param cell lm.Cell
---@param winner lm.Member
---@return string
local function why_it_wins(cell, winner)
  local columns = cell.entity.plan.columns
  local rule, reasons = columns[cell.position].rule or {}, {}
  if cell.is_decided then
    return signature(cell.decision)
  elseif rule.pick == "follow" and cell.row.members[2] then
    return "follow = " .. columns[rule.other].name
  elseif not cell.opinions[2] then
    return "the only value"
  end
  local rivals = cell:values()
  if rule.prefer == winner.source.table.name then
    reasons[1], rivals = "prefer = " .. rule.prefer, cell:values(rule.prefer)
  end
  if rule.pick and rivals[2] then
    reasons[#reasons + 1] = "pick = " .. (rule.other and "newest " .. columns[rule.other].name or rule.pick)
  end
  return reasons[1] and table.concat(reasons, ", ") or rivals[2] and "first in source order" or "all agree"
end

--- The verdict on a value other than the cell's.
---@param cell lm.Cell
---@return string verdict
---@return string? why
local function why_it_loses(cell)
  local column = cell.entity.plan.all[cell.position]
  if cell.is_decided then
    return "overruled"
  elseif cell.row.conflicts[column.name] then
    return "conflicts",
      cell.decision and ("reopened; on %s it was %s"):format(cell.decision.seen, signature(cell.decision))
  end
  local rule, reasons = column.rule or {}, {}
  reasons[#reasons + 1] = rule.tolerance and "tolerance = " .. rule.tolerance
  reasons[#reasons + 1] = rule.ignore and "ignore = " .. table.concat(rule.ignore, ", ")
  reasons[#reasons + 1] = rule.same and "same = function"
  return "tolerated",
    not cell:values()[2] and "follow = " .. cell.entity.plan.columns[rule.other].name
      or column.is_key and "the same key"
      or rule.is_quiet and "conflicts = false"
      or reasons[1] and table.concat(reasons, "; ")
      or "the same day"
end

--- A line for each member whose source holds the column.
---@param cell lm.Cell
---@param origins lm.Origins
---@return table[]
local function fused_lines(cell, origins)
  local entity, position, lines, holds = cell.entity, cell.position, {}, {}
  for _, held in ipairs(entity.plan.columns[position].held) do
    holds[held.source] = true
  end
  local winner, verdict, why = cell:winner(), nil, nil
  for _, member in ipairs(cell.row.members) do
    if holds[member.source] or member == winner then
      local line = { source = member.source.table.name, value = entity:printed(position, member.values[position]) }
      lines[#lines + 1], line.origin = line, origins:of_member(member, position)
      if member == winner then
        line.verdict, line.why = "wins", why_it_wins(cell, member)
      elseif not line.value or line.value == cell.row.values[position] then
        line.verdict = line.value and "agrees" or "empty"
      else
        if not verdict then
          verdict, why = why_it_loses(cell)
        end
        line.verdict, line.why = verdict, why
      end
    end
  end
  if cell.is_decided and not winner then
    lines[#lines + 1] = { value = cell.decision.value, verdict = "wins", why = signature(cell.decision) }
  end
  lines[1] = lines[1] or { verdict = "empty", why = "no source that holds it has this key" }
  return lines
end

---@param cell lm.Cell
---@param origins lm.Origins
---@return table[]
local function lookup_lines(cell, origins)
  local lookup, number = cell.entity:lookup_of(cell.position)
  local source, found, lines = lookup and lookup.table.name, cell.row.matches[number], {}
  local places = cell.is_decided and {} or origins:of_lookup(cell)
  for i, opinion in ipairs(cell.opinions) do
    local verdict, why = why_it_loses(cell)
    lines[i] = { source = source, value = cell.entity:printed(cell.position, opinion.value), verdict = verdict }
    lines[i].origin, lines[i].why = places[i], why or ("the lookup found %d rows"):format(found)
  end
  local value = cell.row.values[cell.position]
  local why = cell.is_decided and signature(cell.decision)
    or found == 1 and "the lookup found one row"
    or found and "the lookup found no row"
    or "nothing to look up"
  local verdict = (value or cell.is_decided) and "wins" or "empty"
  lines[1] = lines[1] or { source = source, value = value, origin = places[1], verdict = verdict, why = why }
  return lines
end

--- Why the rows of a resolution belong together.
---@param cell lm.Cell That of `_entity_id`.
---@return table[]
local function link_lines(cell)
  local lines, id = {}, math.tointeger(tonumber(cell.row.key)) --[[@as integer]]
  for i, link in ipairs(require "lm.resolve.explain"(cell.entity.session, cell.entity.node, id)) do
    local why = link.with and ("to %s by %s"):format(link.with, link.rule)
    why = why and why .. (link.probability and (", probability %s (%s)"):format(link.probability, link.shares) or "")
    why = why and why .. (link.by and ", from " .. link.by or "") .. (link.reason and ": " .. link.reason or "")
    local source, identity = link.row:match "^([^:]*):(.*)$"
    lines[i] = { source = source, value = identity, verdict = cell.row.members[2] and "linked" or "alone", why = why }
  end
  return lines
end

---@param session lm.Session
---@param catalog lm.Catalog
---@param name string
---@param key any
---@return lm.Flow
return function(session, catalog, name, key)
  local entity = Entity.open(session, catalog, name)
  local row, lines, columns, origins = entity:row(key), {}, {}, Origins.new(session, catalog)
  for position, column in ipairs(entity.plan.all) do
    local lines_of = entity:lookup_of(position) and lookup_lines or column.held[1] and fused_lines or link_lines
    for _, line in ipairs(lines_of(Cell.new(entity, row, position), origins)) do
      lines[#lines + 1], line.column = line, column.name
    end
  end
  for i, heading in ipairs(HEADINGS) do
    columns[i] = { name = heading, type = "text" }
  end
  return Flow.of_rows("explanation", columns, lines)
end
