--- Fusion of text columns: one workload for each shape of data. Unlike lm, the peers assume
--- that no source lists a key twice and that no value needs escaping, and they store nothing.
local make = require "spec.bench.make"

--- `template` once for each item, which stands for its @.
local function each(items, template, separator)
  local parts = {}
  for i, item in ipairs(items) do
    parts[i] = template:gsub("@", item)
  end
  return table.concat(parts, separator or ", ")
end

local MANIFEST = [[
local lm = require "lm"
local function source(name)
  return { table = lm.connector { name = name, from = lm.csv(name .. ".csv") } }
end
return lm.export { table = lm.entity { name = "Fused", match = { %s }, sources = { %s } }, to = "out.csv" }
]]

local SQL = [[
SET preserve_insertion_order = false;
COPY (SELECT %s, %s, '{' || concat_ws(', ', %s) || '}' AS _conflicts FROM %s ORDER BY %s) TO 'out.csv';
]]

local PYTHON = [[
import polars as pl
keys, sources, columns = [%s], [%s], [%s]

def scan(source):
    return pl.scan_csv(source + ".csv").rename({column: source + column for column in columns})

def listed(before, parts, after):
    return pl.concat_str(pl.lit(before), pl.concat_str(parts, separator=", ", ignore_nulls=True), pl.lit(after))

def conflict(column):
    values = [pl.col(source + column) for source in sources]
    differ = pl.any_horizontal(value != pl.coalesce(values) for value in values[1:])
    claims = [
        pl.concat_str(pl.lit(f'{{"src": "t_{source}", "value": "'), pl.when(differ).then(value), pl.lit('"}'))
        for source, value in zip(sources, values)
    ]
    return pl.when(differ).then(listed(f'"{column}": [', claims, "]"))

fused = scan(sources[0])
for source in sources[1:]:
    fused = fused.join(scan(source), on=keys, how="full", coalesce=True)
fused.select(
    *keys,
    *(pl.coalesce(source + column for source in sources).alias(column) for column in columns),
    _conflicts=listed("{", [conflict(column) for column in columns], "}"),
).sort(keys).sink_csv("out.csv", engine="streaming")
]]

local function sql(keys, sources, columns)
  local key, winners, conflicts = each(keys, "@"), {}, {}
  for i, column in ipairs(columns) do
    local values = each(sources, "@." .. column)
    local claims = each(sources, ([['{"src": "t_@", "value": "' || @.%s || '"}']]):format(column))
    local listed = ("'\"%s\": [' || concat_ws(', ', %s) || ']'"):format(column, claims)
    winners[i] = ("coalesce(%s) AS %s"):format(values, column)
    conflicts[i] = ("if(least(%s) != greatest(%s), %s, NULL)"):format(values, values, listed)
  end
  local joins = each({ table.unpack(sources, 2) }, "FULL JOIN '@.csv' AS @ USING (" .. key .. ")", " ")
  local from = ("'%s.csv' AS %s %s"):format(sources[1], sources[1], joins)
  return SQL:format(key, table.concat(winners, ", "), table.concat(conflicts, ", "), from, key)
end

--- `shape` may give `keys`, `sources` and a count of `columns`. With `direct`, lm too stores nothing.
local function fuse(data, shape)
  shape = shape or {}
  local keys, sources, direct = shape.keys or { "id" }, shape.sources or { "a", "b" }, shape.direct
  local columns = make.columns(shape.columns or 3)
  local command = ("lm fuse %s --match %s -o csv > out.csv"):format(each(sources, "@.csv", " "), each(keys, "@", ","))
  return {
    name = (direct and "files-" or "fuse-") .. data:gsub("_", "-"),
    data = data,
    files = {
      ["job.lua"] = MANIFEST:format(each(keys, '"@"'), each(sources, 'source "@"')),
      ["job.sql"] = sql(keys, sources, columns),
      ["job.py"] = PYTHON:format(each(keys, '"@"'), each(sources, '"@"'), each(columns, '"@"')),
    },
    { name = "lm", command = direct and command or "lm build job.lua" },
    { name = "DuckDB", command = "duckdb -f job.sql" },
    { name = "Polars", command = "polars job.py" },
  }
end

local FOUR = { "a", "b", "c", "d" }

return {
  fuse("sources", { sources = FOUR }),
  fuse("ten_sources", { sources = { "a", "b", "c", "d", "e", "f", "g", "h", "i", "j" } }),
  fuse "long_keys",
  fuse("composite_keys", { keys = { "site", "document", "line" } }),
  fuse "uuid_keys",
  fuse "sorted",
  fuse "disputed",
  fuse("wide", { columns = 200 }),
  fuse "long_text",
  fuse "non_latin",
  fuse("sources", { sources = FOUR, direct = true }),
  fuse("long_keys", { direct = true }),
}
