--- What there is to say about an entity's rows.
local fuse = require "lm.core.fuse"
local names = require "lm.names"

local stats = {}

---@class lm.EntityStats
---@field rows_in integer
---@field counts integer[] The tally that the rest comes from.
---@field keyless integer
---@field resolution? lm.ResolutionStats
---@field disputed integer Rows whose sources disagree.
---@field conflicts { column: string, rows: integer }[] Those columns that have any.
---@field lookups { table: string, missed: integer, ambiguous: integer }[]

--- A step that counts the rows of `flow`, which has an entity's hidden slots.
---@param plan lm.EntityPlan
---@param flow lm.Flow
---@return lm.Step
function stats.tally(plan, flow)
  local matches = {}
  for i in ipairs(plan.lookups) do
    matches[i] = flow.hidden["matches" .. i]
  end
  local step = fuse.tally(flow.hidden.id, flow.hidden.conflicts, names.of(plan.columns), matches)
  flow:step(step)
  return step
end

---@param plan lm.EntityPlan
---@param counts integer[] What a tally counted.
---@return lm.EntityStats
function stats.of(plan, counts)
  local result =
    { rows_in = 0, keyless = counts[1], disputed = counts[2], conflicts = {}, lookups = {}, counts = counts }
  for _, source in ipairs(plan.sources) do
    result.rows_in = result.rows_in + source.table.rows
  end
  for i, column in ipairs(plan.columns) do
    if counts[2 + i] > 0 then
      table.insert(result.conflicts, { column = column.name, rows = counts[2 + i] })
    end
  end
  for i, lookup in ipairs(plan.lookups) do
    local at = #plan.columns + 2 * i + 1
    result.lookups[i] = { table = lookup.table.name, missed = counts[at], ambiguous = counts[at + 1] }
  end
  return result
end

---@param given lm.EntityStats
---@return string[]
function stats.facts(given)
  local facts, by_column = { ("fused from %s"):format(names.count(given.rows_in, "row")) }, {}
  facts[#facts + 1] = given.keyless > 0 and names.count(given.keyless, "keyless row") or nil
  facts[#facts + 1] = given.resolution and require("lm.resolve.facts")(given.resolution)
  for i, conflict in ipairs(given.conflicts) do
    by_column[i] = names.count(conflict.rows, "in " .. conflict.column, "in " .. conflict.column)
  end
  facts[#facts + 1] = given.disputed == 0 and "no conflicts"
    or ("%s with conflicts: %s"):format(names.count(given.disputed, "row"), table.concat(by_column, ", "))
  for _, lookup in ipairs(given.lookups) do
    local ambiguous = names.count(lookup.ambiguous, "ambiguous", "ambiguous")
    facts[#facts + 1] = ("lookup %s: %s, %s"):format(
      lookup.table,
      names.count(lookup.missed, "miss", "misses"),
      ambiguous
    )
  end
  return facts
end

--- A note for each column that is text only because some sources have not typed it.
---@param plan lm.EntityPlan
---@return string[]
function stats.untyped(plan)
  local hooks = { date = "parse_date", timestamp = "parse_date", bigint = "parse_number", numeric = "parse_number" }
  hooks.boolean = "parse_boolean"
  local notes = {}
  for _, column in ipairs(plan.columns) do
    local hook
    for _, held in ipairs(column.held) do
      hook = hook or hooks[held.column.type]
    end
    for _, held in ipairs(hook and column.held or {}) do
      if held.column.type == "text" then
        local note =
          "%s.%s is compared as text, because %s holds it as text; type it there with lm.hooks.%s { column = %q }"
        notes[#notes + 1] =
          note:format(plan.declaration.name, column.name, held.source.table.name, hook, held.column.name)
      end
    end
  end
  return notes
end

return stats
