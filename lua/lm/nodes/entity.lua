--- An entity fuses several tables into one row for each key, and looks up others.
local field = require "lm.manifest.field"
local lookup_fields = require "lm.entity.lookup_fields"
local map = require "lm.manifest.map"
local names = require "lm.names"
local resolution = require "lm.resolve.fields"
local rule_fields = require "lm.entity.rule_fields"

local SOURCE = field.record {
  { "table", field.table, "A table that describes the entity.", required = true },
  { "map", map.shape, "Its columns to take, and their names in the entity. Default: all, as they are." },
}

---@type lm.NodeDefinition
local entity = {
  summary = "Fuses tables into one row for each key, keeping every disagreement.",
  example = 'lm.entity { name = "Order", match = { "id" }, sources = { { table = "t_erp" }, { table = "t_crm" } } }',
  fields = {
    { "name", field.node_name, "Entity `OrderDue` is table `v_orderdue`.", required = true },
    field.description,
    { "match", field.columns, "The key: rows that agree on these columns are one." },
    { "resolution", resolution.shape, "In place of `match`: how to link rows that share no key." },
    { "sources", field.list(SOURCE), "In the order in which their values win.", required = true },
    { "joins", field.list(lookup_fields.shape, 0), "Lookups, which add columns and never rows." },
    { "columns", rule_fields.shape, "Rules by column: what counts as a conflict, and which value wins." },
    { "zone", field.zone, "Where a date meets a time. Default: UTC." },
    field.scopes,
    { "fold", field.fold, "Whether `1.1` and `1.10` in one source are one key or two." },
    require("lm.join.fields").loose,
  },
}

function entity.check(declaration, report)
  resolution.check(declaration, report)
  if declaration.loose and declaration.resolution then
    report("loose", "goes with `match`; give the resolution's rules a `normalize`")
  end
  lookup_fields.check(declaration.joins, report)
  rule_fields.check(declaration.columns, report)
end

function entity.place(declaration)
  return names.table("v_", declaration.name)
end

function entity.inputs(declaration)
  local inputs = {}
  for _, list in ipairs { declaration.sources, declaration.joins or {} } do
    for _, item in ipairs(list) do
      inputs[#inputs + 1] = item.table
    end
  end
  return inputs
end

function entity.compute(job)
  return require("lm.entity.compute")(job)
end

function entity.update(job)
  return job.declaration.match and require("lm.entity.update").run(job)
end

function entity.indexes(job)
  return job.declaration.match and require("lm.entity.update").indexes(job)
end

function entity.facts(stats)
  return require("lm.entity.stats").facts(stats)
end

return entity
