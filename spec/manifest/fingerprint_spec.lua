local fingerprint = require "lm.manifest.fingerprint"

local function of(code)
  return fingerprint { fn = assert(load(code))() }
end

describe("a declaration's fingerprint", function()
  it("stays when a function moves or gains a comment", function()
    assert.equal(
      of "return function(v) return v .. 'x' end",
      of(("\n"):rep(300) .. "return function(v)\n-- why\nreturn v .. 'x'\nend")
    )
  end)

  it("changes with a function's code", function()
    assert.not_equal(of "return function(v) return v .. 'x' end", of "return function(v) return v .. 'y' end")
  end)

  it("changes with the values and functions that a function can reach", function()
    local code = "local t = { rate = %d, f = function() return %d end }; return function() return t end"
    assert.equal(of(code:format(1, 1)), of(code:format(1, 1)))
    assert.not_equal(of(code:format(1, 1)), of(code:format(2, 1)))
    assert.not_equal(of(code:format(1, 1)), of(code:format(1, 2)))
  end)
end)
