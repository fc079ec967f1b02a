local hubs = require "spec.support.hubs"
local lm = require "lm"
local random = require "spec.support.random"

local PARTS = { "missing", "extra", "duplicates", "empty", "conflicts", "accepted" }
local TYPES = { id = "bigint", city = "text", amount = "numeric", quantity = "bigint" }
local DRAWN = {
  city = { "Lyon", "Lyon", "Porto" },
  amount = { "1", "1", "1.01", "-2.5", "0", "0.000001", ("9"):rep(37), "1" .. ("0"):rep(45) .. ".5" },
  quantity = { 1, 1, 7, -3, math.maxinteger, math.mininteger },
}

local function draw_sources(draw)
  local sources = {}
  for number = 1, draw:integer(1, 4) do
    local source = { name = "t_s" .. number, columns = { "id" }, rows = {} }
    for _, column in ipairs { "city", "amount", "quantity" } do
      source[column] = draw:chance(80)
      source.columns[#source.columns + 1] = source[column] and column or nil
    end
    for i = 1, draw:integer(0, 25) do
      source.rows[i] = { id = not draw:chance(10) and draw:integer(1, 20) or nil }
      for at = 2, #source.columns do
        source.rows[i][source.columns[at]] = draw:maybe(DRAWN[source.columns[at]])
      end
    end
    sources[number] = source
  end
  return sources
end

local RULES = {
  city = { { conflicts = false }, { pick = "majority" } },
  amount = { { tolerance = "0.01" }, { conflicts = false }, { pick = "max" } },
  quantity = { { tolerance = "6" }, { pick = "min" } },
}

local function declare(sources, draw)
  local declared, rules = {}, {}
  for i, source in ipairs(sources) do
    local columns = {}
    for at, name in ipairs(source.columns) do
      columns[at], rules[name] = { [name] = TYPES[name] }, RULES[name] and draw:maybe(RULES[name], 50)
    end
    declared[i] = { table = hubs.feed("s" .. i, columns, source.rows) }
  end
  return lm.entity { name = "E", match = { "id" }, sources = declared, columns = next(rules) and rules }
end

--- For each key, and for each keyless row, the rows of each source.
local function group(sources, hub)
  local groups = {}
  for number, source in ipairs(sources) do
    for _, row in ipairs(source.rows) do
      local key = row.id or row
      groups[key] = groups[key] or { keyless = not row.id, conflicts = {} }
      groups[key][number] = groups[key][number] or {}
      table.insert(groups[key][number], row)
    end
  end
  for row in hub:rows "E" do
    if row.id then
      groups[row.id].conflicts = row._conflicts or {}
    end
  end
  return groups
end

local function values_of(rows, column, into)
  into = into or {}
  for _, row in ipairs(rows or {}) do
    into[#into + 1] = row[column]
  end
  return into
end

local function sum(values, from, to)
  local total = lm.decimal(0)
  for i = from or 1, math.min(to or #values, #values) do
    total = total + values[i]
  end
  return total
end

local function count_keys(sources, groups)
  local expected = { entity = "E", rows = 0, keys = 0, in_all = 0, keyless = 0, open = 0, sources = {}, lookups = {} }
  local function count(counts, name, holds)
    counts[name] = (counts[name] or 0) + (holds and 1 or 0)
  end
  for i, source in ipairs(sources) do
    expected.sources[i] =
      { source = source.name, rows = #source.rows, keys = 0, only = 0, missing = 0, duplicates = 0, keyless = 0 }
  end
  for _, rows in pairs(groups) do
    local present, repeated, keyed = 0, false, not rows.keyless
    for i in ipairs(sources) do
      present, repeated = present + (rows[i] and 1 or 0), repeated or rows[i] and #rows[i] > 1
    end
    count(expected, "rows", true)
    count(expected, keyed and "keys" or "keyless", true)
    count(expected, "in_all", keyed and present == #sources)
    count(expected, "open", not keyed or present < #sources or repeated or next(rows.conflicts))
    for i, counts in ipairs(expected.sources) do
      count(counts, keyed and "keys" or "keyless", rows[i])
      count(counts, "only", keyed and rows[i] and present == 1)
      count(counts, "missing", keyed and not rows[i])
      counts.duplicates = counts.duplicates + (rows[i] and #rows[i] - 1 or 0)
    end
  end
  return expected
end

local function count_agreement(sources, groups, column)
  local counts = { column = column, compared = 0, equal = 0, accepted = 0, conflicts = 0 }
  for _, rows in pairs(groups) do
    local values, outcome = {}, "equal"
    for i in ipairs(sources) do
      values_of(rows[i], column, values)
    end
    for _, value in ipairs(values) do
      outcome = value ~= values[1] and (rows.conflicts[column] and "conflicts" or "accepted") or outcome
    end
    if #values > 1 then
      counts.compared, counts[outcome] = counts.compared + 1, counts[outcome] + 1
    end
  end
  return counts
end

local function explain(total, groups, base, own)
  for _, part in ipairs(PARTS) do
    total[part] = lm.decimal(0)
  end
  for _, rows in pairs(groups) do
    local theirs, ours = values_of(rows[base], total.column), values_of(rows[own], total.column)
    local part = not rows[own] and "missing"
      or not rows[base] and "extra"
      or (#ours == 0 or #theirs == 0) and "empty"
      or rows.conflicts[total.column] and "conflicts"
      or "accepted"
    total[part] = total[part] + sum(ours, 1, 1) - sum(theirs, 1, 1)
    total.duplicates = total.duplicates + sum(ours, 2) - sum(theirs, 2)
  end
end

local function add_totals(totals, sources, groups, column)
  local base
  for i, source in ipairs(sources) do
    if source[column] then
      local total = { column = column, source = source.name, total = sum(values_of(source.rows, column)) }
      if base then
        total.difference = total.total - sum(values_of(sources[base].rows, column))
        explain(total, groups, base, i)
      end
      totals[#totals + 1], base = total, base or i
    end
  end
end

local function plain_report(sources, hub)
  local groups = group(sources, hub)
  local expected = count_keys(sources, groups)
  expected.columns, expected.totals = {}, {}
  for _, column in ipairs(hub:flow("E", { limit = 0 }).columns) do
    if DRAWN[column.name] then
      table.insert(expected.columns, count_agreement(sources, groups, column.name))
      add_totals(expected.totals, column.type ~= "text" and sources or {}, groups, column.name)
    end
  end
  return expected
end

describe("a report on random sources", function()
  it("is what a plain computation gives, and balances", function()
    for seed = 1, 60 do
      local draw = random(seed)
      local _ <close> = hubs.tuned { chunk_rows = draw:pick { 2, 7, 1024 }, threads = draw:integer(1, 3) }
      local hub <close>, sources = hubs.open(), draw_sources(draw)
      hub:build(declare(sources, draw))
      local report = setmetatable(hub:report "E", nil)

      assert.same(plain_report(sources, hub), report, "seed " .. seed)
      for _, total in ipairs(report.totals) do
        local parts = {}
        for i, part in ipairs(PARTS) do
          parts[i] = total[part]
        end
        assert.equal(total.difference or lm.decimal(0), sum(parts), "seed " .. seed)
      end
    end
  end)
end)
