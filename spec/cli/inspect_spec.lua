local show = require("lm.cli.inspect").show

describe("a value at the prompt", function()
  it("is a table if it is a list of rows", function()
    assert.equal("A  B\n1\n2  x", show { { a = 1 }, { a = 2, b = "x" } })
  end)

  it("is Lua if it is any other table", function()
    local cycle = { 1, "two", z = {}, ["a b"] = print }
    cycle.self = cycle
    assert.equal('{ 1, "two", ["a b"] = function, self = {...}, z = {} }', show(cycle))
    assert.equal("{ { 1 }, { a = 1 } }", show { { 1 }, { a = 1 } })
  end)

  it("is cut short if it is long", function()
    assert.equal("{ " .. ("97, "):rep(100) .. "... }", show { ("a"):rep(101):byte(1, -1) })
  end)
end)
