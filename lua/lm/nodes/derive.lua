--- A derived table appends, filters, groups and adds to other tables.
local field = require "lm.manifest.field"
local fields = require "lm.derive.fields"
local map = require "lm.manifest.map"
local names = require "lm.names"

---@type lm.NodeDefinition
local derive = {
  summary = "Makes a table from others: appends, filters, adds formulas, groups and ranks.",
  example = 'lm.derive { name = "Totals", from = "t_lines", by = "id", columns = { total = { sum = "amount" } } }',
  fields = {
    { "name", field.node_name, "Derived table `Totals` is table `v_totals`.", required = true },
    field.description,
    { "from", fields.sources, "A table, or several whose rows follow one another.", required = true },
    { "where", fields.where, "The rows to take: conditions, as in `lm get --filter`, or a function of the row." },
    { "by", fields.keys, "Gives one row for each value of these columns." },
    { "partition", fields.keys, "`rank`, `previous` and `running` start again at each value of these columns." },
    { "order", field.columns, "The order within a partition, a list or the table; `-amount` is largest first." },
    { "columns", fields.columns, "What to compute: formulas, aggregates and relative values." },
    { "map", map.shape, "The columns of the result to keep, and their names. Default: all, as they are." },
    { "fold", field.fold, "Whether `1.1` and `1.10` in text are one key or two." },
    { "zone", field.zone, "Where a date meets a time. Default: that of the first table." },
    { "pure", field.boolean, "Lets the functions run on all threads." },
    field.scopes,
  },
  check = fields.check,
}

function derive.place(declaration)
  return names.table("v_", declaration.name)
end

function derive.inputs(declaration)
  local inputs = {}
  for i, source in ipairs(declaration.from) do
    inputs[i] = source.table
  end
  return inputs
end

function derive.compute(job)
  return require("lm.derive.compute")(job)
end

function derive.update(job)
  return require("lm.derive.update").run(job)
end

function derive.indexes(job)
  return require("lm.derive.update").indexes(job)
end

function derive.facts(stats)
  return { "derived from " .. names.count(stats.rows_in, "row") }
end

return derive
