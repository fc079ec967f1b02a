local lm = require "lm"
local refusal = require "spec.support.refusal"
local D = lm.decimal

describe("lm.decimal", function()
  it("is made from text, integers and whole floats", function()
    assert.equal(
      "1.5 0 -9223372036854775808 3",
      D "1.50" .. " " .. D "-0.0" .. " " .. D(math.mininteger) .. " " .. D(3.0)
    )
  end)

  it("computes exactly, with integers and text on either side", function()
    assert.equal(D "0.3", D "0.1" + D "0.2")
    assert.equal(D "-0.5", 1 - D "1.5")
    assert.equal(D "23.988", D "19.99" * "1.2")
    assert.same({ D "-4", D "0.5", D "-0.5" }, { D "-7.5" // 2, D "-7.5" % 2, D "7.5" % -2 })
    assert.same({ D "0", D "2.5", D "2.5" }, { -D "0", -D "-2.5", D("-2.5"):abs() })
  end)

  it("divides to 38 digits, half to even, and keeps all that a long operand has", function()
    assert.equal("0.125", tostring(D "1" / 8))
    assert.equal("0." .. ("6"):rep(37) .. "7", tostring(D "2" / 3))
    assert.equal("-3." .. ("3"):rep(37), tostring(D "10" / -3))
    assert.equal("1" .. ("0"):rep(37), tostring(D("2" .. ("0"):rep(36) .. "1") / 2))
    assert.equal("1" .. ("0"):rep(36) .. "2", tostring(D("2" .. ("0"):rep(36) .. "3") / 2))
    assert.equal(D("0." .. ("7"):rep(60)), D("0." .. ("7"):rep(60)) / 1)
  end)

  it("compares by value", function()
    assert.is_true(D "9.5" < D "10" and D "-10" < -9 and 2 <= D "2" and D "2.0" == D(2) and D("2"):equals(2))
    assert.is_false(D "2" < 2 or D "2" == lm.date "2026-07-04" or D("2.1"):equals "2")
  end)

  it("rounds short and long numbers alike, in each way", function()
    local long = ("1"):rep(40)
    for rounding, wanted in pairs {
      half_up = "3 -3 2 4",
      half_even = "2 -2 2 4",
      up = "3 -3 3 4",
      down = "2 -2 2 3",
      ceiling = "3 -2 3 4",
      floor = "2 -3 2 3",
    } do
      for _, lead in ipairs { "", long } do
        local got = ("2.5 -2.5 2.1 3.5"):gsub("(-?)(%S+)", function(sign, size)
          return tostring(D(sign .. lead .. size):round(0, rounding))
        end)
        assert.equal(wanted:gsub("%d", lead .. "%0"), got)
      end
    end
    assert.same({ D "0.13", D "1300", D "0" }, { D("0.125"):round(2), D("1250"):round(-2), D("-0.4"):round() })
  end)

  it("gives fixed places and integers", function()
    assert.same(
      { "2.00", "2.50", "2.68", "3" },
      { D(2):fixed(2), D("2.5"):fixed(2), D("2.675"):fixed(2), D("2.5"):fixed(0) }
    )
    assert.same({ 12 }, { D("12"):tointeger(), D("1.5"):tointeger() })
  end)

  it("refuses what is not exact, at the user's line", function()
    for message, fn in pairs {
      ['1.1 is a float, which is not exact; use lm.decimal "1.5"'] = function()
        return D "1" * 1.1
      end,
      ["nil is not a number such as 1500.25"] = function()
        return D "1" + nil
      end,
      ['"1,5" is not a number such as 1500.25'] = function()
        return (D "1,5")
      end,
      ["the result is a division by zero"] = function()
        return D "1" / 0
      end,
      ["the result has more digits than the 1000 that a number may have"] = function()
        return D(("9"):rep(1000)) + 1
      end,
    } do
      assert.equal("Error 400: SPEC: " .. message, refusal(fn))
    end
  end)
end)

describe("decimal arithmetic on random numbers", function()
  local function random()
    local digits = {}
    for i = 1, math.random(math.random(45)) do
      digits[i] = math.random(3) == 1 and 9 or math.random(i == 1 and 1 or 0, 9)
    end
    local text, scale = table.concat(digits), math.random(0, 40)
    local padded = ("0"):rep(scale + 1 - #text) .. text
    return D(
      (math.random(2) == 1 and "-" or "")
        .. padded:sub(1, #padded - scale)
        .. "."
        .. padded:sub(#padded - scale + 1)
        .. "0"
    )
  end

  --- The number times 10^100, modulo a prime: exact sums and products keep their remainders.
  local PRIME = 2147483647
  local function remainder(number, places)
    local sign, whole, fraction = tostring(number):match "(-?)(%d+)%.?(%d*)"
    local rest = 0
    for digit in (whole .. fraction .. ("0"):rep((places or 100) - #fraction)):gmatch "." do
      rest = (rest * 10 + tonumber(digit)) % PRIME
    end
    return sign == "" and rest or -rest % PRIME
  end

  it("agrees with integer arithmetic modulo a prime", function()
    math.randomseed(2)
    for _ = 1, 1000 do
      local a, b = random(), random()
      assert.equal((remainder(a) + remainder(b)) % PRIME, remainder(a + b))
      assert.equal((remainder(a) - remainder(b)) % PRIME, remainder(a - b))
      assert.equal(remainder(a) * remainder(b) % PRIME, remainder(a * b, 200))
    end
  end)

  it("divides to within half of the 38th digit", function()
    math.randomseed(3)
    for _ = 1, 1000 do
      local a, b = random(), random()
      assert.is_true((a / b * b - a):abs() * ("2" .. ("0"):rep(37)) <= a:abs())
      assert.equal(a, a // b * b + a % b)
      assert.is_true((a % b):abs() < b:abs() and a % b * b >= 0)
    end
  end)
end)
