local hooked = require "spec.support.hooked"
local landed = require "spec.support.landed"
local lines = require "spec.support.lines"
local lm = require "lm"
local scratch = require "spec.support.scratch"
local settings = require "lm.settings"
local steps = require "lm.core.step"
local hooks = lm.hooks

local BOOLEAN = "is none of y, n; list it in yes or no"

local function boolean(column, on_error)
  return hooks.parse_boolean { column = column, yes = "y", no = "n", on_error = on_error }
end

local function same(value)
  return value
end

describe("on_error", function()
  local chunk_rows = settings.chunk_rows
  after_each(function()
    settings.chunk_rows = chunk_rows
    steps.threads(0)
  end)

  it("stops at the first bad cells in line order, whichever hook finds them first", function()
    local rows, wanted = {}, {}
    for i = 1, 60 do
      rows[i] = { i > 30 and "late" or "y", i % 10 == 0 and "early" or "n" }
    end
    for i, line in ipairs { 11, 21, 31, 32, 33 } do
      wanted[i] = ("t.csv:%d: %s %s"):format(line, line < 32 and 'b: "early"' or 'a: "late"', BOOLEAN)
    end
    wanted[6] = "and more"
    wanted[7] = 'To carry on, set on_error = "reject" (sets such rows aside) or "empty" (empties such cells).'
    for _, size in ipairs { 1, 7, 1024 } do
      settings.chunk_rows = size
      local list = { boolean "a", hooks.cell { column = "a", fn = same }, boolean "b" }
      local _, err = pcall(landed, { hooks = list }, lines({ "a", "b" }, rows))
      assert.equal(table.concat(wanted, "\n  "), err.message)
    end
  end)

  it("of a hook overrides the connector's", function()
    local list = { boolean("a", "empty"), boolean "b" }
    local result = landed({ hooks = list, on_error = "reject" }, lines({ "a", "b" }, { { "?", "y" }, { "y", "!" } }))
    assert.same({ { false, "true" } }, result.rows)
    assert.same({
      { file = "t.csv", line = 2, action = "emptied", column = "a", value = "?", reason = BOOLEAN, raw = "?,y" },
      { file = "t.csv", line = 3, action = "rejected", column = "b", value = "!", reason = BOOLEAN, raw = "y,!" },
    }, result.rejects)
  end)

  it("keeps the original cells as JSON where the source has no raw line", function()
    local list = { hooks.upper "a", hooks.drop "c", boolean "a" }
    local source = lines({ "a", "b", "c" }, { { 'x"\n', false, "é" } }, true)
    local result = landed({ hooks = list, on_error = "reject" }, source)
    assert.equal([[{"a": "x\"\n", "b": null, "c": "é"}]], result.rejects[1].raw)
  end)

  it("rejects a malformed row, which has no cell to empty", function()
    local dir <close> = scratch { ["t.csv"] = "a,b\n1,2\n3,4,5\n" }
    local result = landed { from = lm.csv(dir:path "t.csv"), on_error = "empty" }
    assert.same({ { "1", "2" } }, result.rows)
    assert.same(
      { "rejected", "3,4,5", 1 },
      { result.rejects[1].action, result.rejects[1].raw, result.account.rejected }
    )
  end)

  it("balances the account of any chain, at any chunk size and thread count", function()
    local function multiply(row)
      assert(row.v ~= "c")
      return row.v ~= "d" and { row, row } or nil
    end
    local function is_kept(row)
      return row.v ~= "a"
    end
    local choices = {
      hooks.split_rows { column = "v", separator = " " },
      hooks.row { fn = multiply },
      hooks.filter(is_kept),
      hooks.require "v",
      hooks.regex_extract { column = "v", pattern = "[a-d].*", on_error = "empty" },
      hooks.translate { column = "v", map = { a = "b", b = "", c = "c d" }, strict = true },
    }
    math.randomseed(11)
    for _ = 1, 40 do
      local cells, list = {}, {}
      for i = 1, 40 do
        cells[i] = ({ "a", "b", "c", "d", "e", "a b e", false })[math.random(7)]
      end
      for i = 1, 4 do
        list[i] = choices[math.random(#choices)]
      end
      settings.chunk_rows = chunk_rows
      local wanted, whole = hooked(list, cells, "reject")
      local account = whole.account
      assert.equal(#cells + account.added, #wanted + account.filtered + account.rejected)
      assert.equal(account.rejected + account.emptied, #whole.rejects)
      settings.chunk_rows = math.random(5)
      steps.threads(math.random(4))
      local values, pieces = hooked(list, cells, "reject")
      assert.same({ wanted, account }, { values, pieces.account })
    end
  end)
end)
