local hooked = require "spec.support.hooked"
local hooks = require("lm").hooks

local function replaced(pattern, with, cell, options)
  options = options or {}
  options.column, options.pattern, options.with = "v", pattern, with
  return hooked(hooks.regex_replace(options), { cell })[1]
end

local function mistake(constructor, fields)
  fields.column = "v"
  return select(2, pcall(constructor, fields)).message
end

describe("regex_replace", function()
  it("replaces every match, or the first", function()
    assert.equal("3312", replaced([[\D]], "", "+33 (1) 2"))
    assert.equal("-bA", replaced("a", "-", "AbA", { once = true, ignore_case = true }))
    assert.equal("abc", replaced("x", "y", "abc"))
    assert.is_false(replaced([[\w]], "", "é"))
  end)

  it("fills in groups by number and by name", function()
    assert.equal("b $ a0 $x", replaced([[(?<first>\w) (\w)(z)?]], "$2 $$ ${first}0$3 $x", "a b"))
  end)

  it("steps over whole characters after an empty match", function()
    assert.equal("-é-b-", replaced("x*", "-", "éb"))
    assert.equal("<ab>", replaced(".*", "<$0>", "ab"))
  end)

  it("keeps its result in NFC", function()
    assert.equal("é", replaced("'", "\u{301}", "e'"))
  end)

  it("matches a cell too long for the JIT's stack", function()
    assert.equal("x", replaced("^(a|b)*$", "x", ("ab"):rep(20000)))
  end)

  it("gives up on a cell that takes too long", function()
    local hook = hooks.regex_replace { column = "v", pattern = "^(a+)+$", with = "" }
    local _, result = hooked(hook, { ("a"):rep(60) .. "!" }, "reject")
    local reason = "takes too long to match; write the pattern without a repetition inside a repetition"
    assert.equal(reason, result.rejects[1].reason)
  end)

  it("refuses a wrong pattern or replacement when it is declared", function()
    assert.equal(
      'regex_replace.pattern: got "(a": missing closing parenthesis, after 2 bytes',
      mistake(hooks.regex_replace, { pattern = "(a", with = "" })
    )
    assert.equal(
      "regex_replace.pattern: got %d, as in a Lua pattern; "
        .. "use a regular expression such as [[\\d+]], and \\% for a percent sign",
      mistake(hooks.regex_replace, { pattern = "%d+", with = "" })
    )
    assert.equal(
      "regex_replace.with: the pattern has no group 2; use 0 to 1, or $$ for a dollar sign",
      mistake(hooks.regex_replace, { pattern = "(a)", with = "$2" })
    )
    assert.equal(
      "regex_replace.with: write group 1 as $1",
      mistake(hooks.regex_replace, { pattern = "(a)", with = "\\1" })
    )
  end)
end)

describe("regex_extract", function()
  it("takes the first group, or else the whole match", function()
    assert.same({ "12", false }, (hooked(hooks.regex_extract { column = "v", pattern = [[\d+]] }, { "a12b3", false })))
    assert.same({ "3" }, (hooked(hooks.regex_extract { column = "v", pattern = [[b(\d)]] }, { "a12b3" })))
  end)

  it("fills a column from the group of its name, or else of its position", function()
    local hook = hooks.regex_extract { column = "v", pattern = [[(a)?(b)(?<n>\d)]], into = { "a", "n" } }
    assert.same({ { "b1", false, "1" } }, select(2, hooked(hook, { "b1" })).rows)
  end)

  it("takes a cell that does not match for a bad one, unless told otherwise", function()
    local _, result = hooked(hooks.regex_extract { column = "v", pattern = "x" }, { "a" }, "empty")
    assert.equal("does not match the pattern; optional = true allows that", result.rejects[1].reason)
    assert.same({ false }, (hooked(hooks.regex_extract { column = "v", pattern = "x", optional = true }, { "a" })))
  end)

  it("wants a group for each column", function()
    assert.equal(
      "regex_extract.into: has 2 names; give the pattern a group in ( ) for each",
      mistake(hooks.regex_extract, { pattern = "(a)", into = { "a", "b" } })
    )
  end)
end)
