local hubs = require "spec.support.hubs"
local lm = require "lm"
local parts = require "spec.support.parts"
local scratch = require "spec.support.scratch"
local shop = require "spec.support.shop"

describe("lm view", function()
  it("marks disputed cells, and lists the conflicts and the ambiguous lookups", function()
    local dir <close> = parts()
    assert.equal(
      [[
SKU  PRICE    MAKER_NAME
P3   -12.5 *  Forges
P2   100      *
2 of 5 rows; --limit and --offset show others.

Ambiguities and disagreements
SKU  COLUMN      SOURCE    VALUE
P3   price       t_stock   -12.5
                 t_offers  -12.05
P2   maker_name  t_makers  <b>Acme</b>
                 t_makers  Acme (old)
]],
      dir:ok "lm view Part --sort price --limit 2 --columns sku,price,maker_name"
    )
    assert.equal("PERSON  SALARY\nForges  7000\n", dir:ok "lm view payroll")
  end)

  it("cuts text and never a number to fit, and names the columns that have no room", function()
    local dir <close> = parts()
    assert.equal(
      [[
SKU  <I>LABEL</I>      MAKER  PRICE
P1   </script><scrip…  M1     9007199254740993
No room for (see --columns): maker_name

Ambiguities and disagreements
None.
]],
      dir:ok "COLUMNS=46 lm view Part --filter sku=P1"
    )
  end)

  it("measures wide letters, and lets no control character through", function()
    local hub <close> = hubs.open()
    hub:build(
      hubs.feed("notes", { "id", "note" }, { { id = "1", note = ("漢字"):rep(9) }, { id = "2", note = "\27[2J" } })
    )
    assert.equal("ID  NOTE\n1   漢字漢字漢字漢…\n2   \\x1B[2J\n", hub:view("notes", { width = 20 }))
  end)

  it("leaves data formats to lm get", function()
    local dir <close> = shop()
    local _, err, status = dir:run "lm view Order -o csv"
    assert.same({ "Error 400: lm view is for people; lm get gives the rows as csv", 2 }, { err:match "[^\n]*", status })
  end)
end)

describe("lm view --html", function()
  local function data_in(dir)
    return dir:read("page.html"):match '<script id="data" type="application/json">(.-)</script>'
  end

  it("replaces its own page, another file only with --force, and never what lm reads", function()
    local dir <close> = shop()
    assert.equal(
      ("Wrote 3 rows to page.html.\n"):rep(2),
      dir:ok "for i in 1 2; do lm view Order --html page.html; done"
    )
    dir:write("mine.html", "mine")
    for arguments, message in pairs {
      ["mine.html"] = "409: mine.html exists and is not a page of lm; pass --force to replace it",
      ["erp.csv --force"] = "400: cannot export to erp.csv: it is an input of connector erp; choose another path",
      ["lm.db --force"] = "400: cannot export to lm.db: it is the store; choose another path",
    } do
      assert.same({ "", "Error " .. message .. "\n", 1 }, { dir:run("lm view Order --html " .. arguments) })
    end
    assert.equal("mine", dir:read "mine.html")
    assert.equal("<!DOCTYPE html>\n", dir:ok "lm view Order --html mine.html --force >&2 && head -1 mine.html")
  end)

  it("keeps the disputed rows first, and says what it left out", function()
    local dir <close> = parts()
    assert.same({
      "Wrote 3 rows to page.html.\n",
      "It leaves out 2 rows, with 0 disputed ones among them; lm serve shows them all.\n",
      0,
    }, { dir:run "lm view Part --html page.html --limit 3 --columns sku" })
    assert.equal('[{"sku": "P2"}, {"sku": "P3"}, {"sku": "P1"}]', data_in(dir):match '"rows": (%b[])}$')
  end)

  it("holds nothing of the rows and columns that were not asked for", function()
    local dir <close> = parts()
    local function found(arguments)
      dir:ok("lm view Part --html page.html " .. arguments)
      local list = {}
      for _, text in ipairs { "12.05", "Acme", "900719", "1801439850", "margin" } do
        list[#list + 1] = data_in(dir):find(text, 1, true) and text or nil
      end
      return table.concat(list, " ")
    end
    assert.equal("12.05 Acme 900719 1801439850", found "")
    assert.equal("Acme", found "--columns sku,maker_name")
    assert.equal("12.05", found "--filter sku=P3")
  end)

  it("keeps fewer rows when they are large", function()
    local dir <close>, rows = scratch(), {}
    for i = 1, 4 do
      rows[i] = { text = ("x"):rep(5 << 20) }
    end
    local hub <close> = lm.open ":memory:"
    hub:build(hubs.feed("long", { "text" }, rows))
    assert.same(
      { rows = 2, total = 4, disputed = 0, disputed_kept = 0 },
      hub:page("long", { to = dir:path "page.html" })
    )
  end)
end)
