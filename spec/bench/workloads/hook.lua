--- Each built-in hook beside Polars: read a file, change column `v`, and write the file. lm also
--- stores it. Polars has nothing for mojibake or HTML, so it replaces just the sequences in the data.
local MANIFEST = [[
local lm = require "lm"
local hook = lm.hooks.%s { %s }
local from = lm.csv { path = "%s.csv", trim = false }
return lm.export { table = lm.connector { name = "t", from = from, hooks = hook }, to = "out.csv" }
]]

local PYTHON = [[
import polars as pl
v = pl.col("v")
pl.scan_csv("%s.csv", infer_schema=False).%s.sink_csv("out.csv")
]]

local ANY = " non_latin long"

--- The hook, its options, its files, and either Polars' expression for `v` or a `frame` method.
--- A `bare` one names no column.
local HOOKS = {
  { "trim", "", "padded" .. ANY, "v.str.strip_chars()" },
  { "upper", "", "name" .. ANY, "v.str.to_uppercase()" },
  { "lower", "", "name" .. ANY, "v.str.to_lowercase()" },
  { "title_case", "", "name" .. ANY, "v.str.to_titlecase()" },
  { "remove_accents", "", "name" .. ANY, [[v.str.normalize("NFD").str.replace_all(r"\p{Mn}", "")]] },
  { "strip_invisible", "", "invisible" .. ANY, [[v.str.replace_many({"\u00a0": " ", "\u200b": ""})]] },
  { "repair_mojibake", "", "mojibake" .. ANY, 'v.str.replace_many({"Ã©": "é", "Ã¶": "ö"})' },
  { "decode_html", "", "html" .. ANY, 'v.str.replace_many({"&amp;": "&", "&eacute;": "é", "&#246;": "ö"})' },
  { "regex_replace", 'pattern = "[^0-9]+", with = ""', "phone", 'v.str.replace_all("[^0-9]+", "")' },
  { "regex_replace", [[pattern = "\\b(\\w)\\w+", with = "$1."]], ANY, [[v.str.replace_all(r"\b(\w)\w+", "${1}.")]] },
  { "regex_extract", 'pattern = "([0-9]+)-"', "phone", 'v.str.extract("([0-9]+)-")' },
  {
    "split",
    'separator = " ", into = { "a", "b" }',
    "name",
    frame = 'with_columns(v.str.splitn(" ", 2).struct.rename_fields(["a", "b"]).struct.unnest())',
  },
  { "split_rows", 'separator = " "', "name" .. ANY, frame = 'with_columns(v.str.split(" ")).explode("v")' },
  { "default", 'value = "none"', "sparse", 'v.fill_null("none")' },
  { "coalesce", 'column = { "v", "id" }', "sparse", 'pl.coalesce("v", "id")' },
  { "translate", 'map = { UK = "GB", EL = "GR" }', "country", 'v.replace({"UK": "GB", "EL": "GR"})' },
  { "null_values", 'values = "N/A"', "sparse", 'pl.when(v != "N/A").then(v)' },
  { "pad_zeros", "length = 10", "code", "v.str.zfill(10)" },
  { "strip_zeros", "", "zeros", 'v.str.strip_chars_start("0")' },
  { "truncate", "length = 4", "name" .. ANY, "v.str.head(4)" },
  { "mask", "keep_last = 4", "zeros" .. ANY, 'v.str.tail(4).str.pad_start(v.str.len_chars(), "*")' },
  {
    "parse_boolean",
    "",
    "flag",
    'v.str.to_lowercase().replace_strict(["yes", "true", "1", "no", "false", "0"], [True] * 3 + [False] * 3)',
  },
  { "parse_email", "", "email", [[pl.when(v.str.contains(r"^[^@\s]+@[^@\s]+\.\w+$")).then(v.str.to_lowercase())]] },
  { "parse_date", "", "time", 'v.str.to_datetime().dt.strftime("%Y-%m-%dT%H:%M:%SZ")' },
  { "parse_date", "", "day", 'v.str.to_date("%b %d, %Y")' },
  { "parse_number", "", "amount", 'v.str.replace_many({".": "", ",": "."}).cast(pl.Decimal(18, 2))' },
  { "rename", 'map = { v = "name" }', "name", frame = 'rename({"v": "name"})', bare = true },
  { "drop", "", "name", frame = 'drop("v")' },
  { "filter", 'where = "v=UK"', "country", frame = 'filter(v == "UK")', bare = true },
  {
    "lookup",
    'table = lm.connector { name = "lands", from = lm.csv "lands.csv" }, from = "v", to = "iso", map = { "land" }',
    "country",
    frame = 'join(pl.scan_csv("lands.csv"), left_on="v", right_on="iso", how="left", maintain_order="left")',
    bare = true,
  },
  { "require", 'on_error = "reject"', "name sparse", frame = "drop_nulls()" },
}

local workloads = {}
for _, hook in ipairs(HOOKS) do
  local name, options, files, expression = table.unpack(hook)
  for file in files:gmatch "%S+" do
    workloads[#workloads + 1] = {
      name = ("hook-%s-%s"):format(name, file),
      data = "text",
      files = {
        ["lands.csv"] = "iso,land\nFR,France\nDE,Germany\nNL,Netherlands\nSE,Sweden\n",
        ["job.lua"] = MANIFEST:format(name, hook.bare and options or 'column = "v", ' .. options, file),
        ["job.py"] = PYTHON:format(file, hook.frame or ("with_columns(%s)"):format(expression)),
      },
      { name = "lm", command = "lm build job.lua" },
      { name = "Polars", command = "polars job.py" },
    }
  end
end
return workloads
