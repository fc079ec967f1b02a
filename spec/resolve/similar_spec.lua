local hubs = require "spec.support.hubs"
local people = require "spec.support.people"
local random = require "spec.support.random"
local resolved = require "spec.support.resolved"

local function linked(columns, a, b, rule)
  rule = rule or {}
  rule.id, rule.similar = "alike", columns
  return resolved.hub(rule, columns, a, b)
end

--- How many links are right and how many wrong, where one thing has one identity in both sources.
local function score(columns, a, b)
  local hub <close> = linked(columns, a, b)
  local right, wrong = 0, 0
  for one, other in resolved.groups(hub):gmatch "(%w+)%+(%w+)" do
    right, wrong = right + (one == other and 1 or 0), wrong + (one == other and 0 or 1)
  end
  return right, wrong
end

describe("a similar rule", function()
  local FIRMS = { "name", "street", "town" }
  local function firms()
    return {
      { "A1", "Harbour Light Bakery", "12 Quay Street", "Port Ellen" },
      { "A2", "Northside Garage", "4 Mill Road", "Bowmore" },
      { "A3", "Café Méridien", "31 Shore Lane", "Portnahaven" },
      { "A4", "Kilnave Wool Company", "2 Church Brae", "Bridgend" },
      { "A5", "Ardmore Fisheries", "9 Pier Road", "Port Askaig" },
      { "A6", "東京書店", "本町3丁目", "大阪市" },
    }
  end

  it("sees through errors, orders, abbreviations, gaps and swaps in a handful of rows", function()
    local hub <close> = linked(FIRMS, firms(), {
      { "B1", "Harbuor Light Bakry", "12 Quay St.", "PORT ELLEN" },
      { "B2", "North Side Garage", nil, "Bowmore" },
      { "B3", "Meridien, Cafe", "31 Shore Ln", "Portnahaven" },
      { "B4", "2 Church Brae", "Kilnave Wool Company", "Bridgend" },
      { "B5", "Lagavulin Joinery", "17 Pier Road", "Port Askaig" },
      { "B6", "株式会社東京書店", "本町3丁目", "大阪市" },
    })
    assert.equal("A1+B1 A2+B2 A3+B3 A4+B4 A5 A6+B6 B5", resolved.groups(hub))
    local event = hub:history("E", "t_b", "B2")[1]
    assert.matches("^name %+%d+%.%d, street %+0%.0, town %+%d+%.%d$", event.shares)
    assert.is_true(tonumber(tostring(event.probability)) >= 0.9)
  end)

  it("lists twins, however low the threshold, until a person tells them apart", function()
    local a = firms()
    a[7] = { "A7", table.unpack(a[1], 2) }
    local hub <close> = linked(FIRMS, a, { { "B1", table.unpack(a[1], 2) } }, { link = 0.2 })
    assert.matches(
      "^A1 alike: t_b:B1 (%([45]%d%%%)); A7 alike: t_b:B1 %1; B1 alike: t_a:A1 %1, t_a:A7 %1$",
      table.concat(resolved.doubts(hub), "; ")
    )
    hub:assert_distinct("E", { left = "t_a:A1", right = "t_b:B1" })
    assert.equal("A1 A2 A3 A4 A5 A6 A7+B1", resolved.groups(hub))
  end)

  it("lists a pair between the thresholds", function()
    local b = { { "B1", "Harbour Bakery", nil, "Port Ellen" } }
    local strict <close> = linked(FIRMS, firms(), b, { link = 1 })
    assert.equal(2, #resolved.doubts(strict))
    local deaf <close> = linked(FIRMS, firms(), b, { link = 1, review = 1 })
    assert.same({}, resolved.doubts(deaf))
  end)

  it("links nothing among rows that are all alike, empty or endless", function()
    local a, b = { { "A", "?!" }, { "AA", ("word "):rep(3000) } }, { { "B", "--" }, { "BB", ("x"):rep(70000) } }
    for i = 1, 200 do
      a[#a + 1], b[#b + 1] = { "A" .. i, "the same" }, { "B" .. i, "the same" }
    end
    assert.same({ 0, 0 }, { score({ "name" }, a, b) })
  end)

  it("finds people, and not their relatives, whatever the overlap", function()
    for _, shared in ipairs { 0, 50, 1000 } do
      local right, wrong = score(people.COLUMNS, people.tables(random(1), 1000, shared, 20))
      assert.is_true(right >= shared * 0.94, right)
      assert.equal(0, wrong)
    end
  end)

  it("tells a product from its other sizes", function()
    local draw, a, b, shared = random(2), {}, {}, 0
    for model = 1000, 1299 do
      local title = ("%s %s X%d"):format(
        draw:pick { "Nordvik", "Kestrel", "Osmo" },
        draw:pick { "drill", "saw" },
        model * 7
      )
      for _, size in ipairs { "12V", "18V", "36V" } do
        local in_a, in_b, id = draw:chance(50), draw:chance(50), model .. size
        a[#a + 1] = in_a and { id, title .. " " .. size } or nil
        b[#b + 1] = in_b and { id, size:lower() .. ", " .. title } or nil
        shared = shared + (in_a and in_b and 1 or 0)
      end
    end
    assert.same({ shared, 0 }, { score({ "title" }, a, b) })
  end)

  it("lists relatives, though no source holds two of a family", function()
    local homes = {
      { "Okafor", "12 Quay Street", "Port Ellen", "555-0142" },
      { "Lindqvist", "4 Mill Road", "Bowmore", "555-0977" },
      { "Marchetti", "31 Shore Lane", "Bridgend", "555-0358" },
    }
    local function household(source, given, width)
      local rows = {}
      for i, home in ipairs(homes) do
        rows[i] = { source .. i, given[i], table.unpack(home) }
        if width == 4 then
          rows[i][2] = table.remove(rows[i], 2) .. " " .. home[1]
        end
      end
      return rows
    end
    local apart = { "given", "surname", "street", "town", "phone" }
    for _, columns in ipairs { apart, { "name", "street", "town", "phone" } } do
      local a = household("A", { "John", "Karin", "Paolo" }, #columns)
      local hub <close> = linked(columns, a, household("B", { "Mary", "Karin", "Lucia" }, #columns))
      assert.equal("A1 A2+B2 A3 B1 B3", resolved.groups(hub))
      assert.matches("^A1 alike: t_b:B1 %(%d+%%%); A3 alike: t_b:B3 ", table.concat(resolved.doubts(hub), "; "))
    end
  end)

  it("links by many columns that share a few values", function()
    for _, answers in ipairs { { "yes", "no" }, { "1", "2", "3", "4", "5" } } do
      local draw, columns, a, b = random(5), {}, {}, {}
      for i = 1, 80 // #answers do
        columns[i] = "q" .. i
      end
      for i = 1, 300 do
        a[i], b[i] = { "" .. i }, { (i > 150 and "B" or "") .. i }
        for at = 2, #columns + 1 do
          a[i][at] = draw:pick(answers)
          b[i][at] = (i > 150 or draw:chance(3)) and draw:pick(answers) or a[i][at]
        end
      end
      local right, wrong = score(columns, a, b)
      assert.is_true(right >= 145, right)
      assert.equal(0, wrong)
    end
  end)

  it("links three sources", function()
    local a, b = people.tables(random(3), 100, 100)
    local hub <close> = resolved.hub({ id = "alike", similar = people.COLUMNS }, people.COLUMNS, a, b, a)
    assert.equal(100, select(2, resolved.groups(hub):gsub("(%d+)%+%1%+%1", "")))
  end)

  it("gives the same whatever the order of the rows and the threads", function()
    local a, b = people.tables(random(4), 1500, 700)
    local function outcome(settings)
      local _ <close> = hubs.tuned(settings)
      local hub <close> = linked(people.COLUMNS, a, b, { link = 0.9999 })
      return { hubs.csv(hub, "E"), resolved.doubts(hub) }
    end
    local expected = outcome { threads = 1 }
    assert.is_true(#expected[2] > 0)
    table.sort(b, function(one, other)
      return one[4] .. one[1] < other[4] .. other[1]
    end)
    assert.same(expected, outcome { threads = 3, chunk_rows = 100 })
  end)
end)
