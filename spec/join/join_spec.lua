local hubs = require "spec.support.hubs"
local lm = require "lm"
local refusal = require "spec.support.refusal"

local feed, csv = hubs.feed, hubs.csv
local ACCOUNTS = feed("accounts", { "id", "name" }, { { "1", "Acme" }, { "2", "Bolt" }, { nil, "Nameless" } })
local CONTACTS = feed("contacts", { "account", "who" }, { { "1.0", "Ann" }, { "9", "Stray" }, { "1", "Abe" } })

--- The join J of accounts and contacts, with some fields replaced.
local function join(fields)
  fields.name = fields.name or "J"
  for role, usual in pairs { left = { ACCOUNTS, "id" }, right = { CONTACTS, "account" } } do
    local side = fields[role] or {}
    fields[role], side.table, side.key = side, side.table or usual[1], side.key or not fields.range and usual[2] or nil
  end
  return (lm.join(fields))
end

local function joined(fields)
  local hub <close> = hubs.open()
  hub:build(join(fields))
  return csv(hub, "J")
end

describe("a join's columns", function()
  it("are the left's and then the right's, with a right-only key in the left's place", function()
    assert.equal("id,name,who\n1,Acme,Ann\n1,Acme,Abe\n2,Bolt,\n,Nameless,\n9,,Stray\n", joined { kind = "outer" })
  end)

  it("take aliases, by which a key may be named, and keep a right key that has one", function()
    local left, right = { map = { id = "no" }, key = "no" }, { map = { { account = "written" }, "who" } }
    assert.equal("no,written,who\n1,1.0,Ann\n1,1,Abe\n", joined { kind = "inner", left = left, right = right })
  end)

  it("widen a whole-number key to hold a right-only fraction", function()
    local left = { table = feed("a", { "id" }, { { 1 } }) }
    local right = { table = feed("b", { "account" }, { { lm.decimal "1" }, { lm.decimal "1.5" } }) }
    assert.equal("id\n1\n1.5\n", joined { kind = "right", left = left, right = right })
  end)

  it("are lists for the kind list, in which a null keeps its place", function()
    local hub <close> = hubs.open()
    local right = { table = feed("b", { "account", "n" }, { { "1" }, { "1", 7 } }) }
    hub:build(join { kind = "list", right = right })
    assert.same({ id = "1", name = "Acme", n = { [2] = 7 } }, hub:get("J")[1])
    assert.equal(2, #hub:get("J")[1].n)
  end)
end)

describe("a join's keys", function()
  it("match as written with fold = exact", function()
    assert.equal("id,name,who\n1,Acme,Abe\n", joined { kind = "inner", fold = "exact" })
  end)

  it("may have many parts, which never run into each other", function()
    local key, one, other = {}, { n = "same" }, { n = "shifted" }
    for i = 1, 20 do
      key[i], one["k" .. i], other["k" .. i] = "k" .. i, "ab", i == 1 and "a" or i == 2 and "bab" or "ab"
    end
    local left = { table = feed("a", { "n", table.unpack(key) }, { one }), key = key, map = { n = "m" } }
    local right = { table = feed("b", { "n", table.unpack(key) }, { other, one }), key = key }
    assert.equal("m,n\nsame,same\n", joined { left = left, right = right })
  end)

  it("let a date match every time of its day in the zone", function()
    local left = { table = feed("a", { "id" }, { { lm.date "2026-07-02" } }) }
    local right = { table = feed("b", { "account", "n" }, { { lm.time "2026-07-01T22:30:00Z", 1 } }) }
    assert.equal("id,n\n2026-07-02,1\n", joined { left = left, right = right, zone = "Europe/Paris" })
    assert.equal("id,n\n2026-07-02,\n", joined { left = left, right = right })
  end)

  it("may come from functions, as lists of any types", function()
    local function left(row)
      return { row.id, row.name:sub(1, 1), 5 }
    end
    local function right(row)
      return row.account ~= "9" and { lm.decimal(row.account), row.who:sub(1, 1), "5" } or nil
    end
    local wanted = "id,name,account,who\n1,Acme,1.0,Ann\n1,Acme,1,Abe\n"
    assert.equal(wanted, joined { kind = "inner", left = { key = left }, right = { key = right } })
  end)

  it("stay in a right-only row when the left's is a function", function()
    local rows = joined { kind = "right", left = { key = function() end } }
    assert.equal("id,name,account,who\n,,1.0,Ann\n,,9,Stray\n,,1,Abe\n", rows)
  end)

  it("may be in one table, narrowed by where", function()
    local left = { table = CONTACTS, key = "account", where = { who = "Ann" } }
    local right = { where = "who!=Ann", map = { who = "colleague" } }
    assert.equal("account,who,colleague\n1.0,Ann,Abe\n", joined { left = left, right = right })
  end)
end)

describe("a range", function()
  local function found(value, low, high)
    local left, right = feed("a", { "v" }, { { value } }), feed("b", { "low", "high", "n" }, { { low, high, 1 } })
    local range = { value = "v", low = "low", high = "high" }
    local fields = { kind = "inner", left = { table = left }, right = { table = right }, range = range }
    return joined(fields) ~= "v,low,high,n\n"
  end

  it("compares numbers by value, however many places they have", function()
    assert.is_true(found(lm.decimal "9.999", 9, 10))
    assert.is_false(found(lm.decimal "10.0000000000000000000001", 9, 10))
    assert.is_false(found(lm.decimal "-1.51", lm.decimal "-1.5", 0))
    assert.is_false(found(lm.decimal(("9"):rep(30)), 0, lm.decimal "1.5"))
  end)

  it("holds all the times of a date that bounds it", function()
    local noon = lm.time "2026-07-01T12:00:00Z"
    assert.is_true(found(noon, lm.date "2026-07-01", lm.date "2026-07-01"))
    assert.is_true(found(noon, noon - 1, lm.date "2026-07-01"))
    assert.is_false(found(noon, noon + 1, lm.date "2026-07-01"))
  end)

  it("in an entity leaves overlapping rows listed, and needs no key", function()
    local hub <close> = hubs.open()
    local bands = feed("bands", { "low", "high", "band" }, { { 5, 9, "b" }, { 0, 5, "a" } })
    hub:build(lm.entity {
      name = "E",
      match = "n",
      sources = { table = feed("a", { "n" }, { { 1 }, { 5 }, { 10 } }) },
      joins = { table = bands, range = { value = "n", low = "low", high = "high" }, map = { "band" } },
    })
    local listed = { band = { { src = "t_bands", value = "b" }, { src = "t_bands", value = "a" } } }
    local wanted =
      { { n = 1, band = "a", _conflicts = {} }, { n = 5, _conflicts = listed }, { n = 10, _conflicts = {} } }
    assert.same(wanted, { table.unpack(hub:get "E") })
  end)
end)

describe("into", function()
  local function failing(key, _, right)
    return { key = key, who = right and right.who or error("nobody", 0) }
  end

  it("gets the key, a list if it is composite, and nil for an absent side", function()
    local function into(key, left, right)
      return key[1] ~= "2" and { k = key[1], both = #key, sides = (left and "L" or "") .. (right and "R" or "") } or nil
    end
    local fields = { kind = "outer", into = into, columns = { "k", "both", "sides" } }
    fields.left, fields.right = { key = { "id", "id" }, where = "id!=" }, { key = { "account", "account" } }
    assert.equal("k,both,sides\n1,2,LR\n1,2,LR\n9,2,R\n", joined(fields))
  end)

  it("stops at an error, naming the key", function()
    assert.equal(
      'Error 400: SPEC: join J: the row with the key "2" makes `into` fail: nobody',
      refusal(joined, { into = failing, columns = { "key", "who" } })
    )
  end)

  it("sets a failed row aside with on_error = reject", function()
    local hub <close> = hubs.open()
    hub:build(join { into = failing, columns = { "key", "who" }, on_error = "reject", left = { where = "id!=" } })
    assert.equal("key,who\n1,Ann\n1,Abe\n", csv(hub, "J"))
    local rejects = hub:rejects "J"
    assert.same({ 1, "makes `into` fail: nobody" }, { #rejects, rejects[1].reason })
    assert.equal('{"left.id": "2", "left.name": "Bolt", "right.account": null, "right.who": null}', rejects[1].raw)
  end)
end)

describe("the unmatched table", function()
  it("has the left rows as they were, and outlives the join or goes before it", function()
    for _, order in ipairs { { "J", "Rest" }, { "Rest", "J" } } do
      local hub <close> = hubs.open()
      hub:build(join { kind = "inner", unmatched = "Rest", left = { map = { id = "no" } } })
      assert.equal("id,name\n2,Bolt\n,Nameless\n", csv(hub, "Rest"))
      hub:delete(order[1])
      assert.equal(2, #hub:get(order[2]))
      hub:delete(order[2])
      assert.equal(2, #hub:list())
    end
  end)
end)

describe("a join is refused", function()
  it("when the keys' types differ, or a name is on both sides", function()
    assert.equal(
      "Error 400: 2 mistakes\n"
        .. "  SPEC: join J: key: t_accounts.id is text and t_b.account is bigint; "
        .. 'type it in t_accounts with lm.hooks.parse_number { column = "id" }\n'
        .. '  SPEC: join J: right.map: t_accounts and t_b both have "NAME"; rename or leave out one side\'s in `map`',
      refusal(joined, { right = { table = feed("b", { "account", "NAME" }, { { 1, "x" } }) } })
    )
  end)

  it("when a unique side repeats a key", function()
    assert.equal(
      'Error 400: SPEC: join J: right.unique: t_contacts repeats 1 key: "1.0" (2 rows); '
        .. "remove the extra rows, or leave out `unique`",
      refusal(joined, { right = { unique = true }, left = { unique = true } })
    )
  end)

  it("when many-to-many matches pass the limit, which can be raised", function()
    local rows = {}
    for i = 1, 9 do
      rows[i] = { i <= 5 and "x" or i <= 8 and "y" or "z", i }
    end
    local many = feed("many", { "k", "n" }, rows)
    local fields = { left = { table = many, key = "k" }, right = { table = many, key = "k", map = { n = "m" } } }
    fields.max_rows = 33
    assert.equal(
      "Error 400: SPEC: join J: many-to-many matches would give 34 rows, more than the limit of 33 rows\n"
        .. '  "x": 5 left rows x 5 right rows\n  "y": 3 left rows x 3 right rows\n'
        .. "  Add to the key, use the kind first or list, or raise max_rows.",
      refusal(joined, fields)
    )
    fields.max_rows = 34
    assert.equal(36, select(2, joined(fields):gsub("\n", "")))

    fields.left.key, fields.right.key, fields.range, fields.max_rows = nil, nil, { value = "n", low = "n" }, 10
    assert.equal(
      "Error 400: SPEC: join J: many-to-many matches would give more than the limit of 10 rows\n"
        .. '  ("1", null) and the ranges that overlap it: at least 4 left rows\n'
        .. "  Add to the key, use the kind first or list, or raise max_rows.",
      refusal(joined, fields)
    )
  end)

  it("for the rows that multiply in all, when it spills or grows by small updates", function()
    local rows = {}
    for i = 1, 400 do
      rows[i] = { tostring(i), tostring((i + 1) // 2) }
    end
    local function limited(max_rows)
      local twins = feed("twins", { "id", "k" }, rows, { key = "id" })
      local right = { table = twins, key = "k", map = { id = "twin" } }
      return lm.join { name = "J", max_rows = max_rows, left = { table = twins, key = "k" }, right = right }
    end
    local hub <close> = hubs.open()
    do
      local _ <close> = hubs.tuned { memory = 2000, chunk_rows = 16 }
      assert.matches("would give more than the limit of 799 rows\n", refusal(hub.build, hub, limited(799)))
      hub:build(limited(804))
    end
    hub:upsert("twins", { { id = "a", k = "x" }, { id = "b", k = "x" } })
    assert.matches(
      "would give 808 rows, more than the limit of 804 rows\n",
      refusal(hub.upsert, hub, "twins", { { id = "c", k = "y" }, { id = "d", k = "y" } })
    )
  end)

  it("with every other that an upstream change breaks, and nothing changes", function()
    local hub <close> = hubs.open()
    hub:build { join { right = { map = { "who" } } }, join { name = "K", right = { key = "who" } } }
    local missing = 't_contacts has no column "who"; use one of: account'
    assert.equal(
      ("Error 400: 2 mistakes\n  SPEC: join J: right.map: %s\n  SPEC: join K: right.key: %s"):format(missing, missing),
      refusal(hub.build, hub, feed("contacts", { "account" }, { { "1" } }))
    )
    assert.equal(4, #hub:get "J")
  end)

  it("when it is part of a cycle", function()
    local hub <close> = hubs.open()
    assert.equal(
      "Error 400: J reads K reads J, which is a cycle; take one of these inputs out",
      refusal(hub.build, hub, { join { left = { table = "K" } }, join { name = "K", left = { table = "J" } } })
    )
  end)
end)

describe("a key with very many matches", function()
  it("is stored in chunks of a bounded size", function()
    local _tuned <close> = hubs.tuned { chunk_rows = 10 }
    local hub <close> = hubs.open()
    local rows, largest, total = {}, 0, 0
    for i = 1, 500 do
      rows[i] = { "1", i }
    end
    hub:build(join { kind = "inner", right = { table = feed("b", { "account", "n" }, rows) } })
    for batch in hub:flow("J"):batches() do
      largest, total = math.max(largest, (batch:size())), total + batch:size()
    end
    assert.same({ 20, 500 }, { largest, total })
  end)
end)
