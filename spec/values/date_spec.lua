local lm = require "lm"
local refusal = require "spec.support.refusal"
local scratch = require "spec.support.scratch"

local EPOCH = lm.time "1970-01-01T00:00:00Z"

local function failure(fn, ...)
  return (refusal(fn, ...):gsub("^Error 400: ", ""):gsub("^SPEC: ", ""))
end

describe("lm.date", function()
  local day = lm.date "2026-07-04"

  it("has fields, and is made from them", function()
    assert.same({ 2026, 7, 4, 6 }, { day.year, day.month, day.day, day.weekday, day.hour })
    assert.equal(day, lm.date(2026, 7, 4))
  end)

  it("counts in days and months", function()
    assert.equal("2026-08-03 2026-07-05 2026-06-30", day + 30 .. " " .. 1 + day .. " " .. day - 4)
    assert.equal(184, day - lm.date "2026-01-01")
    assert.equal(lm.date "2024-02-29", lm.date("2025-03-31"):add_months(-13))
  end)

  it("compares with dates and text, and with a time only through a zone", function()
    assert.is_true(day < day + 1 and day <= "2026-07-04" and "2026-01-01" < day and day ~= day:time())
    assert.equal(
      "a date and a time meet only in a zone; use time:date(zone) or date:time(zone)",
      failure(function()
        return day < EPOCH
      end)
    )
  end)

  it("refuses days that do not exist", function()
    assert.equal('"2026-02-30" is not a date such as 2026-07-04', failure(lm.date, "2026-02-30"))
    assert.equal("there is no day 30 in month 2 of the year 2026", failure(lm.date, 2026, 2, 30))
    assert.equal("the result falls outside the years 1 to 9999", failure(day.add_months, day, math.maxinteger))
    assert.equal(
      "the result falls outside the years 1 to 9999",
      failure(function()
        return day + math.maxinteger
      end)
    )
  end)
end)

describe("lm.time", function()
  local time = lm.time("2026-07-04 00:30:05.25", "Europe/Paris")

  it("is an instant, with the fields of UTC or of a zone", function()
    assert.equal("2026-07-03T22:30:05.250000Z", tostring(time))
    assert.same({ 3, 22, 30, 5, 250000 }, { time.day, time.hour, time.minute, time.second, time.microsecond })
    assert.same(
      { year = 2026, month = 7, day = 4, weekday = 6, hour = 7, minute = 30, second = 5, microsecond = 250000 },
      time:fields "Asia/Tokyo"
    )
    assert.same({ lm.date "2026-07-03", lm.date "2026-07-04" }, { time:date(), time:date "Europe/Paris" })
  end)

  it("counts in exact seconds", function()
    assert.equal(lm.time "2026-07-03T22:31:05Z", time + 60 - lm.decimal "0.25")
    assert.equal(23 * 3600, lm.date("2026-03-30"):time "Europe/Paris" - lm.date("2026-03-29"):time "Europe/Paris")
    assert.equal(lm.decimal "5.25", time - "2026-07-03T22:30:00Z")
    assert.equal(
      "0.0000001 is not a number of seconds with at most six places",
      failure(function()
        return time + lm.decimal "0.0000001"
      end)
    )
  end)
end)

describe("the calendar", function()
  it("agrees with the C library on random instants of all years", function()
    math.randomseed(4)
    for _ = 1, 3000 do
      local seconds = math.random(-62135596800, 253402300799)
      local utc, time = os.date("!*t", seconds), EPOCH + seconds
      local text = ("%04d-%02d-%02dT%02d:%02d:%02dZ"):format(utc.year, utc.month, utc.day, utc.hour, utc.min, utc.sec)
      assert.same({ text, (utc.wday + 5) % 7 + 1, seconds }, { tostring(time), time.weekday, lm.time(text) - EPOCH })
    end
  end)

  for _, zone in ipairs {
    "Europe/Dublin",
    "America/Sao_Paulo",
    "Australia/Lord_Howe",
    "Pacific/Apia",
    "Africa/Casablanca",
  } do
    it("agrees with date(1) on the clocks of " .. zone, function()
      math.randomseed(5)
      local instants = {}
      for i = 1, 1500 do
        instants[i] = math.random(-2500000000, 4000000000)
      end
      local dir <close> = scratch { instants = "@" .. table.concat(instants, "\n@") }
      local clocks = dir:ok(("TZ=%s date -f instants '+%%F %%T'"):format(zone)):gmatch "[^\n]+"
      for _, seconds in ipairs(instants) do
        local clock, time = clocks(), EPOCH + seconds
        local found = lm.time(clock, zone)
        local at = time:fields(zone)
        assert.equal(clock, ("%s %02d:%02d:%02d"):format(time:date(zone), at.hour, at.minute, at.second))
        -- A repeated reading is its first occurrence.
        assert.is_true(found <= time)
        assert.same(at, found:fields(zone))
      end
    end)
  end
end)
