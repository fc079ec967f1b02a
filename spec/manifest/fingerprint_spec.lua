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

  it("takes in only the modules that a function names", function()
    local function with(modules)
      return fingerprint({ fn = load 'return require "one"' }, modules)
    end
    local one = 'require "two"'
    assert.equal(with { ["one.lua"] = one }, with { ["one.lua"] = one, ["other.lua"] = "" })
    assert.not_equal(with { ["one.lua"] = one, ["two.lua"] = "" }, with { ["one.lua"] = one, ["two.lua"] = "x = 1" })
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

describe("a build", function()
  --- The cell that the second of two builds leaves. In `code` and in the module, @ is upper and then lower.
  local function rebuilt(code, module)
    local dir <close> = require "spec.support.scratch" { ["a.csv"] = "x\naB\n" }
    for _, case in ipairs { "upper", "lower" } do
      dir:write("util.lua", ((module or ""):gsub("@", case)))
      dir:write(
        "m.lua",
        code:gsub("@", case)
          .. [[ local lm = require "lm"
        return lm.connector { name = "a", from = lm.csv "a.csv", hooks = lm.hooks.cell { column = "x", fn = fn } }]]
      )
      dir:ok "lm build m.lua"
    end
    assert.matches("^connector a: unchanged\n", dir:ok "echo '-- A remark.' >> m.lua && lm build m.lua")
    return dir:ok "lm get a -o csv"
  end

  it("notices another standard function", function()
    assert.equal("x\nab\n", rebuilt "local fn = string.@")
  end)

  it("notices a change behind a metatable", function()
    local class = "local object = setmetatable({}, { __index = { clean = function(text) return text:@() end } })"
    assert.equal("x\nab\n", rebuilt(class .. " local function fn(text) return object.clean(text) end"))
  end)

  it("notices a change in a module that a function requires", function()
    assert.equal("x\nab\n", rebuilt('local function fn(text) return require "util"(text) end', "return string.@"))
  end)
end)
