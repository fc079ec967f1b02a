local hubs = require "spec.support.hubs"
local lm = require "lm"
local model = require "spec.support.model"
local new_random = require "spec.support.random"

local LONG = ("a-long-shared-prefix/"):rep(3)

local VALUES = {
  text = { "x", "X", "é", 'say "hi"', "a\\b\n", "1.5", "1.50", "01", "1", "1500.0000", "\1", LONG .. "1", LONG .. "2" },
  bigint = { "1", "0", "-7", "1500", "9007199254740993", "-9223372036854775808" },
  numeric = { "1.5", "1.50", "-0.25", "-0.2", "1500", "0", "-10", "12345678901234567890123456.000000000001" },
  date = { "2026-07-01", "2026-07-02", "0001-01-01", "9999-12-31" },
  timestamp = { "2026-07-01T00:00:00Z", "2026-07-01T14:30:00Z", "2026-07-02T23:59:59.000001Z", "1969-12-31T23:00:00Z" },
  boolean = { "true", "false" },
}
local MIXES = {
  { "text" },
  { "text", "numeric", "bigint" },
  { "bigint", "numeric" },
  { "date", "timestamp" },
  { "timestamp" },
  { "text", "timestamp", "date", "boolean" },
}

local function draw_value(random, type, many)
  if many and (type == "text" or type == "bigint") and random:chance(70) then
    local prefix = type == "text" and random:pick { "", "", "-", "SO-", LONG } or ""
    return prefix .. random:integer(1, many)
  end
  return random:maybe(VALUES[type])
end

local function draw_table(random, name, columns, size)
  local rows = {}
  for i = 1, random:integer(0, size) do
    rows[i] = {}
    for _, column in ipairs(columns) do
      rows[i][column.name] = draw_value(random, column.type, column.name == "k1" and size)
    end
  end
  return { name = "t_" .. name, columns = columns, rows = rows }
end

local function connector(drawn)
  local columns = {}
  for i, column in ipairs(drawn.columns) do
    columns[i] = { [column.name] = column.type }
  end
  return hubs.feed(drawn.name:sub(3), columns, drawn.rows)
end

local function draw_sources(random, match, size)
  local mixes, sources = { ref = { "text" } }, {}
  for i = 1, random:integer(1, 4) do
    local columns = {}
    for at, name in ipairs { "ref", "a", "b", "c", table.unpack(match) } do
      mixes[name] = mixes[name] or random:pick(MIXES)
      if at > 4 or at == 1 or random:chance(70) then
        columns[#columns + 1] = { name = name, type = random:pick(mixes[name]) }
      end
    end
    sources[i] = draw_table(random, "s" .. i, columns, size)
  end
  return sources
end

local function printed_rows(hub, name)
  local flow, rows = hub:flow(name), {}
  for batch in flow:batches() do
    local done = #rows
    for _, column in ipairs(flow.columns) do
      local cells = batch:printed(column.slot)
      for i = 1, batch:size() do
        rows[done + i] = rows[done + i] or {}
        rows[done + i][column.name] = cells[i]
      end
    end
  end
  return rows
end

describe("fusion and lookups", function()
  it("agree with a plain model on random tables, at any thread count, chunk size and memory budget", function()
    for seed = 1, 80 do
      local random = new_random(seed)
      local _ <close> = hubs.tuned {
        chunk_rows = random:pick { 1, 2, 7, 64, 1024 },
        threads = random:pick { 1, 2, 5 },
        memory = random:pick { 0, 0, 400, 8000 },
      }
      local match = random:pick { { "k1" }, { "k1" }, { "k1", "k2" }, { "k2", "k1", "k3" } }
      local sources = draw_sources(random, match, random:pick { 5, 40, 300 })
      local text = { { name = "code", type = "text" }, { name = "x", type = "text" }, { name = "y", type = "text" } }
      local lookup = { table = draw_table(random, "ref", text, 16), from = "ref", to = "code", map = { "y", "x" } }

      local declared = {}
      for i, source in ipairs(sources) do
        declared[i] = { table = connector(source) }
      end
      local hub <close> = hubs.open()
      hub:build(lm.entity {
        name = "E",
        match = match,
        fold = "number",
        sources = declared,
        joins = { { table = connector(lookup.table), from = "ref", to = "code", map = lookup.map } },
      })

      assert.same(model.entity(sources, match, { lookup }), printed_rows(hub, "E"), "seed " .. seed)
    end
  end)
end)
