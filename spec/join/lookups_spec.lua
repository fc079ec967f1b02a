local hubs = require "spec.support.hubs"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local scratch = require "spec.support.scratch"

local feed, csv = hubs.feed, hubs.csv

local function column(rows, name)
  local values = {}
  for i, row in ipairs(rows) do
    values[i] = row[name]
  end
  return values
end

describe("hub:index", function()
  local function index_of(columns, rows, options)
    local hub <close> = hubs.open()
    hub:build(feed("t", columns, rows))
    return hub:index("t", options)
  end

  it("finds rows by the folding rule, in order, and none for null", function()
    local index <close> = index_of(
      { "k", "n" },
      { { "1.50", 1 }, { "01.5", 2 }, { "1.5", 3 }, { nil, 4 } },
      { key = "k" }
    )
    assert.same({ { k = "1.50", n = 1 }, { k = "1.5", n = 3 } }, index:get(lm.decimal "1.5"))
    assert.same({ {}, { { k = "01.5", n = 2 } } }, index:get_many { "x", "01.5" })
    assert.same({}, index:get(nil))
  end)

  it("gives rows that print in the table's order of columns", function()
    local index <close> = index_of({ "z", "gap", "a" }, { { "1", nil, "x" } }, { key = "z" })
    assert.equal("Z  GAP  A\n1       x", tostring(index:get "1"))
    assert.equal("Z  GAP  A\n1       x", tostring(index:get_many({ "1" })[1]))
  end)

  it("lets a date meet every time of its day, either way round", function()
    local morning, night, day = lm.time "2026-07-01T08:00:00Z", lm.time "2026-07-01T23:00:00Z", lm.date "2026-07-01"
    local columns, rows = { "at", "day", "n" }, { { morning, day, 1 }, { night, day + 1, 2 } }
    local times <close> = index_of(columns, rows, { key = "at" })
    assert.same({ 1, 2 }, column(times:get(day), "n"))
    assert.same({ 2 }, column(times:get(night), "n"))
    assert.same({ 1, 2 }, column(times:get "2026-07-01", "n"))
    local days <close> = index_of(columns, rows, { key = "day", zone = "Asia/Tokyo" })
    assert.same({ 2 }, column(days:get(night), "n"))
  end)

  it("finds rows by key and range", function()
    local rows = { { "a", 0, 10, 1 }, { "a", 5, nil, 2 }, { "b", 0, 10, 3 } }
    local options = { key = "k", range = { low = "low", below = "high" } }
    local index <close> = index_of({ "k", "low", "high", "n" }, rows, options)
    assert.same({ 1, 2 }, column(index:get("a", lm.decimal "9.5"), "n"))
    assert.same({ 2 }, column(index:get { "a", 10 }, "n"))
  end)

  it("refuses a bad search, and any once it is released", function()
    local index = index_of({ "k", "day" }, { { "a", lm.date "2026-07-01" } }, { key = { "k", "day" } })
    assert.equal(
      'Error 400: index:get: k: 1.5 is a float, which is not exact; use lm.decimal "1.5"',
      refusal(index.get, index, 1.5, "2026-07-01")
    )
    assert.matches('^Error 400: index:get: day: "soon" is not a date', refusal(index.get, index, "a", "soon"))
    assert.equal(
      "Error 400: index:get: got 1 value; give 2, one for each column of the key and then each range",
      refusal(index.get, index, "a")
    )
    index:close()
    assert.equal("Error 409: this index was released; make another", refusal(index.get, index, "a", nil))
  end)
end)

describe("a hook that looks up a table", function()
  local function named_by(fn, fields)
    fields = fields or {}
    fields.hooks = { lm.hooks.cell { column = "code", into = "name", fn = fn } }
    return feed("sales", { "code" }, { { "DE" } }, fields)
  end
  local function lands(name)
    return feed("lands", { "iso", "name" }, { { "DE", name } })
  end

  it("runs again when that changes, with an index made before or in the hook", function()
    for _, early in ipairs { true, false } do
      local hub <close> = hubs.open()
      hub:build(lands "Germany")
      local index = early and hub:index("lands", { key = "iso" })
      hub:build(named_by(function(code)
        return (index or hub:index("lands", { key = "iso" })):get(code)[1].name
      end))
      hub:build(lands "Deutschland")
      assert.equal("code,name\nDE,Deutschland\n", csv(hub, "sales"))
      assert.equal(
        "Error 409: t_lands is read by connector sales; delete or change that first",
        refusal(hub.delete, hub, "lands")
      )
    end
  end)

  it("sees the table's new rows although it was declared first", function()
    local hub <close> = hubs.open()
    hub:build { named_by(string.lower), lands "Germany" }
    local sales = named_by(function(code)
      return hub:index("lands", { key = "iso" }):get(code)[1].name
    end)
    hub:build { sales, lands "Deutschland" }
    assert.equal("code,name\nDE,Deutschland\n", csv(hub, "sales"))
  end)

  it("says so where rows accumulate, and cannot be made again", function()
    local hub <close> = hubs.open()
    local hook = lm.hooks.lookup { table = lands "Germany", from = "code", to = "iso", map = { "name" } }
    hub:build(feed("sales", { "code" }, { { "DE" } }, { hooks = { hook }, mode = "append" }))
    hub:build(lands "Deutschland")
    assert.equal("code,name\nDE,Germany\n", csv(hub, "sales"))
    assert.same(
      { "sales looks up a table that has changed; the rows already in t_sales keep what they found" },
      hub.notes
    )
  end)

  it("keeps edits rather than run again, until it is told to", function()
    local hub <close> = hubs.open()
    local hook = lm.hooks.lookup { table = lands "Germany", from = "code", to = "iso", map = { "name" } }
    hub:build(feed("sales", { "id", "code" }, { { "1", "DE" } }, { hooks = { hook }, key = "id" }))
    hub:upsert("sales", { { id = "2", code = "DE" } })
    hub:build(lands "Deutschland")
    assert.equal("id,code,name\n1,DE,Germany\n2,DE,Germany\n", csv(hub, "sales"))
    hub:run "sales"
    hub:build(lands "Allemagne")
    assert.equal("id,code,name\n1,DE,Allemagne\n", csv(hub, "sales"))
    assert.same({
      "sales looks up a table that has changed; the rows already in t_sales keep what they found, "
        .. "since a run would drop their edits (lm connector run sales)",
      't_sales is replaced, edits from hub:upsert and hub:remove included; mode = "upsert" keeps such edits',
    }, hub.notes)
  end)

  it("passes on no change when its rows keep what they found", function()
    local hub <close> = hubs.open()
    local keyed = feed("lands", { "iso", "name" }, { { "DE", "Germany" } }, { key = "iso" })
    local hook = lm.hooks.lookup { table = keyed, from = "code", to = "iso", map = { name = "was" } }
    local sales = feed("sales", { "code" }, { { "DE" } }, { hooks = { hook }, mode = "append" })
    hub:build(lm.join { name = "J", left = { table = sales, key = "code" }, right = { table = keyed, key = "iso" } })
    hub:upsert("lands", { { iso = "DE", name = "Deutschland" } })
    assert.equal("code,was,name\nDE,Germany,Deutschland\n", csv(hub, "J"))
  end)

  it("fails the run if the table cannot be read, whatever on_error says", function()
    local hub <close> = hubs.open()
    local index = lm.index { table = lands "Germany", key = "isbn" }
    local sales = named_by(function(code)
      return index:get(code)[1].name
    end, { on_error = "reject" })
    assert.equal(
      'Error 400: index: key: t_lands has no column "isbn"; use one of: iso, name',
      refusal(hub.build, hub, sales)
    )
  end)

  it("works from a manifest, in the build that lands the table and in later runs", function()
    local dir <close> = scratch {
      ["lands.csv"] = "iso,name\nDE,Germany\n",
      ["sales.csv"] = "code\nDE\n",
      ["sales.lua"] = [[
        local lm = require "lm"
        local lands = lm.index { table = lm.connector { name = "lands", from = lm.csv "lands.csv" }, key = "iso" }
        local hook = lm.hooks.cell { column = "code", fn = function(code) return lands:get(code)[1].name end }
        return lm.connector { name = "sales", from = lm.csv "sales.csv", hooks = { hook } }]],
    }
    dir:ok "lm validate -f sales.lua && lm apply -f sales.lua && lm build sales.lua"
    assert.equal("code\nGermany\n", dir:ok "lm get sales -o csv")
    dir:ok "sed -i s/Germany/Deutschland/ lands.csv && lm connector run lands"
    assert.equal("code\nDeutschland\n", dir:ok "lm get sales -o csv")
  end)
end)

describe("the lookup hook", function()
  local LANDS = feed("lands", { "iso", "name" }, { { "DE", "Germany" }, { "CG", "Congo" }, { "CG", "Kongo" } })

  local function landed(options)
    local hub <close> = hubs.open()
    options.table, options.from, options.to, options.map = LANDS, "code", "iso", { "name" }
    local rows = { { "DE", 1 }, { "CG", 2 }, { "XX", 3 }, { nil, 4 } }
    hub:build(feed("sales", { "code", "n" }, rows, { hooks = { lm.hooks.lookup(options) } }))
    return csv(hub, "sales")
  end

  it("takes the first of several rows only if told to", function()
    assert.equal("code,n,name\nDE,1,Germany\nCG,2,Congo\nXX,3,\n,4,\n", landed { first = true })
    assert.equal(
      'Error 400: row 2: code: "CG" matches several rows of t_lands; to take the first, set first = true',
      refusal(landed, {})
    )
  end)

  it("makes a miss a bad cell if a match is required", function()
    assert.equal("code,n,name\nDE,1,Germany\n,4,\n", landed { required = true, on_error = "reject" })
  end)
end)
