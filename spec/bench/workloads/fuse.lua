--- Fusion of text columns: many sources, long keys and composite keys. Unlike lm, the peers assume
--- that no source lists a key twice and that no value needs escaping, and they store nothing.
local COLUMNS = { "status", "city", "owner" }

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

local function sql(keys, sources)
  local key, winners, conflicts = each(keys, "@"), {}, {}
  for i, column in ipairs(COLUMNS) do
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

--- With `direct`, lm too stores nothing.
local function fuse(data, keys, sources, direct)
  local command = ("lm fuse %s --match %s -o csv > out.csv"):format(each(sources, "@.csv", " "), each(keys, "@", ","))
  return {
    name = (direct and "files-" or "fuse-") .. data:gsub("_", "-"),
    data = data,
    files = {
      ["job.lua"] = MANIFEST:format(each(keys, '"@"'), each(sources, 'source "@"')),
      ["job.sql"] = sql(keys, sources),
      ["job.py"] = PYTHON:format(each(keys, '"@"'), each(sources, '"@"'), each(COLUMNS, '"@"')),
    },
    { name = "lm", command = direct and command or "lm build job.lua" },
    { name = "DuckDB", command = "duckdb -f job.sql" },
    { name = "Polars", command = "polars job.py" },
  }
end

return {
  fuse("sources", { "id" }, { "a", "b", "c", "d" }),
  fuse("long_keys", { "id" }, { "a", "b" }),
  fuse("composite_keys", { "site", "document", "line" }, { "a", "b" }),
  fuse("sources", { "id" }, { "a", "b", "c", "d" }, true),
  fuse("long_keys", { "id" }, { "a", "b" }, true),
}
