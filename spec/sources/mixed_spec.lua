local landed = require "spec.support.landed"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local scratch = require "spec.support.scratch"
local workbook = require "spec.support.workbook"

local hooks = lm.hooks

local function last_column(result)
  local cells = {}
  for i, row in ipairs(result.rows) do
    cells[i] = row[#row]
  end
  return cells
end

--- Each list of JSON values is one file's column `n`.
local function from_json(files, ...)
  local dir <close> = scratch()
  for i, values in ipairs(files) do
    dir:write(i .. ".jsonl", '{"n": ' .. table.concat(values, '}\n{"n": ') .. "}\n")
  end
  return last_column(landed { from = lm.jsonl(dir.folder), hooks = { ... } })
end

local function from_rows(values, hook)
  local rows = {}
  for i, value in ipairs(values) do
    rows[i] = { n = value }
  end
  local function fn()
    return ipairs(rows)
  end
  return last_column(landed { from = lm.rows { columns = { "n" }, fn = fn }, hooks = { hook } })
end

local function from_sheet(cells, hook)
  local dir <close> = scratch()
  local xml = ""
  for _, cell in ipairs { "n", table.unpack(cells) } do
    xml = xml .. "<row>" .. (cell:find "^<" and cell or '<c t="str"><v>' .. cell .. "</v></c>") .. "</row>"
  end
  local path = workbook(dir, { { "Data", xml }, formats = { 14, 22 } })
  return last_column(landed { from = lm.xlsx(path), hooks = { hook } })
end

describe("a column of stored values and text", function()
  local comma = hooks.parse_number { column = "n", decimal_separator = "," }

  it("keeps its stored numbers under a decimal comma", function()
    local expected = { "1.234", "1234.5", "12.5" }
    assert.same(expected, from_json({ { "1.234", '"1.234,50"', "1.25e1" } }, comma))
    assert.same(expected, from_json({ { "1.234" }, { '"1.234,50"' }, { "12.5" } }, comma))
    assert.same(expected, from_json({ { "1.234", '"1.234,50"', "12.5" } }, hooks.parse_number "n"))
    assert.same(expected, from_sheet({ "<c><v>1.234</v></c>", "1.234,50", "12,5" }, comma))
    assert.same(expected, from_rows({ lm.decimal "1.234", "1.234,50", "12,5" }, comma))
  end)

  it("keeps them through other hooks", function()
    local moved = { hooks.trim { column = "n", into = "m" }, hooks.rename { map = { m = "k" } } }
    local parse = hooks.parse_number { column = "k", decimal_separator = "," }
    assert.same({ "1.234", "2.5" }, from_json({ { "1.234", '" 2,5"' } }, moved[1], moved[2], parse))
  end)

  it("still reads thousands in text beside whole numbers", function()
    assert.same({ "7", "1234" }, from_json({ { "7", '"1.234"' } }, comma))
  end)

  it("refuses a cell that may be either", function()
    assert.equal(
      'Error 400: row 2: n: "1.234" may be a stored number or text with thousands, for the column has both; '
        .. "store all as numbers",
      refusal(from_rows, { lm.decimal "2.5", "1.234" }, comma)
    )
  end)

  it("keeps its stored dates and times whatever the formats", function()
    local day_first = hooks.parse_date { column = "n", formats = { "dd/MM/yyyy" } }
    assert.same({ "2026-07-04", "2026-02-01" }, from_sheet({ '<c s="1"><v>46207</v></c>', "01/02/2026" }, day_first))
    local times = { "2026-07-04T12:00:00Z", "2026-02-01T00:00:00Z" }
    assert.same(times, from_sheet({ '<c s="2"><v>46207.5</v></c>', "01/02/2026" }, day_first))
    assert.same(times, from_rows({ lm.time(times[1]), "01/02/2026" }, day_first))
  end)

  it("refuses a format that would misread a stored date", function()
    local swapped = hooks.parse_date { column = "n", formats = { "yyyy-dd-MM" } }
    assert.equal(
      'n mixes stored dates with text, and "yyyy-dd-MM" would swap their days and months; store all as dates',
      refusal(from_rows, { lm.date "2026-07-04", "2026-01-02" }, swapped):match "parse_date: (.*)"
    )
  end)
end)
