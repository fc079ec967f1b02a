local Flow = require "lm.flow"
local landed = require "spec.support.landed"
local lines = require "spec.support.lines"
local lm = require "lm"
local parsed = require "spec.support.parsed"
local refusal = require "spec.support.refusal"

local function read(formats, cell, options)
  options = options or {}
  options.formats = formats
  return parsed("parse_date", options, { cell })[1]
end

describe("parse_date with formats", function()
  for _, case in ipairs {
    { "dd/MM/yyyy", "04/07/2026", "2026-07-04" },
    { "dd/MM/yyyy", " 4/7/2026\u{A0}", "2026-07-04" },
    { "yyyy/MM/dd", "２０２６／０７／０４", "2026-07-04" },
    { "yyyyMMdd", "20260704", "2026-07-04" },
    { "M/d/yy", "7/4/68", "2068-07-04" },
    { "M/d/yy", "7/4/69", "1969-07-04" },
    { "MMM yyyy", "Sept. 2026", "2026-09-01" },
    { "dd.MMM.yyyy", "04.JUL.2026", "2026-07-04" },
    { "EEEE, MMMM d, yyyy", "Saturday, July 4, 2026", "2026-07-04" },
    { "d MMMM yyyy", "4 DÉCEMBRE 2026", "2026-12-04" },
    { "d 'o''f' MM ''yy", "4 o'f 07 '26", "2026-07-04" },
    { "yyyy-MM-dd 00:00", "2026-07-04 00:00", "2026-07-04" },
    { "yyyy-MM-dd h:mm a", "2026-07-04 12:05\u{202F}AM", "2026-07-04T00:05:00Z" },
    { "yyyy-MM-dd h:mm a", "2026-07-04 12:05 p.m.", "2026-07-04T12:05:00Z" },
    { "yyyy-MM-dd HH:mm", "2026-12-31 24:00", "2027-01-01T00:00:00Z" },
    { "yyyyMMddHHmmssSSS", "20260704143000250", "2026-07-04T14:30:00.250000Z" },
    { "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2026-07-04T14:30:00.123456000-03:30", "2026-07-04T18:00:00.123456Z" },
    { "yyyy-MM-dd HH:mm Z", "2026-07-04 14:30 +0200", "2026-07-04T12:30:00Z" },
    { "yyyy-MM-dd HH:mm z", "2026-07-04 14:30 GMT+2", "2026-07-04T12:30:00Z" },
    { "yyyy-MM-dd[ HH:mm[:ss]]", "2026-07-04", "2026-07-04T00:00:00Z" },
    { "yyyy-MM-dd[ HH:mm[:ss]]", "2026-07-04 14:30", "2026-07-04T14:30:00Z" },
    { "excel_date", "46207", "2026-07-04" },
    { "excel_date", "59", "1900-02-28" },
    { "excel_date", "61", "1900-03-01" },
    { "excel_date_1904", "44745", "2026-07-04" },
    { "excel_time", "46207.604167", "2026-07-04T14:30:00Z" },
    { "excel_time", "46207,6042476852", "2026-07-04T14:30:07Z" },
    { "epoch_seconds", "-0.5", "1969-12-31T23:59:59.500000Z" },
    { "epoch_milliseconds", "1783175400250", "2026-07-04T14:30:00.250000Z" },
    { "dd/MM/yyyy", "  ", false },
    { "dd/MM/yyyy", "30/02/2026", "is a date that does not exist" },
    { "dd/MM/yyyy", "01/01/0000", "is a date that does not exist" },
    { "dd/MM/yyyy", "08/23/2026", "is not a date in the form dd/MM/yyyy" },
    { "dd/MM/yyyy", "09/04/55", "is not a date in the form dd/MM/yyyy" },
    { "dd/MM/yyyy", "09/04/2026 10:00", "is not a date in the form dd/MM/yyyy" },
    { "yyyyMMdd", "2026074", "is not a date in the form yyyyMMdd" },
    { "d MMM yyyy", "4 jui 2026", "is not a date in the form d MMM yyyy" },
    { "E d/M/yyyy", "Mon 4/7/2026", "names a weekday on which that date does not fall" },
    { "d/M/yyyy H:mm", "4/7/2026 24:01", "has a time of day that does not exist" },
    { "d/M/yyyy h:mm a", "4/7/2026 13:00 AM", "has a time of day that does not exist" },
    { "d/M/yyyy H:mmX", "4/7/2026 1:00+19", "has an offset that does not exist" },
    { "d/M/yyyy H:mmX", "1/1/0001 1:00+02", "falls outside the years 1 to 9999" },
    { "excel_date", "60", "is not a date in the form excel_date" },
    { "excel_date", "46207.5", "is not a date in the form excel_date" },
    { "epoch_seconds", "1783175400250", "is not a date in the form epoch_seconds" },
  } do
    it(("reads %q by %s"):format(case[2], case[1]), function()
      assert.equal(case[3], read(case[1], case[2]))
    end)
  end

  it("tries the formats in order for every cell, whatever came before it", function()
    local formats = { "dd/MM/yyyy", "MM/dd/yyyy", "excel_date" }
    local values = parsed("parse_date", { formats = formats }, { "07/23/2026", "07/08/2026", "46207", "07/24/2026" })
    assert.same({ "2026-07-23", "2026-08-07", "2026-07-04", "2026-07-24" }, values)
  end)

  it("notices odd cells in a run of cells of one width", function()
    local cells, wanted = {}, {}
    for day = 1, 30 do
      cells[day], wanted[day] = ("%02d/02/2024"):format(day), ("2024-02-%02d"):format(day)
    end
    cells[10], wanted[10] = false, false
    cells[15], wanted[15] = "1:/02/2024", "is not a date in the form dd/MM/yyyy"
    cells[20], wanted[20] = "20/02/20245", wanted[15]
    wanted[30] = "is a date that does not exist"
    assert.same(wanted, (parsed("parse_date", { formats = "dd/MM/yyyy" }, cells)))
  end)

  it("tells a literal digit from another", function()
    local values = parsed("parse_date", { formats = "yyyy-MM-dd 00" }, { "2026-07-04 00", "2026-07-04 12" })
    assert.same({ "2026-07-04", "is not a date in the form yyyy-MM-dd 00" }, values)
  end)

  it("gives times if any format has one, a date being its midnight in the zone", function()
    local options = { formats = { "yyyy-MM-dd", "yyyy-MM-dd HH:mm" }, zone = "Europe/Paris" }
    local values, type = parsed("parse_date", options, { "2026-07-04", "2026-03-29 02:30", "2026-10-25 02:30" })
    assert.same({ "2026-07-03T22:00:00Z", "2026-03-29T01:30:00Z", "2026-10-25T00:30:00Z" }, values)
    assert.equal("timestamp", type)
  end)

  it("applies no zone to a time that says where it is", function()
    local paris = { zone = "Europe/Paris" }
    assert.equal("2026-07-04T14:30:00Z", read("yyyy-MM-dd'T'HH:mm'Z'", "2026-07-04T14:30Z", paris))
    assert.equal("2026-07-04T14:30:00Z", read("epoch_seconds", "1783175400", paris))
  end)

  it("falls back on the connector's zone, and writes into another column", function()
    local hook = lm.hooks.parse_date { column = "V", into = "at", formats = "d/M/yyyy H:mm" }
    local result = landed({ zone = "Asia/Tokyo", hooks = { hook } }, lines({ "v" }, { { "4/7/2026 9:00" } }))
    assert.same({ "v:text", "at:timestamp" }, result.columns)
    assert.same({ { "4/7/2026 9:00", "2026-07-04T00:00:00Z" } }, result.rows)
  end)

  it("takes a pivot", function()
    assert.equal("1930-01-01", read("d/M/yy", "1/1/30", { pivot = 30 }))
  end)

  it("cuts nanoseconds only when asked", function()
    local format, cell = "yyyy-MM-dd HH:mm:ss.S", "2026-07-04 14:30:00.1234567"
    assert.equal(
      "is finer than the microseconds that a time holds; to cut it, add drop_nanoseconds = true",
      read(format, cell)
    )
    assert.equal("2026-07-04T14:30:00.123456Z", read(format, cell, { drop_nanoseconds = true }))
  end)

  it("loses nothing of a column that is already typed", function()
    local function retyped(type, value, formats)
      local flow = Flow.of_rows("t", { { name = "v", type = type } }, { { v = value } })
      return landed({ hooks = { lm.hooks.parse_date { column = "v", formats = formats } } }, flow).rows[1][1]
    end
    assert.equal("2026-07-04", retyped("date", "2026-07-04"))
    assert.equal("2026-07-04T00:00:00Z", retyped("date", "2026-07-04", "d/M/yy H:mm"))
    assert.equal("2026-07-04T14:30:00Z", retyped("timestamp", "2026-07-04T14:30:00Z", "d/M/yy"))
    assert.equal("2026-07-04", retyped("bigint", 20260704))
    assert.equal("2026-07-04T12:00:00Z", retyped("numeric", "46207.5", "excel_time"))
  end)

  for format, advice in pairs {
    ["YYYY-mm-DD"] = 'has Y or D; the year is yyyy, the month MM and the day dd, as in "yyyy-MM-dd"',
    ["%Y-%m-%d"] = 'is written for strftime; use letters, as in "yyyy-MM-dd HH:mm:ss"',
    ["yyyy-mm-dd"] = "has m, the minute, with no hour before it; the month is MM",
    ["yyyy-MM-dd HH:MM"] = "has M, the month, after the hour; minutes are mm",
    ["yyyy-MM-dd HH:mm:SS"] = "has S, a fraction of a second, with no seconds before it; seconds are ss",
    ["yyyy-MM-dd hh:mm"] = "has h, the hour from 1 to 12, but no a for AM or PM; the hour from 0 to 23 is HH",
    ["HH:mm dd/mm/yyyy MMM"] = "has the same field twice; the month is MM and minutes are mm",
    ["yyyy-MM-dd ss"] = 'has only part of a time; write it as in "HH:mm:ss" or "h:mm a"',
    ["dd/MM"] = 'needs a year and a month, as in "yyyy-MM-dd"',
    ["yyyy-MM-ddd"] = "repeats a letter too often; use dd, HH, mm and ss",
    ["yyyy-MM-dd'T"] = "has a quote that is never closed",
    ["yyyy-MM[-dd"] = "has a [ that is never closed",
    ["yyyy-MM-dd]"] = "has a ] with no [ before it",
    ["yyyy-MM-ddTHH"] = "has a letter that is not one of y M d E H h a m s S X; "
      .. "put other text in single quotes, as in \"yyyy-MM-dd'T'HH:mm\"",
  } do
    it("refuses the pattern " .. format, function()
      local message = refusal(function()
        lm.hooks.parse_date { column = "v", formats = { format } }
      end)
      assert.equal(('Error 400: SPEC: parse_date.formats[1]: "%s" %s'):format(format, advice), message)
    end)
  end
end)

describe("parse_date without formats", function()
  it("does not take a day for good whose time does not exist", function()
    local cells = parsed("parse_date", {}, { "2026-01-05", "2026-06-30 25:00", "2026-06-30T10:00+19:00" })
    assert.same({ "2026-01-05", "has a time of day that does not exist", "has an offset that does not exist" }, cells)
  end)
end)
