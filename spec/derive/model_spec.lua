local derived = require "spec.support.derived"
local hubs = require "spec.support.hubs"
local lm = require "lm"
local new_random = require "spec.support.random"

--- Plain numbers by value, then other text, then nulls.
local function compare(a, b)
  if a == b then
    return 0
  elseif a == nil or b == nil then
    return a == nil and 1 or -1
  elseif type(a) == "string" and (tonumber(a) or tonumber(b)) then
    return (tonumber(a) or math.huge) < (tonumber(b) or math.huge) and -1 or 1
  end
  return a < b and -1 or 1
end

--- The rows in runs that agree on `by`, each by falling amount and then as they came.
local function groups_of(rows, by)
  local function difference(a, b)
    for _, name in ipairs(by) do
      if compare(a[name], b[name]) ~= 0 then
        return compare(a[name], b[name])
      end
    end
    return 0
  end
  local sorted, groups = {}, {}
  for i, row in ipairs(rows) do
    local amount = row.amount and lm.decimal(row.amount)
    sorted[i] = setmetatable({ position = i, amount = amount, falling = amount and -amount }, { __index = row })
  end
  table.sort(sorted, function(a, b)
    local order = difference(a, b) ~= 0 and difference(a, b) or compare(a.falling, b.falling)
    return order < 0 or order == 0 and a.position < b.position
  end)
  for i, row in ipairs(sorted) do
    groups[#groups + 1] = (i == 1 or difference(sorted[i - 1], row) ~= 0) and {} or nil
    table.insert(groups[#groups], row)
  end
  return groups
end

local function aggregated(group, by, listed)
  local want, words = { rows = #group, filled = 0 }, {}
  for _, name in ipairs(by) do
    want[name] = group[1][name]
  end
  for _, row in ipairs(group) do
    if row.amount then
      want.filled, want.total = want.filled + 1, (want.total or 0) + row.amount
      want.most, want.least = want.most or row.amount, row.amount
    end
    want.first = compare(row.word, want.first) < 0 and row.word or want.first
    words[#words + 1] = row.word
  end
  want.mean = want.total and want.total / want.filled
  want.words = listed and words[1] and table.concat(words, "+") or nil
  return want
end

local function ranked(group, into)
  local total
  for i, row in ipairs(group) do
    total = row.amount and (total or 0) + row.amount or total
    local before = group[i - 1]
    local place = before and before.amount == row.amount and into[#into].place or i
    into[#into + 1] = { id = row.id, place = place, before = before and before.word, total = total }
  end
end

local function printed(rows)
  for _, row in ipairs(rows) do
    for name, value in pairs(row) do
      row[name] = tostring(value)
    end
  end
  return rows
end

local function nodes(rows, by)
  local columns = {
    rows = { count = true },
    filled = { count = "amount" },
    total = { sum = "amount" },
    mean = { avg = "amount" },
    least = { min = "amount" },
    most = { max = "amount" },
    first = { min = "word" },
  }
  local sales = derived.feed("sales", rows)
  local grouped = lm.derive { name = "Grouped", from = sales, by = by, columns = columns }
  columns.words = { join = "word", separator = "+" }
  return {
    grouped,
    lm.derive { name = "Listed", from = sales, by = by, order = "-amount", columns = columns },
    lm.derive {
      name = "Ranked",
      from = sales,
      partition = by,
      order = "-amount",
      columns = { place = { rank = true }, before = { previous = "word" }, total = { running = "amount" } },
      map = { "id", "place", "before", "total" },
    },
  }
end

describe("aggregates and relative values", function()
  it("agree with a plain model, whatever the chunks and threads", function()
    for seed = 1, 40 do
      local random = new_random(seed)
      local _ <close> = hubs.tuned { chunk_rows = random:pick { 1, 3, 1024 }, threads = random:integer(1, 3) }
      local rows = derived.sales(random, random:pick { 0, 1, 30, 300 }, random:pick { 80, 1000 })
      local by = random:pick { {}, { "shop" }, { "basket" }, { "word", "shop" }, { "shop", "basket" } }
      local hub <close> = hubs.open()
      hub:build(nodes(rows, by))

      local groups, wanted = groups_of(rows, by), { Grouped = {}, Listed = {}, Ranked = {} }
      for i, group in ipairs(#by == 0 and { groups[1] or {} } or groups) do
        wanted.Grouped[i], wanted.Listed[i] = aggregated(group, by, false), aggregated(group, by, true)
        ranked(group, wanted.Ranked)
      end
      for name, want in pairs(wanted) do
        assert.same(printed(want), printed(hub:get(name)), ("%s, seed %d"):format(name, seed))
      end
    end
  end)
end)
