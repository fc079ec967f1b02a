local hubs = require "spec.support.hubs"
local ledgers = require "spec.support.ledgers"
local refusal = require "spec.support.refusal"
local workbook = require "spec.support.workbook"

describe("the worklist", function()
  local dir, hub, tokens

  before_each(function()
    dir, hub, tokens = ledgers(), hubs.open(), {}
    hub:build(dir:path "bills.lua")
    for _, cell in ipairs(hub:cells()) do
      tokens[cell.key .. cell.column] = cell.token
    end
  end)

  after_each(function()
    local _dir <close>, _ = dir, hub:close()
  end)

  --- A file as a spreadsheet saves it. `$2due` stands for that cell's token.
  local function saved(lines)
    local text = "entity;key;column;t_erp;t_crm;gap;source;value;reason;token\n" .. lines:gsub("%$(%w+)", tokens)
    return dir:write("work.csv", "\u{FEFF}" .. text:gsub("\n", "\r\n"))
  end

  local function decided()
    local list = {}
    for i, one in ipairs(hub:decisions()) do
      list[i] = ("%s %s %s"):format(one.key, one.column, one.value)
    end
    return list
  end

  it("has a line for each cell, largest gap first", function()
    local flow = hub:worklist "Bill"
    flow.columns = { table.unpack(flow.columns, 2, 6) }
    assert.equal(
      "key,column,t_erp,t_crm,gap\n007,amount,1200.5,1500,299.5\n"
        .. "2,due,2026-07-04,2026-07-24,20\n2,amount,50,50.02,0.02\n"
        .. "2,name,Globex,Globex SA,\n2,paid,false,true,\n007,name,=Acme,Acme,\n007,zip,01000,01001,\n",
      hubs.text(flow)
    )
    assert.equal(3, #hub:cells(nil, { columns = { "NAME", "zip" }, source = "crm" }))
    assert.equal(
      'Error 400: Bill has no column "nam"; did you mean "name"?',
      refusal(hub.cells, hub, nil, { columns = "nam" })
    )
  end)

  it("is imported after a spreadsheet has respelled it, once", function()
    local file = saved [[
Bill;7;amount;1.200,5;1.500;299,5;;1.350;halfway;$007amount
Bill;2;due;04/07/2026;24/07/2026;20;;05/07/2026;;$2due
Bill;2;amount;50;50,02;0,02;CRM;;;$2amount
Bill;2;name;Globex;Globex SA;;;;;$2name
Bill;2;paid;FALSE;TRUE;;;TRUE;;$2paid
Bill;7;name;'=Acme;Acme;;;'=Acme Ltd;;$007name
Bill;7;zip;1000;1001;;;1001;;$007zip
]]
    assert.same({ decided = 6, unchanged = 0, blank = 1, stale = 0 }, hub:import_decisions(file))
    assert.same(
      { "2 amount 50.02", "2 due 2026-07-05", "2 paid true", "007 amount 1350", "007 name =Acme Ltd", "007 zip 01001" },
      decided()
    )
    assert.same({ decided = 0, unchanged = 6, blank = 1, stale = 0 }, hub:import_decisions(file))
  end)

  it("is imported from a workbook, whose values are typed, among other sheets and stray spaces", function()
    local function row(...)
      local cells = {}
      for i, cell in ipairs { ... } do
        cells[i] = cell:find "^<" and cell or ('<c t="str"><v>%s</v></c>'):format(cell)
      end
      return "<row>" .. table.concat(cells) .. "</row>"
    end
    local rows = row("entity", "column", "value", "token")
      .. row("Bill", "due", '<c s="1"><v>46208</v></c>', tokens["2due"])
      .. row("Bill", " amount ", "<c><v>1.234</v></c>", tokens["2amount"])
      .. row("Bill", "name", " ", tokens["2name"])
    assert.matches(
      "has several sheets, and 2 with the column token; save the worklist's sheet by itself$",
      refusal(hub.import_decisions, hub, workbook(dir, { { "Work", rows }, { "Copy", rows } }))
    )
    hub:import_decisions(workbook(dir, { { "Notes", row "Ask Bo" }, { "Work", rows }, formats = { 14 } }))
    assert.same({ "2 amount 1.234", "2 due 2026-07-05" }, decided())
  end)

  it("refuses a stale line, and with it the file unless told to skip it", function()
    local file = saved "Bill;2;amount;50;50,02;;t_crm;;;$2amount\nBill;2;name;;;;t_crm;;;$2name\n"
    dir:write("crm.csv", (dir:read("crm.csv"):gsub("50.02", "75")))
    hub:build(dir:path "bills.lua")
    assert.equal(
      "Error 409: 1 line refused, so nothing was imported\n"
        .. '  work.csv:2: Bill "2": amount: its sources have changed since it was listed, '
        .. 'and now say t_erp "50", t_crm "75"\n'
        .. "  List the cells again, or pass --skip-stale to import the other lines.",
      refusal(hub.import_decisions, hub, file)
    )
    assert.same({}, decided())
    assert.equal(1, hub:import_decisions(file, { skip_stale = true }).stale)
    assert.same({ "2 name Globex SA" }, decided())
  end)

  it("names every line that it would have to guess at", function()
    local file = saved [[
Bill;2;amount;;;;;1,234;;$2amount
Bill;2;due;;;;;05/07/2026;;$2due
Bill;7;amount;;;;;1,23457E+11;;$007amount
Bill;7;zip;;;;erp;99;;$007zip
Bill;2;name;;;;erp;;;
Bill;2;paid;;;;erp;;;$2paid
Bill;2;paid;;;;crm;;;$2paid
]]
    assert.equal(
      [[
Error 400: 6 lines refused, so nothing was imported
  work.csv:2: Bill "2": amount: "1,234" can be read in two ways; correct it, or give --decimal-separator
  work.csv:3: Bill "2": due: "05/07/2026" can be read in two ways; correct it, or give --date-format
  work.csv:4: Bill "007": amount: "1,23457E+11" was rounded by the spreadsheet; type it again as text
  work.csv:5: Bill "007": zip: "99" is not the value of t_erp; fill in either source or value
  work.csv:6: the token is ""; keep that column as it was listed
  work.csv:8: line 7 decides the same cell otherwise; keep one]],
      refusal(hub.import_decisions, hub, file)
    )
    file = saved "Bill;2;amount;;;;;1,234;;$2amount\nBill;2;due;;;;;05/07/2026;;$2due\n"
    hub:import_decisions(file, { decimal_separator = ",", date_format = "MM/dd/yyyy" })
    assert.same({ "2 amount 1.234", "2 due 2026-05-07" }, decided())
  end)

  it("refuses a line whose source's cell was corrected too, and a spreadsheet's error", function()
    local file = saved [[
Bill;7;amount;1250;1500;;;1250;;$007amount
Bill;2;name;Globex;Globex AG;;;Globex AG;;$2name
Bill;2;due;2026-07-05;2026-07-24;;;2026-07-05;;$2due
Bill;7;name;#NAME?;Acme;;;#VALUE!;;$007name
]]
    local refused = refusal(hub.import_decisions, hub, file)
    assert.equal(3, select(2, refused:gsub("and its cell here was changed", "")))
    assert.matches('work.csv:2: Bill "007": amount: t_erp says "1200.5", and its', refused, 1, true)
    assert.matches('"#VALUE!" is the spreadsheet\'s error', refused, 1, true)
    hub:import_decisions(saved "Bill;7;amount;1.201;1500;;;1.201;;$007amount\nBill;2;due;4-Jul;;;;4-Jul;;$2due\n")
    hub:import_decisions(saved "Bill;2;amount;;5002;;;5002;;$2amount\nBill;2;due;;24.07.2026;;;24.07.2026;;$2due\n")
    assert.same({ "2 amount 50.02", "2 due 2026-07-24", "007 amount 1200.5" }, decided())
  end)

  it("takes no text with letters among its digits for a date that was respelled", function()
    dir:ok "sed -i 's/Globex SA/2x4/' crm.csv"
    hub:build(dir:path "bills.lua")
    local token = hub:cells(nil, { columns = "name", source = "crm" })[1].token
    local file = saved(("Bill;2;name;Globex;2x10;;;2x10;;%s\n"):format(token))
    assert.matches('t_crm says "2x4", and its cell here was changed', refusal(hub.import_decisions, hub, file))
  end)

  it("gives way to an export, which another store imports whole", function()
    local decide = 'lm build bills.lua && lm conflicts decide Bill 007 name --value "\'=A" --reason \'a, "b"\' --by ana'
    dir:ok(decide .. " && lm conflicts export > d.jsonl && rm lm.db && lm build bills.lua")
    assert.equal("Imported 1 decision.\n", dir:ok "lm conflicts import d.jsonl")
    assert.equal(dir:read "d.jsonl", dir:ok "lm conflicts export")
    assert.equal("name\n'=A\n", dir:ok "lm get Bill --filter id=007 --columns name -o csv --verbatim")
  end)
end)
