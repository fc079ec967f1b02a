local landed = require "spec.support.landed"
local lines = require "spec.support.lines"
local lm = require "lm"
local parsed = require "spec.support.parsed"
local refusal = require "spec.support.refusal"
local settings = require "lm.settings"

local function dates(...)
  return (parsed("parse_date", {}, { ... }))
end

local function numbers(...)
  return (parsed("parse_number", {}, { ... }))
end

describe("dates without a format", function()
  local days = "2026-07-23|2026/7/23|20260723|23/07/2026|7/23/2026|7/23/26|23.07.2026|23. 7. 2026|23-07-2026|"
    .. "23 Jul 2026|"
    .. "23-JUL-26|23JUL2026|July 23rd, 2026|Thursday, 23 July 2026|23. Juli 2026|23 de julio de 2026|2026年7月23日"
  for cell in days:gmatch "[^|]+" do
    it("reads " .. cell, function()
      assert.same({ { "2026-07-23" }, "date" }, { parsed("parse_date", {}, { cell }) })
    end)
  end

  local times = "2026-07-23T14:00:00Z|2026-07-23 16:00:00+02|2026-07-23t14:00:00,0z|20260723T140000Z|"
    .. "7/23/2026, 2:00:00 PM|"
    .. "23.07.2026 14:00|Jul 23, 2026 at 2pm|Thu, 23 Jul 2026 10:00:00 -0400|Thu Jul 23 14:00:00 UTC 2026|"
    .. "23/Jul/2026:14:00:00 +0000"
  for cell in times:gmatch "[^|]+" do
    it("reads " .. cell, function()
      assert.same({ { "2026-07-23T14:00:00Z" }, "timestamp" }, { parsed("parse_date", {}, { cell }) })
    end)
  end

  it("lets one cell settle the order for all", function()
    assert.same({ "2026-02-01", "2026-07-04", "2026-02-13" }, dates("01/02/2026", "2026-07-04", "13/02/2026"))
    assert.same({ "2026-01-02", "2026-02-13" }, dates("01/02/2026", "02/13/2026"))
  end)

  it("needs no choice when the readings agree", function()
    assert.same({ "2026-01-01", false, "2026-02-02" }, dates("01/01/2026", false, "2/2/2026"))
  end)

  it("names both readings of an ambiguous column, in options that work", function()
    for cell, formats in pairs {
      ["01/07/2026"] = { "dd/MM/yyyy", "MM/dd/yyyy" },
      ["1.7.2026 2:30:05 PM"] = { "dd.MM.yyyy h:mm:ss a", "MM.dd.yyyy h:mm:ss a" },
      ["01-07-2026T14:30:00.5-02:00"] = { "dd-MM-yyyy'T'HH:mm:ss.SSSXXX", "MM-dd-yyyy'T'HH:mm:ss.SSSXXX" },
      ["１/７/２０２６"] = { "dd/MM/yyyy", "MM/dd/yyyy" },
      ["23/07/26"] = { "dd/MM/yy", "yy/MM/dd" },
    } do
      local message = 'Error 400: t.csv:3: v: "%s" can be read two ways, and no other value tells which\n'
        .. '  Add formats = { "%s" } or formats = { "%s" } to SPEC: parse_date'
      assert.equal(message:format(cell, formats[1], formats[2]), refusal(dates, "n/a", cell))
      for _, format in ipairs(formats) do
        assert.matches("^20%d%d%-", parsed("parse_date", { formats = format }, { cell })[1])
      end
    end
  end)

  it("makes bad cells of junk", function()
    local reason = "is not a date written day first, as others in the column are"
    assert.same({ reason, "2026-02-01", "2026-02-13" }, dates("soon", "01/02/2026", "13/02/2026"))
  end)

  it("takes no bare number, and no two times, for a date", function()
    local reason = 'is not a date in a usual form; name its form, as in formats = { "dd/MM/yyyy" } or { "excel_date" }'
    assert.same({ reason, reason, reason }, dates("46207", "1783175400", "2026-07-04T10:00 11:00"))
  end)

  it("refuses a column written both ways if any value would be a guess", function()
    assert.equal(
      'Error 400: t.csv:2: v: "23/08/2026" needs formats = { "dd/MM/yyyy" }\n'
        .. '  t.csv:4: v: "08/23/2026" needs formats = { "MM/dd/yyyy" }\n'
        .. "  A column is read one way; add the right option to SPEC: parse_date",
      refusal(dates, "23/08/2026", "24/08/2026", "08/23/2026", "01/02/2026")
    )
    local odd = "is not a date written day first, as others in the column are"
    assert.same({ odd, "2026-08-23", "2026-08-24" }, dates("08/23/2026", "23/08/2026", "24/08/2026"))
  end)
end)

describe("numbers without a separator", function()
  it("lets one cell settle it for all", function()
    assert.same({ "1250", "7", "0.5" }, numbers("1,250", "7", "0.5"))
    assert.same({ "1.25", "1234.5" }, numbers("1,250", "1\u{A0}234,5 €"))
    assert.same({ "1250", "1000000" }, numbers("1.250", "1.000.000"))
    assert.same({ "1.25", "0.125" }, numbers("1.250", "0.125"))
  end)

  it("names both readings of an ambiguous column", function()
    assert.equal(
      'Error 400: t.csv:3: v: "1,250" can be read two ways, and no other value tells which\n'
        .. '  Add decimal_separator = "." or decimal_separator = "," to SPEC: parse_number',
      refusal(numbers, "7", "1,250", "n/a")
    )
  end)

  it("knows that a whole number has no fraction", function()
    assert.same({ "1250" }, (parsed("parse_number", { whole = true }, { "1,250" })))
    assert.matches("two ways", refusal(parsed, "parse_number", { whole = true }, { "1,000" }))
  end)

  it("shows no value of a masked column", function()
    local hooks = { lm.hooks.parse_number "v", lm.hooks.mask { column = "v" } }
    assert.equal(
      "Error 400: t.csv:2: v: the value can be read two ways, and no other value tells which\n"
        .. '  Add decimal_separator = "." or decimal_separator = "," to SPEC: parse_number',
      refusal(landed, { hooks = hooks }, lines({ "v" }, { { "1,250" } }))
    )
  end)
end)

describe("the choice of a reading", function()
  local chunk_rows = settings.chunk_rows
  after_each(function()
    settings.chunk_rows = chunk_rows
  end)

  it("does not depend on where batches end", function()
    local pools = {
      parse_date = { "01/02/2026", "13/02/2026", "02/13/2026", "2026-07-04", "13/02/2026 10:00", "10/11/12", "junk" },
      parse_number = { "1,250", "1.250", "2,5", "2.5", "7", "junk" },
    }
    local alike = { parse_date = "2026-07-04 10:00", parse_number = "12" } -- In every reading.
    math.randomseed(1)
    for round = 1, 300 do
      local kind, cells = round % 2 == 0 and "parse_date" or "parse_number", {}
      for i = 1, 5 do
        cells[i] = i <= round % 5 and alike[kind] or pools[kind][math.random(#pools[kind])]
      end
      local options, outcomes = { on_error = round % 3 == 0 and "stop" or "empty" }, {}
      for i, size in ipairs { 1, 2, 100 } do
        settings.chunk_rows = size
        local ok, result = pcall(parsed, kind, options, cells)
        outcomes[i] = ok and result or result.message
      end
      assert.same({ outcomes[1], outcomes[1] }, { outcomes[2], outcomes[3] })
    end
  end)

  it("holds back no row on which it has no bearing", function()
    settings.chunk_rows = 4
    local cells = {}
    for i = 1, 400 do
      cells[i] = i < 399 and tostring(i) or i == 399 and "1.250" or "2,5"
    end
    local spill = spy.on(require "lm.core.spill", "open")
    local values = parsed("parse_number", {}, cells)
    spill:revert()
    assert.spy(spill).was_not_called()
    assert.same({ 400, "398", "1250", "2.5" }, { #values, table.unpack(values, 398) })
  end)

  it("waits for the last cell if that settles it", function()
    settings.chunk_rows = 4
    local cells = {}
    for i = 1, 200 do
      cells[i] = i < 200 and "01/02/2026" or "02/13/2026 10:00"
    end
    local values = parsed("parse_date", { on_error = "stop" }, cells)
    assert.same({ 200, "2026-01-02T00:00:00Z" }, { #values, values[1] })
  end)
end)
