local hooked = require "spec.support.hooked"
local landed = require "spec.support.landed"
local lines = require "spec.support.lines"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local hooks = lm.hooks

local function pair(list, on_error)
  return landed({ hooks = list, on_error = on_error }, lines({ "a", "b" }, { { "1", false }, { false, "2.5" } }))
end

describe("the hook", function()
  it("split gives the last column all the rest", function()
    local hook = hooks.split { column = "v", separator = "--", into = { "x", "y" } }
    assert.same({
      { "a -- b--c", "a", "b--c" },
      { "a-b", "a-b", false },
      { "--b", false, "b" },
      { false, false, false },
    }, select(2, hooked(hook, { "a -- b--c", "a-b", "--b", false })).rows)
  end)

  it("split_rows loses no row, and its rows keep their line", function()
    local list = { hooks.split_rows { column = "v", separator = ";" }, hooks.parse_boolean "v" }
    local values, result = hooked(list, { "y; n;;", ";", false, "n;x;y" }, "reject")
    assert.same({ "true", "false", false, false, "false", "true" }, values)
    assert.same({ read = 4, added = 3, filtered = 0, rejected = 1, emptied = 0, skipped = 0 }, result.account)
    assert.same({ 5, "n;x;y" }, { result.rejects[1].line, result.rejects[1].raw })
  end)

  it("default takes the column's type", function()
    local number = hooks.parse_number { column = "b", decimal_separator = "." }
    local result = pair { number, hooks.default { column = { "a", "b" }, value = 0 } }
    assert.same({ "a:text", "b:numeric" }, result.columns)
    assert.same({ { "1", "0" }, { "0", "2.5" } }, result.rows)
    assert.equal(
      'Error 400: SPEC: default.value: "none" is not a number such as 1500.25, which the column "b" needs',
      refusal(pair, { number, hooks.default { column = "b", value = "none" } })
    )
  end)

  it("coalesce takes the type that holds all its columns", function()
    local result = pair {
      hooks.parse_number { column = "a", whole = true },
      hooks.parse_number { column = "b", decimal_separator = "." },
      hooks.coalesce { column = { "a", "b" }, into = "c" },
    }
    assert.equal("c:numeric", result.columns[3])
    assert.same({ "1", "2.5" }, { result.rows[1][3], result.rows[2][3] })
  end)

  it("translate keeps, replaces or refuses what its table lacks", function()
    local function translated(options)
      options.column, options.map = "v", { UK = 44, [7] = 70, none = "" }
      local values, result = hooked(hooks.translate(options), { "UK", " uk", "7", "none", false }, "reject")
      return { result.columns[1], table.unpack(values) }
    end
    assert.same({ "v:text", "44", " uk", "70", false, false }, translated {})
    assert.same({ "v:text", "44", "44", "70", false, false }, translated { ignore_case = true })
    assert.same({ "v:bigint", "44", "0", "70", false, false }, translated { default = 0 })
    assert.same({ "v:bigint", "44", "70", false, false }, translated { strict = true })
    assert.equal(
      'Error 400: translate.map: gives "a" two meanings; keep one',
      refusal(hooks.translate, { column = "v", map = { a = 1, A = 2 }, ignore_case = true })
    )
  end)

  it("null_values keeps the column's type", function()
    local hook = hooks.null_values { column = "v", values = { "n/a", -1 }, ignore_case = true }
    assert.same({ false, "NA" }, (hooked(hook, { "N/A", "NA" })))
    local values, result = hooked({ hooks.parse_number { column = "v", whole = true }, hook }, { "-1", "5" })
    assert.same({ { false, "5" }, { "v:bigint" } }, { values, result.columns })
  end)

  it("parse_boolean knows the usual words, or the given ones", function()
    assert.same({ "true", "false", "true" }, (hooked(hooks.parse_boolean "v", { "YES", " 0", "t" })))
    local values, result = hooked(hooks.parse_boolean { column = "v", yes = "Sí", no = "no" }, { "SÍ", "y" }, "empty")
    assert.same({ "true", false }, values)
    assert.equal("is none of sí, no; list it in yes or no", result.rejects[1].reason)
  end)

  it("rename swaps names, and refuses one that is taken", function()
    assert.same({ "b:text", "a:text" }, pair({ hooks.rename { map = { A = "b", b = "a" } } }).columns)
    assert.equal(
      'Error 400: SPEC: rename: the result has "b" twice; name each column once, or merge the two with coalesce',
      refusal(pair, { hooks.rename { map = { a = "B" } } })
    )
  end)

  it("drop leaves at least one column", function()
    assert.same({ { false }, { "2.5" } }, pair({ hooks.drop "A" }).rows)
    assert.equal(
      "Error 400: SPEC: drop: no column would be left; keep at least one",
      refusal(pair, hooks.drop { column = { "a", "b" } })
    )
    assert.equal('Error 400: SPEC: drop: t.csv has no column "zzz"; use one of: a, b', refusal(pair, hooks.drop "zzz"))
  end)

  it("require rejects even where others empty", function()
    local result = pair(hooks.require "a", "empty")
    assert.same({ { "1", false } }, result.rows)
    assert.same({ "rejected", 1 }, { result.rejects[1].action, result.account.rejected })
    assert.equal("Error 400: t.csv:3: a is empty, but is required", refusal(pair, hooks.require "a"))
  end)

  it("filter takes a function, and counts its faults apart", function()
    local function is_even(row)
      return row.V % 2 == 0
    end
    local values, result = hooked(hooks.filter(is_even), { "1", "2", "x", "3" }, "empty")
    assert.same({ "2" }, values)
    assert.same({ 2, 1 }, { result.account.filtered, result.account.rejected })
  end)

  it("filter takes conditions", function()
    local list = { hooks.parse_number { column = "v", whole = true }, hooks.filter "v>=10" }
    local values, result = hooked(list, { "9", "10", "100" })
    assert.same({ { "10", "100" }, 1 }, { values, result.account.filtered })
    assert.same({ "b" }, (hooked(hooks.filter { where = { v = "b" } }, { "a", "b" })))
  end)
end)
