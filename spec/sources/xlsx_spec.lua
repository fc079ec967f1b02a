local landed = require "spec.support.landed"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local scratch = require "spec.support.scratch"
local workbook = require "spec.support.workbook"

--- A string is text unless it is XML already, a number is a number, and false is an empty cell.
local function rows(list)
  local xml = {}
  for _, row in ipairs(list) do
    xml[#xml + 1] = "<row>"
    for _, cell in ipairs(row) do
      local form = type(cell) == "number" and "<c><v>%s</v></c>" or '<c t="inlineStr"><is><t>%s</t></is></c>'
      xml[#xml + 1] = cell and (tostring(cell):find "^<" and cell or form:format(cell)) or "<c/>"
    end
    xml[#xml + 1] = "</row>"
  end
  return table.concat(xml)
end

local function land(book, source, fields)
  local dir <close> = scratch()
  source, fields = source or {}, fields or {}
  source.path = workbook(dir, type(book) == "string" and { { "Data", book } } or book)
  fields.from = lm.xlsx(source)
  return landed(fields)
end

--- Each case is a format, a stored number, and the type and value that it must give.
local function check_shown(cases, properties)
  local names, cells, book, expected = {}, {}, { formats = {}, properties = properties }, {}
  for i, case in ipairs(cases) do
    names[i], book.formats[i], expected[i] = "c" .. i, case[1], ("c%d:%s"):format(i, case[3])
    cells[i] = ('<c s="%d"><v>%s</v></c>'):format(i, case[2])
  end
  book[1] = { "Data", rows { names, cells } }
  local result, found = land(book, {}, { zone = "Europe/Paris" }), {}
  for i, column in ipairs(result.columns) do
    found[i] = column .. " " .. result.rows[1][i]
  end
  assert.same(expected, found)
end

describe("lm.xlsx", function()
  it("gives numbers as the spreadsheet shows them", function()
    check_shown {
      { 0, "0.10000000000000001", "numeric 0.1" },
      { 0, "0.30000000000000004", "numeric 0.3" },
      { 0, "2.9999999999999996", "bigint 3" },
      { 0, "1.2E-7", "numeric 0.00000012" },
      { 0, "12345678901234567", "bigint 12345678901234567" },
      { 9, "0.15", "numeric 0.15" },
      { '[Red]#,##0.00 "days"', "-1234.5", "numeric -1234.5" },
      { "General\\ \\h", "8", "bigint 8" },
      { "00000", "1067", "text 01067" },
      { "[$-409]000;;", "-7", "text -007" },
      { "00000\\-0000", "21341234", "text 02134-1234" },
      { '0#" "##" "##', "1234567", "text 123 45 67" },
      { '"N°"0000', "12", "text N°0012" },
      { '00" days"', "7", "bigint 7" },
      { '0\\ 000\\ "€"', "1250", "bigint 1250" },
      { '"€"0000', "1250", "bigint 1250" },
      { '"CHF "0000', "1250", "bigint 1250" },
      { '"US$"0000', "1250", "bigint 1250" },
      { "00-00", "105", "text 01-05" },
      { "0 ##/##", "5", "bigint 5" },
      { "0 000", "1250", "bigint 1250" },
      { "0\\-000\\/00000;[Red]0", "1234", "text 0-000/01234" },
      { "00;(00)", "-5", "bigint -5" },
      { "0000", "1.5", "numeric 1.5" },
    }
  end)

  it("spells a number among text without an exponent", function()
    local found = land(rows { { "n" }, { "<c><v>1E-5</v></c>" }, { "<c><v>4.1E+15</v></c>" }, { "x" } }).rows
    assert.same({ { "0.00001" }, { "4100000000000000" }, { "x" } }, found)
  end)

  it("has its times in the zone of the hook that they go to", function()
    local cell = '<c s="1"><v>46207.5</v></c>'
    local book = { { "Data", rows { { "a", "b" }, { cell, cell } } }, formats = { 22 } }
    local hooks = { lm.hooks.rename { map = { a = "c" } }, lm.hooks.parse_date { column = "c", zone = "Asia/Tokyo" } }
    hooks[3] = lm.hooks.coalesce { column = { "c", "b" } }
    assert.same({ { "2026-07-04T03:00:00Z", "2026-07-04T12:00:00Z" } }, land(book, {}, { hooks = hooks }).rows)
  end)

  it("gives dates and times by their styles", function()
    check_shown {
      { 14, "46207", "date 2026-07-04" },
      { 14, "59", "date 1900-02-28" },
      { 14, "46207.5", "timestamp 2026-07-04T10:00:00Z" },
      { 22, "46207", "timestamp 2026-07-03T22:00:00Z" },
      { "[$-40C]mmm\\-yy;@", "46207", "date 2026-07-04" },
      { "dd/mm/yyyy hh:mm:ss.000", "46207.604166666664", "timestamp 2026-07-04T12:30:00Z" },
      { 'yyyy-mm-dd hh:mm:ss" UTC"', "46207.5", "timestamp 2026-07-04T12:00:00Z" },
      { "h:mm AM/PM", "0.60416666666666663", "text 14:30:00" },
      { "[h]:mm", "1.5", "text 36:00:00" },
    }
    check_shown({ { 14, "44745", "date 2026-07-04" } }, '<workbookPr date1904="1"/>')
  end)

  it("reads every kind of text, and booleans", function()
    local cells = {
      '<c t="s"><v>1</v></c>',
      "e\u{301} &amp; a_x000D_b _x005F_x0041_",
      '<c t="str"><f>A1</f><v>007</v></c>',
      '<c t="b"><v>0</v></c>',
      '<c t="d"><v>2026-07-04</v></c>',
    }
    local strings = "<si><t/></si><si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si>"
    local result = land { { "Data", rows { { "a", "b", "c", "d", "e" }, cells } }, strings = strings }
    assert.same({ "a:text", "b:text", "c:text", "d:boolean", "e:date" }, result.columns)
    assert.same({ { "東京", "é & a\rb _x0041_", "007", "false", "2026-07-04" } }, result.rows)
  end)

  it("passes over a title, margins, gaps and empty rows, and loses no stray cell", function()
    local sheet =
      rows { { false, "Orders in July" }, {}, { false, " id ", "amount", "note" }, { false, 1, 2.5 }, { false } }
    local result = land(sheet .. '<row r="9"><c r="B9"><v>2</v></c><c r="AA9"><v>7</v></c></row>')
    assert.same({ "id:bigint", "amount:numeric", "note:text", "column_27:bigint" }, result.columns)
    assert.same({ { "1", "2.5", false, false }, { "2", false, false, "7" } }, result.rows)
    assert.equal(6, result.account.skipped)
  end)

  it("takes header, columns, skip and null as CSV does", function()
    local sheet = rows { { "x", "y" }, { 1, "NA" }, { 2, '<c t="e"><v>#N/A</v></c>' }, { 3, 4 } }
    local result = land(sheet, { header = false, columns = { "a", "b" }, skip = 1, null = { "NA", "#N/A" } })
    assert.same({ "a:bigint", "b:bigint" }, result.columns)
    assert.same({ { "1", false }, { "2", false }, { "3", "4" } }, result.rows)
    assert.equal(
      "Error 400: a.xlsx has values in 2 columns from A on, but columns names 1",
      refusal(land, sheet, { header = false, columns = "a" })
    )
  end)

  it("takes no row of totals for data", function()
    local sheet = rows { { "id", "amount" }, { 1, 2 }, { "Total", 2 } }
    assert.equal(
      "Error 400: a.xlsx:3: the row looks like the totals of those above it; "
        .. 'set totals = "skip", or "keep" if it is data',
      refusal(land, sheet)
    )
    local result = land(sheet, { totals = "skip" })
    assert.same({ { "id:bigint", "amount:bigint" }, 1, 1 }, { result.columns, #result.rows, result.account.skipped })
    assert.equal(2, #land(sheet, { totals = "keep" }).rows)
  end)

  it("streams many rows, and widens a column for the last", function()
    local list = { { "n" } }
    for i = 1, 20480 do
      list[i + 1] = { i < 20480 and i or "late" }
    end
    local result = land(rows(list))
    assert.same({ { "n:text" }, { "20479" }, { "late" } }, { result.columns, table.unpack(result.rows, 20479) })
  end)

  it("takes errors, impossible dates and uncalculated formulas for bad cells", function()
    local bad = { '<c t="e"><v>#DIV/0!</v></c>', '<c s="1"><v>60</v></c>', "<c><f>1+1</f><v/></c>" }
    local book = { { "Data", rows { { "a", "b", "c" }, { 1, 2, 3 }, bad } }, formats = { 14 } }
    assert.equal(
      'Error 400: a.xlsx:3: a: "#DIV/0!" is an error in the spreadsheet; mend its formula, or list it in null\n'
        .. '  a.xlsx:3: b: "60" is formatted as a date, but there is no such day\n'
        .. "  a.xlsx:3: c is a formula that was never calculated; open the file in a spreadsheet and save it",
      refusal(land, book)
    )
    local result = land(book, {}, { on_error = "empty" })
    assert.same({ "a:bigint", "b:bigint", "c:bigint" }, result.columns)
    assert.same({ { "1", "2", "3" }, { false, false, false } }, result.rows)
  end)

  it("chooses a sheet by name or by its place among the tabs", function()
    local book =
      { { "Lists", rows { { "l" } }, state = "hidden" }, { "July", rows { { "j" } } }, { "2026", rows { { "y" } } } }
    assert.equal(
      'Error 400: a.xlsx has several sheets; set sheet to the number or the name of one: 1 "July", 2 "2026"',
      refusal(land, book)
    )
    assert.same({ "y:text" }, land({ book[1], { "Empty", "" }, book[3] }).columns)
    assert.same({ "y:text" }, land(book, { sheet = 2 }).columns)
    assert.same({ "l:text" }, land(book, { sheet = "lists" }).columns)
    assert.equal(
      'Error 400: a.xlsx has no sheet 2026; it has 1 "July", 2 "2026"; put a name in quotes: "2026"',
      refusal(land, book, { sheet = 2026 })
    )
  end)

  it("refuses a sheet that is damaged", function()
    for sheet, message in pairs {
      [""] = ': the sheet "Data" is empty; name another in sheet',
      ["<row><c><v>1</c></row>"] = " is damaged: mismatched tag",
      ['<row r="2"/><row r="2"/>'] = " is damaged: the row after row 2 is out of order",
      ['<row><c r="B1"/><c r="B1"/></row>'] = " is damaged: a cell of row 1 is out of order",
      ['<row><c t="s"><v>0</v></c></row>'] = " is damaged: row 1 refers to a text that is missing",
      ['<row a="' .. ("x"):rep(17 << 20) .. '"/>'] = " is damaged: its XML has a tag longer than 8 MiB",
      [("<a>"):rep(99)] = " is damaged: its XML lies more than 100 deep",
    } do
      assert.equal("Error 400: a.xlsx" .. message, refusal(land, sheet))
    end
    assert.equal(
      "Error 400: a.xlsx is damaged: its XML has a DOCTYPE, which no spreadsheet writes",
      refusal(land, { { "Data", "", prolog = '<!DOCTYPE a [<!ENTITY e "e">]>' } })
    )
  end)

  it("says what to do with a file that is no workbook", function()
    local dir <close> = scratch { ["other.txt"] = "" }
    workbook(dir, { { "Data", rows { { "a" } } } })
    dir:ok "zip -q other.zip other.txt"
    for bytes, message in pairs {
      ["\xD0\xCF\x11\xE0\xA1\xB1"] = "is an old .xls workbook, or has a password; save it as .xlsx without one",
      ["id,name\n"] = "is not an .xlsx workbook; save it as one, or if it is text use lm.csv",
      [dir:read("a.xlsx"):sub(1, 500)] = "is damaged or cut short; get a whole copy",
      [dir:read "other.zip"] = "is not a whole workbook: it has no _rels/.rels; save it as .xlsx",
    } do
      assert.equal("Error 400: b.xlsx " .. message, refusal(landed, { from = lm.xlsx(dir:write("b.xlsx", bytes)) }))
    end
  end)
end)
