--- Works out how an entity's sources overlap, agree and add up. It runs no stored Lua.
local Entity = require "lm.entity.opened"
local core = require "lm.core.report"
local decimal = require("lm.core.value").decimal
local read_rows = require "lm.report.rows"

---@class lm.EntityReport
---@field entity string
---@field rows integer keys + keyless
---@field keys integer
---@field in_all integer Keys that every source has.
---@field keyless integer
---@field open integer Rows that a source lacks or repeats, or with no key, a conflict or a failed lookup.
---@field sources lm.SourceReport[]
---@field columns lm.ColumnReport[] Those that the sources give, without the key.
---@field lookups { table: string, missed: integer, ambiguous: integer }[]
---@field totals lm.TotalReport[] By number column, then by source.

--- rows = keys + duplicates + keyless
---@class lm.SourceReport
---@field source string
---@field rows integer
---@field keys integer
---@field only integer Keys that no other source has.
---@field missing integer Keys that only others have.
---@field duplicates integer Rows after the first of their key.
---@field keyless integer

--- compared = equal + accepted + conflicts
---@class lm.ColumnReport
---@field column string
---@field compared integer Keys with two values or more.
---@field equal integer
---@field accepted integer The values differ, and a rule or a decision says that is no conflict.
---@field conflicts integer

--- A column's first source has only `total`. For the others, the fields after `difference` add up to it.
---@class lm.TotalReport
---@field column string
---@field source string
---@field total lm.Decimal
---@field difference? lm.Decimal Its total less the first source's.
---@field missing? lm.Decimal From rows that it lacks.
---@field extra? lm.Decimal From rows that the first source lacks.
---@field duplicates? lm.Decimal
---@field empty? lm.Decimal From keys for which one of the two has no value.
---@field conflicts? lm.Decimal
---@field accepted? lm.Decimal

--- As in core/report/totals.h.
local PARTS = { "total", "missing", "extra", "duplicates", "empty", "conflicts", "accepted" }
local NUMBERS = { bigint = true, numeric = true }

---@param plan lm.EntityPlan
---@return lm.FusedColumn[] compared
---@return lm.ReportedColumn[] reported
local function columns_of(plan)
  local compared, reported, numbers = {}, {}, {}
  for number, source in ipairs(plan.sources) do
    numbers[source] = number
  end
  for _, column in ipairs(plan.columns) do
    if not column.is_key then
      local holders = {}
      for i, held in ipairs(NUMBERS[column.type] and column.held or {}) do
        holders[i] = numbers[held.source]
      end
      compared[#compared + 1] = column
      reported[#compared] = { name = column.name, by_day = column.by_day, holders = holders }
    end
  end
  return compared, reported
end

--- Reads `flow`, which gives the sums of each batch.
---@param flow lm.Flow
---@param plan lm.EntityPlan
---@param columns lm.ReportedColumn[]
---@return lm.TotalReport[]
local function totals_of(flow, plan, columns)
  local totals, by_column = {}, {}
  for i, column in ipairs(columns) do
    by_column[i] = {}
    for _, number in ipairs(column.holders) do
      local total = { column = column.name, source = plan.sources[number].table.name } ---@type table<string, any>
      for _, part in ipairs(PARTS) do
        total[part] = decimal(0)
      end
      totals[#totals + 1], by_column[i][number] = total, total
    end
  end
  for batch in flow:batches() do
    for row = 1, batch:size() do
      local total, part = by_column[batch:get(1, row)][batch:get(2, row)], PARTS[batch:get(3, row)]
      total[part] = total[part] + batch:get(4, row)
    end
  end
  local base = {}
  for i, total in ipairs(totals) do
    if total.column == base.column then
      total.difference, total.duplicates = total.total - base.total, total.duplicates - base.duplicates
    else
      base, totals[i] = total, { column = total.column, source = total.source, total = total.total }
    end
  end
  return totals
end

--- Names the step's counters, which come in the order of core/report/report.h.
---@param report lm.EntityReport
---@param plan lm.EntityPlan
---@param columns lm.ReportedColumn[]
---@param counts integer[]
local function add_counts(report, plan, columns, counts)
  report.in_all, report.open, report.sources, report.columns = counts[1], counts[2], {}, {}
  for i, source in ipairs(plan.sources) do
    local rows, keys, only, keyless = source.table.rows, table.unpack(counts, 3 * i, 3 * i + 2)
    report.sources[i] = {
      source = source.table.name,
      rows = rows,
      keys = keys,
      only = only,
      missing = report.keys - keys,
      duplicates = rows - keys - keyless,
      keyless = keyless,
    }
  end
  for i, column in ipairs(columns) do
    local at = 3 * (#plan.sources + i)
    local equal, accepted, conflicts = table.unpack(counts, at, at + 2)
    local compared = equal + accepted + conflicts
    report.columns[i] =
      { column = column.name, compared = compared, equal = equal, accepted = accepted, conflicts = conflicts }
  end
end

---@param session lm.Session
---@param catalog lm.Catalog
---@param name string
---@return lm.EntityReport
return function(session, catalog, name)
  local entity = Entity.open(session, catalog, name)
  local node, stored, plan = entity.node, entity.stored, entity.plan
  local compared, columns = columns_of(plan)
  local flow <close> = read_rows(session, stored, plan, compared)
  local step = core.step {
    entity = node.name,
    sources = #plan.sources,
    columns = columns,
    zone = plan.declaration.zone,
  }
  flow:step(step)
  local stats = node.state.stats --[[@as lm.EntityStats]]
  local report = { entity = node.name, rows = stored.rows, keys = stored.rows - stats.keyless, keyless = stats.keyless }
  report.lookups, report.totals = stats.lookups, totals_of(flow, plan, columns)
  add_counts(report, plan, columns, { step:counts() })
  return setmetatable(report, {
    __tostring = function()
      return require("lm.report.spell").text(report):sub(1, -2)
    end,
  })
end
