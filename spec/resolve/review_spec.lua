local Catalog = require "lm.store.catalog"
local hubs = require "spec.support.hubs"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local resolved = require "spec.support.resolved"
local scratch = require "spec.support.scratch"

local BY_X = { id = "x", exact = "x" }

local function rebuild(hub, ...)
  hub:build(resolved.entity(BY_X, { "x" }, ...))
  return resolved.groups(hub, true)
end

local function history(hub, source, identity)
  local events = {}
  for i, event in ipairs(hub:history("E", source, identity)) do
    local parts = {}
    for _, column in ipairs { "event", "_entity_id", "with", "rule", "by", "reason" } do
      parts[#parts + 1] = event[column]
    end
    events[i] = table.concat(parts, " ")
  end
  return events
end

describe("entity ids", function()
  it("stay through new rows, merges and splits, and are not given twice", function()
    local hub <close> = hubs.open()
    local _ <close> = hubs.tuned { chunk_rows = 2 }
    assert.equal("1:A2+B1 2:A3 3:B2", rebuild(hub, { { "A3", "m" }, { "A2", "k" } }, { { "B1", "k" }, { "B2", "n" } }))
    local a = { { "A1", "n" }, { "A2", "k" }, { "A3", "m" } }
    assert.equal("1:A2 2:A3 3:A1+B2 4:B1", rebuild(hub, a, { { "B1", "z" }, { "B2", "n" } }))
    assert.equal("1:A2 2:A3+B1 3:A1 5:B3", rebuild(hub, a, { { "B1", "m" }, { "B3", "z" } }))
    assert.same({ "linked 1 t_a:A2 x", "alone 4", "linked 2 t_a:A3 x" }, history(hub, "t_b", "B1"))
    assert.same({ "alone 3", "linked 3 t_a:A1 x", "gone" }, history(hub, "b", "B2"))
    assert.same({ "linked 1 t_b:B1 x", "alone 1" }, history(hub, "t_a", "A2"))
    assert.equal("A3", hub:get("E", { filter = { _entity_id = 2 } })[1].a)
  end)

  it("stay when a source comes and goes", function()
    local a, b = { { "A1", "k" } }, { { "B1", "m" } }
    local hub <close> = resolved.hub(BY_X, { "x" }, a, b)
    assert.equal("1:A1 2:B1+C1 3:C2", rebuild(hub, a, b, { { "C1", "m" }, { "C2" } }))
    assert.equal("1:A1 2:B1", rebuild(hub, a, b))
    assert.same({ "alone 2", "linked 2 t_c:C1 x", "alone 2" }, history(hub, "t_b", "B1"))
  end)

  for _, way in ipairs { "resolution", "match" } do
    it("leave no identity of a deleted connector in the file of an entity that is now by " .. way, function()
      local dir <close> = scratch {}
      local hub <close> = hubs.open(dir:path "lm.db")
      local a, b = { { "A1", "k" }, { "A2", "t" } }, { { "B1", "m" } }
      rebuild(hub, a, b, { { "secret-1", "m" }, { "secret-2" }, { "secret-3", "t" }, { "secret-4", "t" } })
      hub:assert_same("E", { left = "t_a:A1", right = "t_c:secret-2" })
      if way == "match" then
        hub:build(lm.entity { name = "E", match = "x", sources = { { table = "t_a" }, { table = "t_b" } } })
      else
        rebuild(hub, a, b)
      end
      hub:delete "c"
      assert.equal("0\n", dir:ok "cat lm.db* | grep -c secret-; true")
      rebuild(hub, a, b)
      assert.equal("alone", hub:history("E", "t_a", "A2")[1].event)
      dir:ok "lm check"
    end)
  end

  it("follow an upsert", function()
    local hub <close> = hubs.open()
    local a = hubs.feed("a", { "a", "x" }, { { "A1", "k" }, { "A3", "q" } }, { mode = "upsert", key = "a" })
    hub:build(lm.entity {
      name = "E",
      sources = { { table = a }, { table = hubs.feed("b", { "b", "x" }, { { "B1", "m" } }) } },
      resolution = { identity = { t_a = "a", t_b = "b" }, rules = BY_X },
    })
    hub:upsert("a", { { a = "A2", x = "m" } })
    hub:remove("a", { { a = "A1" } })
    assert.equal("2:A3 3:A2+B1", resolved.groups(hub, true))
  end)
end)

describe("assertions", function()
  local A, B, C = { { "A1", "k" }, { "A2", "m" } }, { { "B1", "k" }, { "B2", "n" } }, { { "C1", "k" } }
  local hub

  before_each(function()
    hub = resolved.hub(BY_X, { "x" }, A, B, C)
  end)

  after_each(function()
    hub:close()
  end)

  local function say(verb, left, right, reason)
    hub[verb](hub, "E", { left = left, right = right, reason = reason, by = "desk" })
    return resolved.groups(hub)
  end

  it("outrank the rules until they are retracted, and are in the history", function()
    assert.equal("A1 A2+B1 B2 C1", say("assert_same", "t_b:B1", "t_a:A2", "called them"))
    assert.equal("A1+B1+C1 A2 B2", say("retract", "t_a:A2", "t_b:B1"))
    assert.same({
      "alone 2",
      "assert-same t_b:B1 desk called them",
      "linked 2 t_b:B1 assert-same",
      "retract t_b:B1 desk",
      "alone 2",
    }, history(hub, "t_a", "A2"))
  end)

  it("keep two rows apart also by way of a third", function()
    assert.equal("A1 A2 B2 B1 C1", say("assert_distinct", "t_a:A1", "t_b:B1"))
    assert.same({ "A1 x: t_c:C1", "B1 x: t_c:C1", "C1 x: t_a:A1, t_b:B1" }, resolved.doubts(hub))
  end)

  it("wait for a row that has left", function()
    say("assert_same", "t_a:A2", "t_b:B2")
    assert.equal("1:A1+B1+C1 2:A2", rebuild(hub, A, { B[1] }, C))
    assert.equal("1:A1+B1+C1 2:A2+B2", rebuild(hub, A, B, C))
  end)

  it("are refused when they contradict others, and change nothing", function()
    say("assert_same", "t_a:A2", "t_b:B2")
    local before = say("assert_same", "t_b:B2", "t_c:C1")
    local frame = "Error 409: this contradicts earlier assertions: %s; take one back with lm entity retract"
    assert.equal(
      frame:format "t_a:A2 and t_c:C1 would be both the same and distinct",
      refusal(say, "assert_distinct", "t_c:C1", "t_a:A2")
    )
    assert.equal(
      frame:format "t_a:A1 and t_a:A2 would be one entity, which holds one row of each source",
      refusal(say, "assert_same", "t_a:A1", "t_c:C1")
    )
    assert.equal(before, resolved.groups(hub))
  end)

  it("must name rows of two sources", function()
    for message, rows in pairs {
      ['404: t_b has no row with the identity "B9"'] = { "t_a:A1", "t_b:B9" },
      ['404: there is no source called "crm"; use one of: t_a, t_b, t_c'] = { "t_a:A1", "crm:B1" },
      ['400: got "A1"; name a row by its source and identity, as in t_a:17'] = { "A1", "t_b:B1" },
      ["400: both rows are of t_a, whose rows are always distinct; name rows of two sources"] = { "t_a:A1", "a:A2" },
    } do
      assert.equal("Error " .. message, refusal(say, "assert_same", table.unpack(rows)))
    end
    assert.equal(
      "Error 404: no assertion stands between t_a:A1 and t_b:B1; lm entity history shows a row's",
      refusal(say, "retract", "t_a:A1", "t_b:B1")
    )
    assert.equal('Error 404: t_a has never had a row with the identity "A9"', refusal(history, hub, "t_a", "A9"))
  end)

  it("explain their links", function()
    say("assert_same", "t_a:A2", "t_b:B2", "same owner")
    local session <close> = hub.store:read()
    local link = { _entity_id = 2, rule = "assert-same", by = "desk", reason = "same owner" }
    for i, found in ipairs(require "lm.resolve.explain"(session, Catalog.load(session):find "E", 2)) do
      link.row, link.with = i == 1 and "t_a:A2" or "t_b:B2", i == 1 and "t_b:B2" or "t_a:A2"
      assert.same(link, found)
    end
    assert.equal("t_b:B2", link.row)
  end)

  it("go with the entity, as the question says", function()
    say("assert_same", "t_a:A2", "t_b:B2")
    local asked
    hub:delete("E", {
      confirm = function(loss)
        asked = loss
        return true
      end,
    })
    assert.equal("entity E and its 2 rows, with its ids, 1 assertion and history", asked)
    assert.equal("1:A1+B1+C1 2:A2 3:B2", rebuild(hub, A, B, C))
    assert.same({ "alone 2" }, history(hub, "t_a", "A2"))
  end)
end)
