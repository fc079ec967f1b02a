local hubs = require "spec.support.hubs"
local lm = require "lm"
local scratch = require "spec.support.scratch"

local FILES = {
  ["erp.csv"] = "id,amount,product\n1,100,p\n2,50,q\n2,5,q\n3,7,r\n,1,p\n5,,p\n",
  ["crm.csv"] = "id,amount\n1,100.00\n2,50.02\n4,20\n5,3\n",
  ["products.csv"] = "code,name\np,Pump\nq,Seal\nq,Valve\n",
  ["job.lua"] = [[
    local lm = require "lm"
    if os.getenv "READING" then os.exit(9) end
    local function landed(name, ...)
      return lm.connector { name = name, from = lm.csv(name .. ".csv"), hooks = { ... } }
    end
    local function source(name)
      local unchanged = lm.hooks.row { fn = function(row) return row end }
      return { table = landed(name, lm.hooks.parse_number "amount", unchanged) }
    end
    return lm.entity { name = "Order", match = "id", sources = { source "erp", source "crm" },
      joins = { { table = landed "products", from = "product", to = "code" } } }
  ]],
}

describe("lm report", function()
  local dir
  setup(function()
    dir = scratch(FILES)
    dir:ok "lm build job.lua"
  end)
  teardown(function()
    local _ <close> = dir
  end)

  it("prints tables, and runs no stored Lua", function()
    assert.equal(
      [[
Order: 6 rows, 3 keys in every source, 4 open rows

SOURCE  ROWS  KEYS  ONLY  MISSING  DUPLICATES  KEYLESS
t_erp   6     4     1     1        1           1
t_crm   4     4     1     1        0           0

COLUMN   COMPARED  EQUAL  ACCEPTED  CONFLICTS  AGREEMENT
amount   2         1      0         1          50.0%
product  1         1      0         0          100.0%

LOOKUP      MISSED  AMBIGUOUS
t_products  1       1

COLUMN  SOURCE  TOTAL   DIFFERENCE  MISSING  EXTRA  DUPLICATES  EMPTY  CONFLICTS  ACCEPTED
amount  t_erp   163
amount  t_crm   173.02  10.02       -8       20     -5          3      0.02       0
]],
      dir:ok "READING=1 lm report order"
    )
  end)

  it("prints JSON that a parser reads", function()
    local database <close> = require("lm.core.sqlite").open(":memory:", "memory", "read")
    local report = require("lm.store.json").decode(database, dir:ok "lm report Order -o json")

    assert.same({ "Order", "6", "4" }, { report.entity, report.rows, report.open })
    assert.same({ { table = "t_products", missed = "1", ambiguous = "1" } }, report.lookups)
    assert.same({ column = "amount", source = "t_erp", total = "163" }, report.totals[1])
  end)

  it("prints one row a figure in the other formats", function()
    assert.equal(
      "section,column,table,measure,value\nentity,,,open,4\ntotals,amount,t_crm,missing,-8\n",
      dir:ok "lm report Order -o csv | grep -e ^section -e open -e 'totals.*missing'"
    )
  end)

  it("closes the gate above a number or a share of open rows", function()
    for allowed, status in pairs { ["0"] = 3, ["3"] = 3, ["4"] = 0, ["66.6%"] = 3, ["66.7%"] = 0 } do
      local note = status == 3 and ("Order has 4 open rows, which is above %s.\n"):format(allowed) or ""
      assert.same({ note, status }, { select(2, dir:run("lm report Order --fail-above " .. allowed)) })
    end
  end)

  it("refuses any other threshold", function()
    local _, err, status = dir:run "lm report Order --fail-above 0.5"

    assert.equal(
      'Error 400: --fail-above: got "0.5"; use a number of rows such as 0, or a share such as 0.5%',
      err:match "[^\n]*"
    )
    assert.equal(2, status)
  end)
end)

describe("hub:report", function()
  local function entity(a, b, fields)
    fields = fields or {}
    fields.name, fields.match, fields.sources = "E", "id", { { table = a }, { table = b } }
    return lm.entity(fields)
  end

  it("compares a date with a time by its day in the entity's zone", function()
    local hub <close> = hubs.open()
    local days = hubs.feed("a", { "id", "due" }, { { id = 1, due = lm.date "2026-07-02" } })
    local times = hubs.feed("b", { "id", "due" }, { { id = 1, due = lm.time "2026-07-01T23:30:00Z" } })
    hub:build(entity(days, times, { zone = "Europe/Paris" }))

    assert.same({ { column = "due", compared = 1, equal = 1, accepted = 0, conflicts = 0 } }, hub:report("E").columns)
  end)

  it("finds the rows that a resolution has linked", function()
    local hub <close> = hubs.open()
    local a = hubs.feed(
      "a",
      { "a_id", "mail", "n" },
      { { a_id = 1, mail = "x", n = 5 }, { a_id = 2, mail = "y", n = 6 } }
    )
    local b = hubs.feed(
      "b",
      { "b_id", "mail", "n" },
      { { b_id = 8, mail = "z", n = 1 }, { b_id = 9, mail = "x", n = 7 } }
    )
    local resolution = { identity = { t_a = "a_id", t_b = "b_id" }, rules = { { id = "mail", exact = "mail" } } }
    hub:build(lm.entity { name = "E", resolution = resolution, sources = { { table = a }, { table = b } } })
    local report = hub:report "E"
    local total = report.totals[3]

    assert.same({ 3, 1, 1, 1 }, { report.keys, report.in_all, report.sources[1].only, report.sources[2].only })
    assert.equal(
      "-3 = -6 + 1 + 2",
      ("%s = %s + %s + %s"):format(total.difference, total.missing, total.extra, total.conflicts)
    )
  end)

  it("takes decided cells and loose keys as the entity does", function()
    local hub <close> = hubs.open()
    local a = hubs.feed("a", { "id", "n", "code" }, { { id = "x", n = 5, code = "p" } })
    local b = hubs.feed("b", { "id", "n" }, { { id = "X", n = 7 } })
    local names = hubs.feed(
      "names",
      { "code", "name" },
      { { code = "p", name = "Pump" }, { code = "p", name = "Pipe" } }
    )
    hub:build(entity(a, b, { loose = { "case" }, joins = { { table = names, from = "code", to = "code" } } }))
    hub:decide("E", "x", "n", { source = "t_b", reason = "late fee" })
    local report = hub:report "E"

    assert.same({ 1, 1, 1 }, { report.in_all, report.columns[1].accepted, report.open })
    assert.same({ lm.decimal(0), lm.decimal(2) }, { report.totals[2].conflicts, report.totals[2].accepted })
    hub:decide("E", "x", "name", { value = "Pump", reason = "the pipe is gone" })
    assert.equal(0, hub:report("E").open)
  end)

  it("refuses an entity whose rows are older than its declaration", function()
    local hub <close> = hubs.open()
    local a = hubs.feed("a", { "id" }, { { id = 1 } })
    hub:build(entity(a, a))
    hub:apply(entity(a, hubs.feed("b", { "id" }, {})))

    assert.equal(
      "Error 409: E has changed since its rows were made; lm build its manifest first",
      hubs.refusal(hub.report, hub, "E")
    )
  end)

  it("follows small updates", function()
    local hub <close> = hubs.open()
    local function feed(name)
      return hubs.feed(name, { "id", "n" }, { { id = 1, n = 5 }, { id = 2, n = 6 } }, { key = "id" })
    end
    hub:build(entity(feed "a", feed "b"))
    hub:upsert("b", { { id = 1, n = 9 } })
    hub:remove("a", { { id = 2 } })
    local total = hub:report("E").totals[2]

    assert.same({ lm.decimal(10), lm.decimal(4), lm.decimal(6) }, { total.difference, total.conflicts, total.extra })
  end)

  it("refuses a total of more digits than a number may have", function()
    local hub <close> = hubs.open()
    local huge = lm.decimal(("9"):rep(1000))
    local rows = hubs.feed("a", { "id", "n" }, { { id = 1, n = huge }, { id = 2, n = huge } })
    hub:build(entity(rows, rows))

    assert.equal(
      "Error 400: E: the total of n has more digits than the 1000 that a number may have",
      hubs.refusal(hub.report, hub, "E")
    )
  end)

  it("takes only an entity", function()
    local hub <close> = hubs.open()
    hub:build(entity(hubs.feed("a", { "id" }, {}), hubs.feed("b", { "id" }, {})))

    assert.equal("E: 0 rows, 0 keys in every source, 0 open rows", tostring(hub:report "E"):match "[^\n]*")
    assert.equal(
      'Error 404: there is no entity called "a", only the connector; `lm list` shows all',
      hubs.refusal(hub.report, hub, "a")
    )
  end)
end)
