local Flow = require "lm.flow"
local landed = require "spec.support.landed"
local lm = require "lm"
local parsed = require "spec.support.parsed"

local function read(cell, separator, whole)
  return parsed("parse_number", { decimal_separator = separator, whole = whole }, { cell })[1]
end

describe("parse_number", function()
  for cell, value in pairs {
    ["1500.00"] = "1500",
    ["-0.00"] = "0",
    ["+007.50"] = "7.5",
    [".5"] = "0.5",
    ["1,234,567.8"] = "1234567.8",
    ["1\u{202F}234.5"] = "1234.5",
    ["CHF 1'234.50"] = "1234.5",
    ["-$12"] = "-12",
    ["$ -12"] = "-12",
    ["($1,200.00)"] = "-1200",
    ["(12) €"] = "-12",
    ["－１２"] = "-12",
    ["12-"] = "-12",
    ["12.50-"] = "-12.5",
    ["€ 1,200.-"] = "1200",
    ["-12.--"] = "-12",
    ["\u{2212}12 EUR"] = "-12",
    ["1.5E+3"] = "1500",
    ["15e-4"] = "0.0015",
    ["0e999999999999999999999"] = "0",
    ["12345678901234567890123456.000000000001"] = "12345678901234567890123456.000000000001",
    [" "] = false,
  } do
    it(("reads %q, and the same with its marks swapped"):format(cell), function()
      assert.equal(value, read(cell, "."))
      assert.equal(value, read(cell:gsub("[.,]", { ["."] = ",", [","] = "." }), ","))
    end)
  end

  it("guesses at nothing else", function()
    local cells =
      "1,23|12,3456|1234,567|0,123|1,234 567|1.2.3|1.234,5|--1|-1-|(1|1)|(-1)|-|.|$|$1€|1e|12%|5 KGS|50¢|NaN"
    for cell in cells:gmatch "[^|]+" do
      assert.same({ cell, "is not a number such as 1,234.5 or 1234.5" }, { cell, read(cell, ".") })
    end
    assert.equal("is not a number such as 1.234,5 or 1234,5", read("1.50", ","))
  end)

  it("takes 1000 digits and no more", function()
    assert.equal("-0." .. ("1"):rep(999), read("-0." .. ("1"):rep(999), "."))
    for _, cell in ipairs { ("1"):rep(1001), ("1"):rep(9000), "1e1000", "1e-1000", "1e99999999999999999999" } do
      assert.equal("has more digits than the 1000 that a number may have", read(cell, "."))
    end
  end)

  it("gives whole numbers without rounding", function()
    local cells = { "1,200.00", "-9223372036854775808", "9223372036854775808", "1.5" }
    local values, type = parsed("parse_number", { decimal_separator = ".", whole = true }, cells)
    local too_large = "is too large for a bigint; leave out whole = true"
    assert.same({ "1200", "-9223372036854775808", too_large, "is not a whole number" }, values)
    assert.equal("bigint", type)
  end)

  it("keeps the value of a column that is already typed, whatever the separator", function()
    local columns = { { name = "a", type = "numeric" }, { name = "b", type = "bigint" } }
    local hooks = { lm.hooks.parse_number { column = "a", decimal_separator = "," }, lm.hooks.parse_number "b" }
    local result = landed({ hooks = hooks }, Flow.of_rows("t", columns, { { a = "1.125", b = 7 } }))
    assert.same({ "a:numeric", "b:numeric" }, result.columns)
    assert.same({ { "1.125", "7" } }, result.rows)
  end)
end)
