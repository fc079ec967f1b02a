--- Fusion of text columns: one workload for each shape of data. Unlike lm, the peers are told
--- whether a source may list a key twice, assume that no value needs escaping, and store nothing.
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

local REPEATED_SQL = [[
SET preserve_insertion_order = false;
COPY (
  WITH listed AS MATERIALIZED (
    SELECT *, 't_a' AS src, row_number() OVER () AS n FROM 'a.csv'
    UNION ALL SELECT *, 't_b', row_number() OVER () + 1e12::BIGINT FROM 'b.csv'),
  fused AS MATERIALIZED (SELECT id, %s FROM listed GROUP BY id),
  disputes AS (SELECT id, concat_ws(', ', %s) AS text FROM listed JOIN fused USING (id) WHERE %s GROUP BY id)
  SELECT id, %s, concat('{', text, '}') AS _conflicts FROM fused LEFT JOIN disputes USING (id) ORDER BY id
) TO 'out.csv';
]]

local REPEATED_PYTHON = [[
import polars as pl
columns = [%s]
rows = pl.concat(pl.scan_csv(name + ".csv").with_columns(src=pl.lit(name)) for name in "ab").collect()
fused = rows.lazy().group_by("id").agg(
    *(pl.col(column).first(ignore_nulls=True) for column in columns),
    *((pl.col(column).min() != pl.col(column).max()).alias("_" + column) for column in columns),
).collect().lazy()

def disputes(column):
    disputed = rows.lazy().join(fused.filter("_" + column), on="id", how="semi", maintain_order="left")
    claim = pl.concat_str(pl.lit('{"src": "t_'), "src", pl.lit('", "value": "'), column, pl.lit('"}'))
    claims = disputed.select("id", claim.alias("text")).group_by("id").agg(pl.col("text").str.join(", "))
    return claims.select("id", pl.concat_str(pl.lit(f'"{column}": ['), "text", pl.lit("]")).alias("of_" + column))

whole = fused
for column in columns:
    whole = whole.join(disputes(column), on="id", how="left")
listed = pl.concat_str(["of_" + column for column in columns], separator=", ", ignore_nulls=True)
whole.select("id", *columns, _conflicts=pl.concat_str(pl.lit("{"), listed, pl.lit("}"))).sort("id").sink_csv("out.csv")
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

--- Where keys repeat, the peers group and cannot join.
local function repeated(data)
  local workload, columns = fuse(data), make.columns(3)
  local claim = [['{"src": "' || src || '", "value": "' || listed.@ || '"}']]
  workload.files["job.sql"] = REPEATED_SQL:format(
    each(columns, "arg_min(@, n) AS @, min(@) != max(@) AS _@"),
    each(columns, [['"@": [' || string_agg(]] .. claim .. ", ', ' ORDER BY n) FILTER (_@) || ']'"),
    each(columns, "_@", " OR "),
    each(columns, "@")
  )
  workload.files["job.py"] = REPEATED_PYTHON:format(each(columns, '"@"'))
  return workload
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
  repeated "repeated",
  repeated "few_keys",
  fuse("sources", { sources = FOUR, direct = true }),
  fuse("long_keys", { direct = true }),
}
