local hubs = require "spec.support.hubs"
local ledgers = require "spec.support.ledgers"
local lm = require "lm"
local refusal = require "spec.support.refusal"

local function built(dir)
  local hub = hubs.open()
  hub:build(dir:path "bills.lua")
  return hub
end

local function edit(dir, hub, file, old, new)
  dir:write(file, (dir:read(file):gsub(old, new)))
  hub:build(dir:path "bills.lua")
end

local function standing(hub, key, column)
  local row = hub:get("Bill", { filter = { id = key } })[1]
  return { tostring(row[column]), row._conflicts[column] ~= nil, (hub:decisions()[1] or {}).status }
end

describe("a decision", function()
  it("holds while the sources say the same, in whatever order", function()
    local dir <close> = ledgers()
    local hub <close> = built(dir)
    hub:decide("Bill", 2, "AMOUNT", { value = "51.0", reason = "agreed" })
    assert.same({ "51", false, "holds" }, standing(hub, "2", "amount"))
    edit(dir, hub, "bills.lua", 'source "erp", source "crm"', 'source "crm", source "erp"')
    edit(dir, hub, "crm.csv", "Globex SA", "Globex AG")
    assert.same({ "51", false, "holds" }, standing(hub, "2", "amount"))
    edit(dir, hub, "crm.csv", "50.02", "75")
    assert.same({ "75", true, "reopened" }, standing(hub, "2", "amount"))
    edit(dir, hub, "crm.csv", ",75,", ",50,")
    assert.same({ "50", false, "lapsed" }, standing(hub, "2", "amount"))
    hub:undo("Bill", "2", "amount")
    assert.same({}, { table.unpack(hub:decisions()) })
  end)

  it("takes along the columns that follow, which stay to be decided", function()
    local dir <close> = ledgers 'columns = { name = { follow = "amount" } }'
    local hub <close> = built(dir)
    hub:decide("Bill", "2", "amount", { source = "crm", reason = "fee" })
    assert.same({ "Globex SA", true, "holds" }, standing(hub, "2", "name"))
  end)

  it("outlasts a change in how keys are folded", function()
    local dir <close> = ledgers()
    local hub <close> = built(dir)
    hub:decide("Bill", "007", "zip", { value = "", reason = "unknown" })
    edit(dir, hub, "bills.lua", 'match = "id"', '%0, loose = "zeros"')
    assert.same({ "nil", false, "holds" }, standing(hub, "007", "zip"))
  end)

  it("is kept by the key that matched, not by its padded spelling", function()
    local hub <close> = hubs.open()
    local a = hubs.feed("a", { { id = "numeric" }, { v = "text" } }, { { id = "1.5", v = "x" } })
    local b = hubs.feed("b", { { id = "text" }, { v = "text" } }, { { id = "1.5", v = "y" } })
    hub:build(lm.entity { name = "E", match = "id", fold = "exact", sources = { { table = a }, { table = b } } })
    assert.equal("1.5", hub:decide("E", "1.5", "v", { source = "b", reason = "newer" }).key)
  end)

  it("is refused, changing nothing, when it makes no sense", function()
    local dir <close> = ledgers()
    local hub <close> = built(dir)
    local function refused(key, column, options)
      options.reason = "why not"
      return refusal(hub.decide, hub, "Bill", key, column, options)
    end
    assert.same({
      'Error 404: Bill has no row with the key "7"',
      'Error 400: Bill has no column "amont"; did you mean "amount"?',
      'Error 400: Bill "2": id: is a match column, which is never a conflict; decide another column',
      'Error 409: Bill "3": name: no sources disagree, so there is nothing to decide; correct the value in its source',
      'Error 400: Bill "2": due: "soon" is not a date such as 2026-07-04',
      'Error 400: Bill "2": due: "shop" is not one of its sources; use one of: t_erp, t_crm',
      "Error 400: a decision takes either a source or a value; give one",
      'Error 404: Bill has no decision on due for the key "2"; lm conflicts decisions Bill lists those it has',
    }, {
      refused("7", "zip", { value = "1" }),
      refused("2", "amont", { value = "1" }),
      refused("2", "id", { value = "1" }),
      refused("3", "name", { value = "x" }),
      refused("2", "due", { value = "soon" }),
      refused("2", "due", { source = "shop" }),
      refused("2", "due", {}),
      refusal(hub.undo, hub, "Bill", "2", "due"),
    })
    assert.equal(0, #hub:decisions())
  end)

  it("is named before its entity is deleted, and goes with it", function()
    local dir <close> = ledgers()
    local hub <close> = built(dir)
    hub:decide("Bill", "2", "due", { source = "crm", reason = "moved" })
    local named
    hub:delete("Bill", {
      confirm = function(loss)
        named = loss
        return true
      end,
    })
    assert.equal("entity Bill and its 3 rows and 1 decision", named)
    hub:build(dir:path "bills.lua")
    assert.equal(0, #hub:decisions())
  end)

  it("stops quoting what a new mask hides", function()
    local dir <close> = ledgers()
    local hub <close> = built(dir)
    hub:decide("Bill", "2", "name", { source = "crm", reason = "legal name" })
    edit(dir, hub, "bills.lua", "local typed = {", '%0 hooks.mask { column = "name" },')
    assert.is_nil(hubs.text(hub:listing "exported"):find "Globex")
  end)

  it("outlasts other changes to a connector with a mask, and a new mask elsewhere", function()
    local dir <close> = ledgers(nil, '{ lm.connector { name = "p", from = lm.csv "erp.csv" }, entity }')
    local hub <close> = built(dir)
    edit(dir, hub, "bills.lua", "local typed = {", '%0 hooks.mask "zip",')
    hub:decide("Bill", "2", "name", { value = "Globex AG", reason = "legal name" })
    dir:write("bills.lua", (dir:read("bills.lua"):gsub('name = "p",', '%0 hooks = hooks.mask "name",')))
    edit(dir, hub, "bills.lua", "local typed = {", '%0 hooks.upper "name",')
    assert.same({ "GLOBEX", true, "reopened" }, standing(hub, "2", "name"))
    edit(dir, hub, "bills.lua", 'hooks.upper "name",', "")
    assert.same({ "Globex AG", false, "holds" }, standing(hub, "2", "name"))
  end)

  it("stops quoting a masked key, and a masked source that its entity no longer has", function()
    local function decided(dir)
      dir:ok "lm build bills.lua && lm conflicts decide Bill 007 zip --source crm --reason r"
      return dir
    end
    local keyed <close> = decided(ledgers())
    keyed:ok [[sed -i 's/local typed = {/& hooks.mask { column = "id", keep_last = 1 },/' bills.lua]]
    assert.matches("erased from 1 decision that held no longer\n", (select(2, keyed:run "lm build bills.lua")))
    assert.is_nil(keyed:ok("lm conflicts export"):find "007")
    local left <close> = decided(ledgers(nil, '{ entity, source("crm").table }'))
    left:ok [[sed -i 's/, source "crm" }/ }/' bills.lua && lm build bills.lua]]
    left:ok [[sed -i 's/local typed = {/& name == "crm" and hooks.mask "zip" or hooks.trim "zip",/' bills.lua]]
    assert.equal("0\n", (left:run "lm build bills.lua > /dev/null; cat lm.db* | grep -c 01001"))
  end)

  it("does not pass to another row while other columns are the key", function()
    local dir <close> = ledgers()
    dir:write("erp.csv", "id,no,name,amount,due,paid\n1,2,a,,,\n2,1,a,,,\n")
    dir:write("crm.csv", "id,no,name,amount,due,paid\n1,2,b,,,\n2,1,b,,,\n")
    local hub <close> = built(dir)
    hub:decide("Bill", "1", "name", { value = "c", reason = "r" })
    edit(dir, hub, "bills.lua", 'match = "id"', 'match = "no"')
    assert.same({ "(id) 1", "lapsed" }, { hub:decisions()[1].key, hub:decisions()[1].status })
    assert.equal(0, #hub:get("Bill", { filter = "name=c" }))
    edit(dir, hub, "bills.lua", 'match = "no"', 'match = "id"')
    assert.same({ "c", false, "holds" }, standing(hub, "1", "name"))
    dir:ok [[sed -i 's/^id,/code,/' erp.csv crm.csv]]
    edit(dir, hub, "bills.lua", 'match = "id"', 'match = "code"')
    assert.equal("holds", hub:decisions()[1].status)
  end)

  it("is seen by lookups, and can settle an ambiguous one", function()
    local hub <close> = hubs.open()
    local function feed(name, ...)
      return hubs.feed(name, { { day = "date" }, { id = "text" }, { land = "text" } }, { ... })
    end
    local lands = feed(
      "lands",
      { land = "FR", id = "France" },
      { land = "CG", id = "Congo" },
      { land = "CG", id = "Zaire" }
    )
    hub:build(lm.entity {
      name = "E",
      match = { "day", "id" },
      sources = {
        { table = feed("a", { day = "2026-07-01", id = "x,y", land = "FR" }) },
        { table = feed("b", { day = "2026-07-01", id = "x,y", land = "CG" }) },
      },
      joins = { { table = lands, from = "land", to = "land", map = { id = "name", day = "since" } } },
    })
    hub:decide("E", "2026-07-01,x\\,y", "land", { source = "b", reason = "moved" })
    hub:decide("E", { lm.date "2026-07-01", "x,y" }, "name", { value = "Congo", reason = "today's" })
    local row = hub:get("E")[1]
    assert.same({ "CG", "Congo", "since" }, { row.land, row.name, next(row._conflicts), nil })
    assert.equal(
      'Error 400: E: the key "2026-07-01,x,y" has 3 parts; give day,id, and write a comma within a part as \\,',
      refusal(hub.explain, hub, "E", "2026-07-01,x,y")
    )
  end)

  it("works on a resolution, whose links explain tells", function()
    local dir <close> = ledgers()
    local resolution =
      'resolution = { identity = { t_erp = "id", t_crm = "id" }, rules = { id = "zip", exact = "zip" } }'
    dir:write("bills.lua", (dir:read("bills.lua"):gsub('match = "id"', resolution)))
    local hub <close> = built(dir)
    local key = hub:get("Bill", { filter = { zip = "75001" } })[1]._entity_id
    hub:decide("Bill", key, "name", { source = "crm", reason = "legal name" })
    assert.equal("Globex SA", hub:get("Bill", { filter = { zip = "75001" } })[1].name)
    assert.equal("to t_crm:2 by zip", hub:explain("Bill", key)[1].why)
  end)
end)

describe("explain", function()
  it("follows an entity to its files, and runs no stored Lua", function()
    local dir <close> = ledgers(
      "columns = { amount = { pick = function(values) return values[2] end } }",
      'lm.entity { name = "Outer", match = "id", sources = { table = entity, map = { "id", "amount", "name" } } }'
    )
    dir:write("bills.lua", 'io.stderr:write "loaded"\n' .. dir:read "bills.lua")
    dir:ok "lm build bills.lua && lm conflicts decide Bill 007 name --value ACME --reason style"
    assert.same({
      "column,source,value,origin,verdict,why\n"
        .. "id,v_bill,007,erp.csv:2,wins,the only value\n"
        .. "amount,v_bill,1500,crm.csv:4,wins,the only value\n"
        .. "name,v_bill,ACME,a decision in v_bill,wins,the only value\n"
        .. "amount,t_erp,1200.5,erp.csv:2,conflicts,\n"
        .. "amount,t_crm,1500,crm.csv:4,wins,pick = function\n",
      "",
      0,
    }, { dir:run "lm explain Outer 007 -o csv && lm explain Bill 007 -o csv --verbatim | grep ^amount" })
  end)
end)
