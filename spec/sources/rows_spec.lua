local landed = require "spec.support.landed"
local lm = require "lm"
local refusal = require "spec.support.refusal"

local function land(columns, rows, fields)
  fields = fields or {}
  fields.from = lm.rows {
    columns = columns,
    fn = type(rows) == "function" and rows or function()
      return ipairs(rows)
    end,
  }
  return landed(fields)
end

describe("lm.rows", function()
  it("takes lists and keyed rows, and lets the values decide the types", function()
    local result = land({ "id", "name", "ok", "none" }, { { 1, "Ana", false }, { ID = 2, ok = true } })
    assert.same({ "id:bigint", "name:text", "ok:boolean", "none:text" }, result.columns)
    assert.same({ { "1", "Ana", "false", false }, { "2", false, "true", false } }, result.rows)
  end)

  it("converts to given types, in the connector's zone", function()
    local columns = { { n = "numeric" }, { at = "timestamp" }, { code = "text" } }
    local result = land(columns, { { "1.50", "2026-07-01 12:00", 7 } }, { zone = "Europe/Paris" })
    assert.same({ "n:numeric", "at:timestamp", "code:text" }, result.columns)
    assert.same({ { "1.5", "2026-07-01T10:00:00Z", "7" } }, result.rows)
  end)

  it("spells out exponents exactly", function()
    local spelled = {
      ["1e3"] = "1000",
      ["-1.25E+1"] = "-12.5",
      ["12.5e-1"] = "1.25",
      ["100e-2"] = "1",
      ["0.05e2"] = "5",
      ["0.05e1"] = "0.5",
      ["-5e-3"] = "-0.005",
      ["-0e5"] = "0",
      ["10.01e0"] = "10.01",
    }
    for text, expected in pairs(spelled) do
      assert.same({ { expected } }, land({ { n = "numeric" } }, { { text } }).rows)
    end
  end)

  it("widens a column for a value that comes late", function()
    local result = land({ "v" }, function()
      return coroutine.wrap(function()
        for i = 1, 20000 do
          coroutine.yield { i }
        end
        coroutine.yield { "007" }
      end)
    end)
    assert.same({ "v:text" }, result.columns)
    assert.same({ { "20000" }, { "007" } }, { table.unpack(result.rows, 20000) })
  end)

  it("takes a row that lists its fields by __pairs", function()
    local proxy = setmetatable({}, {
      __pairs = function()
        return next, { a = "x" }
      end,
    })
    assert.same({ { "x" } }, land({ "a" }, { proxy }).rows)
  end)

  it("keeps its columns when there are no rows", function()
    assert.same({ "a:text", "b:date" }, land({ "a", { b = "date" } }, {}).columns)
  end)

  it("names a value that does not fit", function()
    assert.equal(
      'Error 400: row 1: a: "1.5" is a float, which is not exact; use lm.decimal "1.5"\n'
        .. '  row 2: b: "x" is not a date such as 2026-07-04',
      refusal(land, { "a", { b = "date" } }, { { 1.5 }, { 1, "x" } })
    )
  end)

  it("refuses a row that would lose data", function()
    local function message(row)
      return refusal(land, { "amount" }, { row })
    end
    assert.equal(
      'Error 400: SPEC: rows: row 1 has the field "amont", which is not in columns; did you mean "amount"?',
      message { amont = 1 }
    )
    assert.equal("Error 400: SPEC: rows: row 1 has a value at [2], but there are 1 columns", message { 1, 2 })
    assert.equal('Error 400: SPEC: rows: row 1 gives "amount" twice', message { 1, amount = 2 })
    assert.equal('Error 400: SPEC: rows: row 1 is "x"; give a table', message "x")
  end)

  it("fails, and closes the iterator, when it fails half-way", function()
    local closed = false
    local function factory()
      local closing = setmetatable({}, {
        __close = function()
          closed = true
        end,
      })
      return function(_, previous)
        return previous and error("connection lost", 0) or { 1 }
      end,
        nil,
        nil,
        closing
    end
    assert.equal("Error 400: SPEC: rows: fn failed at row 2: connection lost", refusal(land, { "a" }, factory))
    assert.is_true(closed)
  end)

  it("leaves the table as it was after such a failure", function()
    local hub <close> = lm.open ":memory:"
    local function build(count, failure)
      local function rows()
        for i = 1, count do
          coroutine.yield { i }
        end
        assert(not failure, failure)
      end
      local function factory()
        return coroutine.wrap(rows)
      end
      hub:build(lm.connector { name = "t", from = lm.rows { columns = "n", fn = factory } })
    end
    build(1)
    assert.matches("fn failed at row 3001: .*gone$", refusal(build, 3000, "gone"))
    assert.same({ { n = 1 } }, hub:get "t")
  end)

  it("asks for an iterator", function()
    assert.equal(
      "Error 400: SPEC: rows: fn returned a table; return an iterator, such as ipairs(rows) or coroutine.wrap(...)",
      refusal(land, { "a" }, function()
        return {}
      end)
    )
  end)
end)
