local hubs = require "spec.support.hubs"
local lm = require "lm"
local random = require "spec.support.random"
local refusal = require "spec.support.refusal"
local resolved = require "spec.support.resolved"

local BY_X, BY_Y = { id = "x", exact = "x" }, { id = "y", exact = "y" }

local function groups(rules, ...)
  local hub <close> = resolved.hub(rules, { "x", "y" }, ...)
  return resolved.groups(hub), resolved.doubts(hub)
end

describe("an exact rule", function()
  it("links rows that agree on all its columns, as keys do, and never by a null", function()
    local a = { { "A1", "1.50", "p" }, { "A2", "k", "q" }, { "A3", "m" } }
    local b = { { "B1", "1.5", "p" }, { "B2", "K", "q" }, { "B3", "m" } }
    assert.equal("A1+B1 A2 A3 B2 B3", (groups({ id = "both", exact = { "x", "y" } }, a, b)))
  end)

  it("compares a typed column with text", function()
    assert.equal("A1+B1", (groups(BY_X, { { "A1", lm.decimal "12.5" } }, { { "B1", "12.50" } })))
  end)

  it("normalises first, and links nothing by what is then empty or bad", function()
    local function unless_test(value)
      return value ~= "test@x.example" and value or nil
    end
    local rule = { id = "mail", exact = "x", normalize = { "trim", "lower", "parse_email", unless_test } }
    local a = { { "A1", " Desk@X.example" }, { "A2", " " }, { "A3", "none" }, { "A4", "test@x.example" } }
    local b = { { "B1", "desk@x.example" }, { "B2", " " }, { "B3", "none" }, { "B4", "test@x.example" } }
    local hub <close> = resolved.hub(rule, { "x" }, a, b)
    assert.equal("A1+B1 A2 A3 A4 B2 B3 B4", resolved.groups(hub))
    assert.equal(" Desk@X.example", hub:get("E")[1].x)
  end)

  it("stops at a function that fails, but not at one that calls a value bad", function()
    local function rule(fn)
      return { id = "x", exact = "x", normalize = { fn } }
    end
    local a, b = { { "A1", "k" } }, { { "B1", "k" } }
    local function bad()
      return nil, "is no code"
    end
    local function failing()
      error("no such field", 0)
    end
    assert.equal("A1 B1", (groups(rule(bad), a, b)))
    assert.equal(
      'Error 400: SPEC: entity E: normalize: "k" makes the hook fail: no such field\n'
        .. "  It may return nil for a value that should link nothing.",
      (refusal(groups, rule(failing), a, b):gsub(" at %S+", ""))
    )
  end)

  it("lists a tie, unless a later rule settles it", function()
    local a, b = { { "A1", "k", "p" }, { "A2", "k", "q" } }, { { "B1", "k", "q" } }
    assert.same({ "A1 A2 B1", { "A1 x: t_b:B1", "A2 x: t_b:B1", "B1 x: t_a:A1, t_a:A2" } }, { groups(BY_X, a, b) })
    assert.same({ "A1 A2+B1", {} }, { groups({ BY_X, BY_Y }, a, b) })
  end)

  it("lists every row of a crowded key, with candidates that are still open", function()
    local a, b = {}, {}
    for i = 10, 39 do
      a[#a + 1], b[#b + 1] = { "A" .. i, "k", i < 38 and i or nil }, { "B" .. i, "k", i < 38 and i or nil }
    end
    local _, doubts = groups(BY_X, a, b)
    assert.equal(60, #doubts)
    assert.equal(10, select(2, doubts[1]:gsub("t_b:", "")))
    assert.same(
      { "A38 x: t_b:B38, t_b:B39", "A39 x: t_b:B38, t_b:B39", "B38 x: t_a:A38, t_a:A39", "B39 x: t_a:A38, t_a:A39" },
      select(2, groups({ BY_X, BY_Y }, a, b))
    )
  end)

  it("joins three sources through different rules, though one lacks a column", function()
    local c = { columns = { "y" }, { "C1", "p" } }
    assert.equal("A1+B1+C1", (groups({ BY_X, BY_Y }, { { "A1", "k" } }, { { "B1", "k", "p" } }, c)))
  end)

  it("links two sources while a third ties", function()
    assert.equal("A1 A2 B1+C1", (groups(BY_X, { { "A1", "k" }, { "A2", "k" } }, { { "B1", "k" } }, { { "C1", "k" } })))
  end)

  it("does not choose between two rows that each suit a part of an entity", function()
    local c = { { "C1", nil, "p" }, { "C2", nil, "q" } }
    assert.equal("A1+B1 C1 C2", (groups({ BY_X, BY_Y }, { { "A1", "k", "p" } }, { { "B1", "k", "q" } }, c)))
  end)

  it("takes an empty source", function()
    assert.equal("A1", (groups(BY_X, { { "A1", "k" } }, {})))
  end)

  it("keeps every row once, whatever the order, the batches and the threads", function()
    for seed = 1, 15 do
      local draw, sources, reversed, count = random(seed), {}, {}, 0
      for number = 1, draw:integer(2, 4) do
        sources[number], reversed[number] = {}, {}
        for i = 1, draw:integer(1, 25) do
          sources[number][i], count = { number .. "-" .. i, draw:integer(1, 25), draw:integer(1, 25) }, count + 1
          table.insert(reversed[number], 1, sources[number][i])
        end
      end
      local expected = { groups({ BY_X, BY_Y }, table.unpack(sources)) }
      assert.equal(count, select(2, expected[1]:gsub("%-", "")))
      local _ <close> = hubs.tuned { chunk_rows = 3, threads = 3 }
      assert.same(expected, { groups({ BY_X, BY_Y }, table.unpack(reversed)) })
    end
  end)
end)

describe("a resolution is refused", function()
  local advice = "; give each row a value of its own, or name another column in `identity`"

  it("for a missing or repeated identity, naming the rows", function()
    assert.equal(
      'Error 400: E: t_b has the b "B1" in rows 1, 3' .. advice,
      refusal(groups, BY_X, { { "A1" } }, { { "B1" }, { "B2" }, { "B1" } })
    )
    local blank = { nil, "k" }
    assert.equal(
      "Error 400: E: t_a has no a in rows 2, 3, 4, 5, 6 and 1 more" .. advice,
      refusal(groups, BY_X, { { "A1" }, blank, blank, blank, blank, blank, blank }, { { "B1" } })
    )
  end)

  it("for rules that make no sense", function()
    local function mistake(rules)
      return (refusal(resolved.entity, rules, {}, {}, {}):gsub("^Error 400: SPEC: entity.resolution.rules", ""))
    end
    assert.equal("[1]: needs either `exact` or `similar`; give one", mistake { id = "r" })
    assert.equal('[2].id: "x" is taken; give each rule an id of its own', mistake { BY_X, BY_X })
    assert.equal("[1].review: is above `link`; use 0.9 or less", mistake { id = "r", similar = "x", review = 0.95 })
    assert.equal(
      "[1].link: got 90; use a probability above 0 and up to 1, such as 0.9",
      mistake { id = "r", similar = "x", link = 90 }
    )
    assert.equal(
      '[1].normalize[1]: "lowr" is not a hook that needs no options; did you mean "lower"?',
      mistake { id = "r", exact = "x", normalize = "lowr" }
    )
  end)

  it("with `match`, and an entity with neither", function()
    local fields = { name = "E", sources = { { table = "t_a" }, { table = "t_b" } } }
    assert.equal(
      "Error 400: entity.match: is missing; give the key's columns, or `resolution` if there is no key",
      refusal(lm.entity, fields)
    )
    fields.match, fields.resolution = "x", { identity = {}, rules = BY_X }
    assert.equal("Error 400: entity.resolution: cannot go with `match`; keep one", refusal(lm.entity, fields))
  end)

  it("for tables and columns that are not there, all at once", function()
    local hub <close> = hubs.open()
    local entity = lm.entity {
      name = "E",
      sources = { { table = hubs.feed("a", { "code", "x" }, {}) }, { table = hubs.feed("b", { "b", "x" }, {}) } },
      resolution = { identity = { a = "cod", t_other = "b" }, rules = { id = "r", exact = { "b", "x", "X" } } },
    }
    assert.equal(
      table.concat({
        "Error 400: 5 mistakes",
        'identity.a: t_a has no column "cod"; did you mean "code"?',
        "identity.t_other: is not a source; use one of: t_a, t_b",
        'identity: lacks t_b; add t_b = "the column that tells its rows apart"',
        'rules[1].exact: only t_b gives "b"; map a column of another source to that name',
        'rules[1].exact: has "X" twice; name each column once',
      }, "\n  SPEC: entity E: resolution."),
      refusal(hub.build, hub, entity)
    )
  end)
end)
