--- Joins of seeded random tables, against SQLite's own.
local hubs = require "spec.support.hubs"
local lm = require "lm"
local random = require "spec.support.random"
local sqlite = require "lm.core.sqlite"

local TUNINGS = {
  { chunk_rows = 1, threads = 1 },
  { chunk_rows = 3, threads = 3 },
  { chunk_rows = 7, chunk_bytes = 4, threads = 2 },
  { chunk_rows = 1024, threads = 2 },
}

--- For each type, the value that stands for a small whole number. SQLite gets the number, or the text.
local SPELLINGS = {
  bigint = function(n)
    return n == 20 and math.maxinteger or n == -20 and math.mininteger or n
  end,
  numeric = function(n)
    return lm.decimal(n) / 8
  end,
  long = function(n)
    return lm.decimal(n) * lm.decimal "100000000000000000000.001"
  end,
  date = function(n)
    return lm.date "1970-01-05" + n
  end,
  text = function(n)
    return "v" .. n
  end,
}

--- Fills the table in SQLite, and returns its connector.
local function twin(database, name, bounds, spelling, rows)
  local columns, typed = { { [name] = "bigint" }, { k = "text" }, { j = "bigint" } }, {}
  database:execute(("CREATE TABLE %s (%s, k, j, %s)"):format(name, name, table.concat(bounds, ", ")))
  for i, bound in ipairs(bounds) do
    columns[3 + i] = { [bound] = spelling == "long" and "numeric" or spelling }
  end
  for i, row in ipairs(rows) do
    local plain = { i, row.k, row.j }
    typed[i] = { [name] = i, k = row.k, j = row.j }
    for at, bound in ipairs(bounds) do
      typed[i][bound] = row[at] and SPELLINGS[spelling](row[at])
      plain[3 + at] = spelling == "text" and typed[i][bound] or row[at]
    end
    local insert = ("INSERT INTO %s VALUES (?, ?, ?%s)"):format(name, (", ?"):rep(#bounds))
    database:run(insert, table.unpack(plain, 1, 3 + #bounds))
  end
  return hubs.feed(name, columns, typed)
end

local function draw_rows(draw, count, fill)
  local rows = {}
  for i = 1, count do
    rows[i] = { k = draw:maybe { "a", "b", "ab", "c" .. draw:integer(1, 9) }, j = draw:maybe { 1, 2 } }
    fill(rows[i], i)
  end
  return rows
end

local function draw_tables(draw, database)
  local spelling, apart = draw:pick { "bigint", "numeric", "long", "date", "text" }, draw:chance(30)
  local function point(low, high)
    return not draw:chance(10) and draw:integer(low, high) or nil
  end
  local left = draw_rows(draw, draw:integer(0, 25), function(row)
    row[1], row[2] = point(-20, 20), point(-20, 20)
  end)
  local right = draw_rows(draw, draw:integer(0, apart and 12 or 45), function(row, i)
    row[1], row[2], row[3], row[4] = point(-20, 10), point(-10, 20), point(-20, 5), point(-5, 20)
    if apart then
      row[1], row[2] = 18 - 3 * i, 18 - 3 * i + draw:integer(0, 2)
    end
  end)
  return twin(database, "l", { "x", "y" }, spelling, left),
    twin(database, "r", { "x1", "x2", "y1", "y2" }, spelling, right)
end

local X = { value = "x", low = "x1", high = "x2" }
local IN_X = "x NOT NULL AND coalesce(x1 <= x, 1) AND coalesce(x <= x2, 1)"
local CONDITIONS = {
  { key = { "k" }, on = "l.k = r.k" },
  { key = { "k", "j" }, on = "l.k = r.k AND l.j = r.j" },
  { range = X, on = IN_X },
  { key = { "k" }, range = X, on = "l.k = r.k AND " .. IN_X },
  { range = { value = "x", below = "x2" }, on = "x NOT NULL AND coalesce(x < x2, 1)" },
  {
    range = { X, { value = "y", low = "y1", below = "y2" } },
    on = IN_X .. " AND y NOT NULL AND coalesce(y1 <= y, 1) AND coalesce(y < y2, 1)",
  },
}

--- Each gives `l` and `r`; %s is the condition.
local QUERIES = {
  left = "SELECT l, r FROM l LEFT JOIN r ON %s",
  inner = "SELECT l, r FROM l JOIN r ON %s",
  right = "SELECT l, r FROM l RIGHT JOIN r ON %s",
  outer = "SELECT l, r FROM l FULL JOIN r ON %s",
  first = "SELECT l, min(r) AS r FROM l LEFT JOIN r ON %s GROUP BY l",
  list = "SELECT l, (SELECT group_concat(r, ', ') FROM (SELECT r FROM r WHERE %s ORDER BY r)) AS r FROM l",
  rest = "SELECT l, NULL AS r FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE %s)",
}

local function lines(rows)
  local spelled = {}
  for i, row in ipairs(rows) do
    spelled[i] = ("%s:%s"):format(row.l, type(row.r) == "table" and table.concat(row.r, ", ") or row.r)
  end
  return table.concat(spelled, " ")
end

local function compare(seed)
  local draw, condition = random(seed), CONDITIONS[seed % #CONDITIONS + 1]
  local _tuned <close> = hubs.tuned(draw:pick(TUNINGS))
  local database <close> = sqlite.open(":memory:", "the oracle", "create")
  local hub <close> = hubs.open()
  local left, right = draw_tables(draw, database)
  local joins = {}
  for _, kind in ipairs { "left", "inner", "right", "outer", "first", "list" } do
    joins[#joins + 1] = lm.join {
      name = kind,
      kind = kind,
      left = { table = left, key = condition.key },
      right = { table = right, key = condition.key, map = { "r" } },
      range = condition.range,
      unmatched = kind == "inner" and "rest" or nil,
    }
  end
  hub:build(joins)
  for name, query in pairs(QUERIES) do
    local wanted = database:run(("SELECT * FROM (%s) ORDER BY l NULLS LAST, r"):format(query:format(condition.on)))
    assert.equal(lines(wanted), lines(hub:get(name)), ("seed %d, %s"):format(seed, name))
  end
end

describe("every kind of join", function()
  it("gives SQLite's rows, in left order and then right order", function()
    for seed = 1, 120 do
      compare(seed)
    end
  end)
end)
