--- Works out an entity's columns from its declaration and its tables, and finds what is wrong.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local lookups = require "lm.entity.lookups"
local map = require "lm.manifest.map"
local names = require "lm.names"
local values = require "lm.core.value"

---@class lm.FusedColumn
---@field name string
---@field type lm.Type
---@field held { source: lm.EntitySource, column: lm.StoredColumn }[] Who holds it, and as what.
---@field is_key? boolean
---@field one_spelling? boolean
---@field loose? string[] What is overlooked in a match column.
---@field by_day? boolean Its sources hold dates and times.
---@field rule? lm.ColumnRule

---@class lm.EntitySource
---@field table lm.StoredTable
---@field mapped lm.Mapped[]
---@field targets integer[] The entity's column for each of those.

---@class lm.EntityPlan
---@field declaration lm.Declaration
---@field sources lm.EntitySource[]
---@field columns lm.FusedColumn[]
---@field key lm.FusedColumn[]
---@field lookups lm.EntityLookup[]
---@field all table[] The fused columns, then those that the lookups bring.
---@field described table<string, table> What `columns` says, by the columns' own names.
---@field order? integer[] The order in which rules apply to the columns.
---@field is_ruled? boolean Its rows then have the hidden `choices`.
---@field decisions? lm.Batch As core/fuse/decisions.h says.

---@alias lm.Report fun(path: string, message: string)

local RESERVED = "_conflicts"

--- The entity's column for a source's: one spelled the same, or else differing only by case, unless
--- the source has both spellings.
---@param plan lm.EntityPlan
---@param find fun(name: string): lm.FusedColumn?, integer? Among the entity's columns.
---@param find_own fun(name: string): lm.Mapped? Among the source's.
---@param name string
---@return integer position
local function position_for(plan, find, find_own, name)
  local column, position = find(name)
  if column and column.name ~= name and (find_own(column.name) or {}).name == column.name then
    position = nil
  end
  position = position or #plan.columns + 1
  plan.columns[position] = plan.columns[position] or { name = name, held = {} }
  return position
end

---@param plan lm.EntityPlan
---@param source lm.EntitySource
---@param report fun(message: string)
local function add_columns(plan, source, report)
  local find, find_own = names.finder(plan.columns), names.finder(source.mapped)
  for i, one in ipairs(source.mapped) do
    source.targets[i] = position_for(plan, find, find_own, one.name)
    local column = plan.columns[source.targets[i]]
    local last, type = column.held[#column.held], one.column.type == "conflicts" and "text" or one.column.type
    if names.caseless(one.name) == RESERVED or column.is_key then
      report(
        ("%s is the entity's own column; give %s's another name, or leave it out"):format(one.name, source.table.name)
      )
    elseif last and last.source == source then
      report(("%s and %s are both mapped to %s; keep one"):format(last.column.name, one.column.name, one.name))
    end
    column.held[#column.held + 1] = { source = source, column = one.column }
    column.type = values.common_type(column.type or type, type)
  end
end

---@param plan lm.EntityPlan
---@param name string
---@param report lm.Report
---@param complete boolean Whether every map was sound, so that a missing column is news.
local function add_key(plan, name, report, complete)
  local column = names.find(plan.columns, name)
  if not column then
    return complete and report("match", names.no_column(plan.columns, name, plan.declaration.name))
  end
  local holds = {}
  for _, held in ipairs(column.held) do
    holds[held.source] = true
  end
  for i, source in ipairs(plan.sources) do
    if not holds[source] and complete then
      local message = "%s gives no match column %s; map one of its columns to it: %s"
      local has = table.concat(names.of(source.table.columns), ", ")
      report(("sources[%d]"):format(i), message:format(source.table.name, errors.show(column.name), has))
    end
  end
  column.is_key, column.one_spelling = true, column.type == "text" and not plan.declaration.fold
  column.loose = plan.declaration.loose
  plan.key[#plan.key + 1] = column
end

--- Raises all the mistakes at once.
---@param declaration lm.Declaration
---@param table_of fun(name: string): lm.StoredTable
---@return lm.EntityPlan
return function(declaration, table_of)
  local plan = { declaration = declaration, sources = {}, columns = {}, key = {}, lookups = {}, described = {} }
  local mistakes = {}
  local function report(path, message)
    mistakes[#mistakes + 1] = ("%s %s: %s: %s"):format(declare.where(declaration), declaration.name, path, message)
  end

  if declaration.resolution then
    plan.key[1] = { name = "_entity_id", type = "bigint", held = {}, is_key = true }
    plan.columns[1] = plan.key[1]
  end
  for i, declared in ipairs(declaration.sources) do
    local function report_map(message)
      report(("sources[%d].map"):format(i), message)
    end
    local stored = table_of(declared.table)
    plan.sources[i] = { table = stored, mapped = map.resolve(declared.map, stored, report_map), targets = {} }
    add_columns(plan, plan.sources[i], report_map)
  end
  for _, column in ipairs(plan.columns) do
    for _, held in ipairs(column.held) do
      column.by_day = column.by_day or column.type == "timestamp" and held.column.type == "date"
    end
  end
  local complete = #mistakes == 0
  for _, name in ipairs(declaration.match or {}) do
    add_key(plan, name, report, complete)
  end

  local taken = table.move(plan.columns, 1, #plan.columns, 2, { { name = RESERVED } })
  for i, declared in ipairs(declaration.joins or {}) do
    plan.lookups[i] = lookups.plan(plan, declared, table_of(declared.table), taken, function(field, message)
      report(("joins[%d].%s"):format(i, field), message)
    end)
  end
  plan.all = { table.unpack(taken, 2) }
  if declaration.columns and complete then
    require("lm.entity.rules").plan(plan, report)
  end
  errors.raise_all(mistakes)
  return plan
end
