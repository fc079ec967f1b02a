--- Finds the columns that a resolution names, and what is wrong with it.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local names = require "lm.names"

---@class lm.ResolutionPlan
---@field identities lm.StoredColumn[] By source.
---@field rules { declared: lm.Rule, columns: lm.FusedColumn[] }[]

--- A source's column by its name in the entity, or else in its table.
---@param source lm.EntitySource
---@param name string
---@return lm.StoredColumn?
local function column_of(source, name)
  local mapped = names.find(source.mapped, name)
  return mapped and mapped.column or names.find(source.table.columns, name)
end

---@param plan lm.EntityPlan
---@param report lm.Report
---@return lm.StoredColumn[]
local function find_identities(plan, report)
  local given, places, identities, named = plan.declaration.resolution.identity, {}, {}, {}
  for i, source in ipairs(plan.sources) do
    if names.which_table(places, source.table.name) then
      report(("sources[%d]"):format(i), source.table.name .. " is a source twice; a resolution links different tables")
    end
    places[i] = source.table.name
  end
  for _, name in ipairs(names.sorted(given)) do
    local number, path = names.which_table(places, name), "resolution.identity." .. name
    if not number then
      report(path, "is not a source; " .. names.advice(name, places))
    elseif named[places[number]] then
      report(path, ("names %s again; keep one"):format(places[number]))
    else
      local source = plan.sources[number]
      named[places[number]], identities[number] = true, column_of(source, given[name])
      if not identities[number] then
        report(path, names.no_column(source.table.columns, given[name], places[number]))
      end
    end
  end
  for _, place in ipairs(places) do
    if not named[place] then
      report("resolution.identity", ('lacks %s; add %s = "the column that tells its rows apart"'):format(place, place))
    end
  end
  return identities
end

---@param plan lm.EntityPlan
---@param wanted string[]
---@param report fun(message: string)
---@return lm.FusedColumn[]
local function find_columns(plan, wanted, report)
  local columns, seen, known = {}, {}, { table.unpack(plan.columns, 2) }
  for _, name in ipairs(wanted) do
    local column = names.find(known, name)
    if not column then
      report(names.no_column(known, name, plan.declaration.name))
    elseif #column.held < 2 then
      local message = "only %s gives %s; map a column of another source to that name"
      report(message:format(column.held[1].source.table.name, errors.show(column.name)))
    elseif seen[column] then
      report(("has %s twice; name each column once"):format(errors.show(name)))
    else
      columns[#columns + 1], seen[column] = column, true
    end
  end
  return columns
end

--- Raises all the mistakes at once.
---@param plan lm.EntityPlan
---@return lm.ResolutionPlan
return function(plan)
  local declaration, mistakes = plan.declaration, {}
  local function report(path, message)
    mistakes[#mistakes + 1] = ("%s %s: %s: %s"):format(declare.where(declaration), declaration.name, path, message)
  end
  local found = { identities = find_identities(plan, report), rules = {} }
  for i, rule in ipairs(declaration.resolution.rules) do
    local columns = find_columns(plan, rule.exact or rule.similar, function(message)
      report(("resolution.rules[%d].%s"):format(i, rule.exact and "exact" or "similar"), message)
    end)
    found.rules[i] = { declared = rule, columns = columns }
  end
  errors.raise_all(mistakes)
  return found
end
