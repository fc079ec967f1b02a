--- A join pairs the rows of two tables, by key, by range, or by both.
local field = require "lm.manifest.field"
local fields = require "lm.join.fields"
local map = require "lm.manifest.map"
local names = require "lm.names"

local CONDITIONS = require("lm.query").conditions

---@param table lm.Field
---@return lm.Shape
local function side(table)
  return field.record {
    table,
    {
      "key",
      field.either(field.columns, field.func),
      "Its key's columns, or a function from a row to a value or a list.",
    },
    { "map", map.shape, "Its columns to take, and their new names. Default: all, as they are." },
    { "where", field.either(field.func, CONDITIONS), "Which of its rows take part." },
    { "unique", field.boolean, "Refuses a key that two of those rows have." },
  }
end

local LEFT = side { "table", field.table, "A table.", required = true }
local RIGHT = side { "table", fields.table, "A table, or a database to ask for the keys met.", required = true }
local KINDS = field.choice { "left", "inner", "right", "outer", "first", "list" }

---@type lm.NodeDefinition
local join = {
  summary = "Pairs the rows of two tables, by key or by range.",
  example = 'lm.join { name = "J", left = { table = "sales", key = "iso" }, right = { table = "lands", key = "iso" } }',
  fields = {
    { "name", field.node_name, "Join `Named` is table `v_named`.", required = true },
    field.description,
    { "kind", KINDS, "Which rows it gives.", default = "left" },
    { "left", LEFT, "The side whose order the rows keep.", required = true },
    { "right", RIGHT, "The side that is looked up. Make it the smaller one.", required = true },
    fields.range,
    { "unmatched", field.node_name, "Names a second table, of the left rows that found nothing." },
    { "into", field.func, "Takes the key and the two rows, nil for an absent one; returns the row, or nil for none." },
    { "columns", require("lm.call").columns, "The columns that `into` returns, in order." },
    {
      "on_error",
      field.on_error,
      "Whether a failure of `into` stops the run, or sets its row aside.",
      default = "stop",
    },
    { "max_rows", field.integer(0), "How many rows may come of keys that repeat on both sides.", default = 10000000 },
    { "fold", field.fold, "Whether `1.1` and `1.10` are one key or two. Default: one." },
    fields.loose,
    { "zone", field.zone, "Where a date meets a time. Default: the tables' zone, else UTC." },
    field.scopes,
  },
}

---@param declaration lm.Declaration
---@param report lm.Report
local function check_keys(declaration, report)
  local left, right = declaration.left.key, declaration.right.key
  for _, role in ipairs { "left", "right" } do
    local own = declaration[role]
    if not own.key and (left or right or own.unique or not declaration.range) then
      report(role .. ".key", "is missing; give a list of columns, or a function of the row")
    end
  end
  if type(left) == "table" and type(right) == "table" and #left ~= #right then
    report(
      "right.key",
      ("has %s, and left.key has %d; give as many in each"):format(names.count(#right, "column"), #left)
    )
  end
end

function join.check(declaration, report)
  check_keys(declaration, report)
  fields.check_table(declaration.right.table, "right.table", declaration, report)
  if fields.is_database(declaration.right.table) then
    if declaration.kind == "right" or declaration.kind == "outer" or type(declaration.right.key) == "function" then
      report(
        "right.table",
        "is asked only for the keys met, and this join needs all its rows; land it with a connector"
      )
    end
  end
  if declaration.into and not declaration.columns then
    report("columns", "is missing; list the columns that `into` returns")
  elseif declaration.columns and not declaration.into then
    report("columns", "goes with `into`; to choose columns without it, give each side a `map`")
  end
  require("lm.land.hook").check_distinct(names.of(declaration.columns or {}), "columns", report)
  if declaration.unmatched and names.table("v_", declaration.unmatched) == join.place(declaration) then
    report("unmatched", "is the join's own name; give the second table another")
  end
end

function join.place(declaration)
  return names.table("v_", declaration.name)
end

function join.inputs(declaration)
  local right = declaration.right.table
  return { declaration.left.table, not fields.is_database(right) and right or nil }
end

--- The unmatched rows are a node of their own that reads the same tables, so either can go first.
function join.companions(declaration)
  if not declaration.unmatched then
    return {}
  end
  local companion = { name = declaration.unmatched, kind = "unmatched" }
  for _, name in ipairs { "_as", "_kind", "_where", "range", "fold", "loose", "zone", "scopes" } do
    companion[name] = declaration[name]
  end
  for _, role in ipairs { "left", "right" } do
    local own = declaration[role]
    companion[role] = { table = own.table, key = own.key, where = own.where, map = own.map }
  end
  return { companion }
end

function join.outdated(node)
  return fields.is_database(node.declaration.right.table)
end

function join.compute(job)
  return require("lm.join.compute")(job)
end

function join.update(job)
  return require("lm.join.update").run(job)
end

function join.indexes(job)
  return require("lm.join.update").indexes(job)
end

---@param stats lm.JoinStats
function join.facts(stats)
  local function counted(count, what)
    return names.count(count, what, what)
  end
  local left = names.count(stats.matched + stats.unmatched, "left row")
  local facts = { ("%s, %s"):format(left, counted(stats.unmatched, "unmatched")) }
  facts[#facts + 1] = stats.right_only > 0 and names.count(stats.right_only, "right-only row") or nil
  facts[#facts + 1] = stats.skipped > 0 and counted(stats.skipped, "skipped") or nil
  facts[#facts + 1] = stats.rejected > 0 and counted(stats.rejected, "rejected") or nil
  return facts
end

return join
