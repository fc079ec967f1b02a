local Flow = require "lm.flow"
local call = require "lm.call"
local hooked = require "spec.support.hooked"
local landed = require "spec.support.landed"
local lines = require "spec.support.lines"
local lm = require "lm"
local recipe = require "lm.call.recipe"
local settings = require "lm.settings"
local steps = require "lm.core.step"
local hooks = lm.hooks

local chunk_rows = settings.chunk_rows
local function restore()
  settings.chunk_rows = chunk_rows
  steps.threads(0)
end

local function numbers(count)
  local cells = {}
  for i = 1, count do
    cells[i] = tostring(i)
  end
  return cells
end

--- Declares a hook as line 2 of a manifest would.
local function declared(source)
  return load("local hooks = ...\nreturn (" .. source .. ")", "@m.lua")(hooks)
end

local function reason(source, cell)
  return select(2, hooked(declared(source), { cell or "a" }, "reject")).rejects[1].reason
end

describe("a cell hook", function()
  after_each(restore)

  it("sees the cells that are not null, in order and in one state", function()
    settings.chunk_rows = 2
    local seen = ""
    local function join(value)
      seen = seen .. value
      return seen
    end
    assert.same({ "a", false, "ab", "abc" }, (hooked(hooks.cell { column = "v", fn = join }, { "a", false, "b", "c" })))
  end)

  it("gets the row, in any letter case", function()
    local function fn(value, row)
      return value .. row.b .. tostring(row.C)
    end
    local hook = hooks.cell { column = "a", into = "d", fn = fn }
    assert.same(
      { { "1", "2", false, "12nil" } },
      landed({ hooks = hook }, lines({ "a", "B", "c" }, { { "1", "2" } })).rows
    )
  end)

  it("gives the narrowest type that holds all results, whatever the size of a chunk", function()
    local day, time = lm.date "2026-07-04", lm.time "2026-07-01T14:30:00Z"
    for _, case in ipairs {
      { "v:bigint", { 1, nil, 3 }, { "1", false, "3" } },
      { "v:numeric", { 1, 2, lm.decimal "0.5" }, { "1", "2", "0.5" } },
      { "v:timestamp", { day, nil, time }, { "2026-07-04T00:00:00Z", false, "2026-07-01T14:30:00Z" } },
      { "v:text", { day, time, true }, { "2026-07-04", "2026-07-01T14:30:00Z", "true" } },
      { "v:text", {}, { false, false, false } },
    } do
      for rows = 1, 3 do
        settings.chunk_rows = rows
        local function fn(value)
          return case[2][tonumber(value)]
        end
        local values, result = hooked(hooks.cell { column = "v", fn = fn }, numbers(3))
        assert.same({ case[1], case[3] }, { result.columns[1], values })
      end
    end
  end)

  it("converts to the type it is given", function()
    local values, result = hooked(hooks.cell { column = "v", type = "numeric", fn = string.reverse }, { "05.1" })
    assert.same({ { "1.5" }, { "v:numeric" } }, { values, result.columns })
  end)

  it("stops at an error, with the data's line and the manifest's", function()
    local _, err =
      pcall(hooked, declared 'hooks.cell { column = "v", fn = function(v)\nreturn v + 1 end }', { "1", "x" })
    assert.equal(
      "t.csv:3: v: \"x\" makes the hook at m.lua:2 fail: m.lua:3: attempt to add a 'string' with a 'number'\n"
        .. '  To carry on, set on_error = "reject" (sets such rows aside) or "empty" (empties such cells).',
      err.message
    )
  end)

  it("says why a cell is bad", function()
    local function of(body)
      return reason(('hooks.cell { column = "v", type = "bigint", fn = function() %s end }'):format(body))
    end
    assert.equal("is refused by the hook at m.lua:2: no prefix", of 'return nil, "no prefix"')
    assert.equal("makes the hook at m.lua:2 fail: nil", of "error()")
    assert.matches(
      '^makes the hook at m.lua:2 fail: m.lua:%d: "soon" is not a date',
      of 'return (require("lm").date "soon")'
    )
    assert.equal("makes the hook at m.lua:2 return text, which is not UTF-8", of 'return "\\xFF"')
    assert.equal(
      'makes the hook at m.lua:2 return 0.5, which is a float, which is not exact; use lm.decimal "1.5"',
      of "return 0.5"
    )
    assert.equal(
      'makes the hook at m.lua:2 return "x", which is not a whole number of at most 18 digits, such as 10',
      of 'return "x"'
    )
  end)

  it("does not take Ctrl-C for a bad cell", function()
    local hook = declared 'hooks.cell { column = "v", fn = function() error("interrupted!", 0) end }'
    assert.same({ false, "interrupted!" }, { pcall(hooked, hook, { "a" }, "reject") })
  end)
end)

describe("a pure hook", function()
  after_each(restore)

  it("gives what a plain one gives, on any number of threads", function()
    settings.chunk_rows = 7
    local rates, unit = { lm.decimal "0.5", 2 }, "x"
    local function rate(n)
      return n > 2 and rate(n - 2) or rates[n]
    end
    local function fn(value, row)
      local n = math.tointeger(value)
      if n % 50 == 0 then
        error(unit)
      end
      return lm.decimal(row.V) * rate(n)
    end
    assert.is_string(recipe(fn))
    local function run(pure)
      return select(2, hooked(hooks.cell { column = "v", fn = fn, pure = pure }, numbers(300), "reject"))
    end
    local plain = run(false)
    assert.same({ 294, "0.5", "4" }, { #plain.rows, plain.rows[1][1], plain.rows[2][1] })
    for _, threads in ipairs { 1, 2, 5 } do
      steps.threads(threads)
      assert.same(plain, run(true))
    end
  end)

  it("is called once for a value that comes again", function()
    steps.threads(1)
    local calls = 0
    local function fn(value)
      calls = calls + 1
      return value:upper()
    end
    assert.same(
      { "A", "B", "A", "A" },
      (hooked(hooks.cell { column = "v", fn = fn, pure = true }, { "a", "b", "a", "a" }))
    )
    assert.equal(2, calls)
  end)

  it("is any that reaches only its arguments, unless strings have been given a memory", function()
    local calls, count = require "lm.core.call", 0
    local run = calls.run
    finally(function()
      calls.run = run
      rawset(string, "tally", nil)
    end)
    function calls.run(...)
      count = count + 1
      return run(...)
    end
    steps.threads(2)
    local function result(body, pure)
      count = 0
      local fn = load("local n = 0 return function(value) " .. body .. " end")()
      local rows = hooked(hooks.cell { column = "v", fn = fn, pure = pure }, { "a", "a" })
      return table.concat(rows, " "), count > 0 and "main state" or "threads"
    end
    assert.same({ "A A", "threads" }, { result "return value:upper()" })
    assert.same({ "A A", "main state" }, { result("return value:upper()", false) })
    assert.same({ "A A", "main state" }, { result "return string.upper(value)" })
    assert.same({ "a1 a2", "main state" }, { result "n = n + 1 return value .. n" })
    for name, value in pairs { at_prompt = true, memory = 64 << 20 } do
      local usual = settings[name]
      settings[name] = value
      local _, where = result "return value:upper()"
      settings[name] = usual
      assert.equal("main state", where, name)
    end
    rawset(string, "tally", load "local n = 0 return function(value) n = n + 1 return value .. n end"())
    assert.same({ "a1 a2", "main state" }, { result "return value:tally()" })
    assert.equal("lm.decimal", getmetatable(lm.decimal "1"))
  end)

  it("stops reusing results when values seldom come again", function()
    steps.threads(1)
    local cells, calls = numbers(33000), 0
    cells[#cells + 1] = "1"
    local function fn(value)
      calls = calls + 1
      return value
    end
    hooked(hooks.cell { column = "v", fn = fn, pure = true }, cells)
    assert.equal(#cells, calls)
  end)

  it("stays in the main state when it cannot be copied", function()
    steps.threads(2)
    local lookup = setmetatable({}, { __index = { a = "found" } })
    local function fn(value)
      return lookup[value]
    end
    assert.is_nil(recipe(fn))
    assert.is_nil(recipe(load "return io.read()"))
    assert.same({ "found" }, (hooked(hooks.cell { column = "v", fn = fn, pure = true }, { "a" })))
  end)

  it("sees what a user has made of strings", function()
    steps.threads(2)
    local strings, reverse = getmetatable "", string.reverse
    local remainder = strings.__mod
    local function restore_strings()
      strings.__mod = remainder
      rawset(string, "reverse", reverse)
    end
    local function result(code)
      local rows = hooked(hooks.cell { column = "v", fn = load(code)(), pure = true }, { "ab" })
      restore_strings()
      return rows[1]
    end
    finally(restore_strings)
    strings.__mod = string.rep
    assert.equal("abab", result "return function(value) return value % 2 end")
    rawset(string, "reverse", string.upper)
    assert.equal("AB", result "return function(value) return value:reverse() end")
  end)

  it("is not copied once a number or a closure of a library is replaced", function()
    local function random()
      return recipe
    end
    for name, other in pairs { pi = 3, random = random } do
      local usual = math[name]
      rawset(math, name, other)
      local copy = recipe(load "return 1")
      rawset(math, name, usual)
      assert.is_nil(copy, name)
    end
    assert.is_string(recipe(load "return 1"))
  end)

  it("takes along the globals that it uses", function()
    local fn = load("return PREFIX .. tostring(...)", "=f", "t", setmetatable({ PREFIX = "n" }, { __index = _G }))
    assert.equal("n1", load(recipe(fn))()(1))
  end)
end)

describe("a row hook", function()
  after_each(restore)

  local function run(fields, on_error)
    local rows = { { "1", "a", false }, { "2", "b", false }, { "3", "c", false } }
    return landed({ hooks = hooks.row(fields), on_error = on_error }, lines({ "Id", "name", "note" }, rows))
  end

  it("adds, drops and retypes columns, whatever the size of a chunk", function()
    local function fn(row)
      row.id, row.name, row.z = tonumber(row.ID), nil, true
      row.late = row.id == 3 and "yes" or nil
      return row
    end
    for rows = 1, 3 do
      settings.chunk_rows = rows
      local result = run { fn = fn }
      assert.same({ "Id:bigint", "note:text", "late:text", "z:boolean" }, result.columns)
      assert.same(
        { { "1", false, false, "true" }, { "2", false, false, "true" }, { "3", false, "yes", "true" } },
        result.rows
      )
    end
  end)

  it("leaves rows out and adds others, and the account balances", function()
    local function fn(row)
      return ({ nil, { row, row, { name = "new" } }, {} })[tonumber(row.id)]
    end
    local result = run { fn = fn }
    assert.same({ { "2", "b", false }, { "2", "b", false }, { false, "new", false } }, result.rows)
    assert.same({ read = 3, added = 2, filtered = 2, rejected = 0, emptied = 0, skipped = 0 }, result.account)
  end)

  it("keeps a row that is all nulls", function()
    assert.same({ false }, (hooked(declared "hooks.row { fn = function(row) return row end }", { false })))
  end)

  it("rejects the whole of a row that gives one bad row", function()
    local function fn(row)
      return { row, { name = row.id == "2" and 0.5 or "ok" } }
    end
    local result = run({ fn = fn, columns = "name" }, "empty")
    assert.same({ { "a" }, { "ok" }, { "c" }, { "ok" } }, result.rows)
    assert.same({ 3, "rejected", "2,b," }, { result.rejects[1].line, result.rejects[1].action, result.rejects[1].raw })
    assert.same({ 2, 1 }, { result.account.added, result.account.rejected })
  end)

  it("gives the columns that it lists", function()
    local function fn(row)
      row.total = row.id .. ".50"
      return row
    end
    local result = run { fn = fn, columns = { { total = "numeric" }, "id", "spare" } }
    assert.same({ "total:numeric", "id:text", "spare:text" }, result.columns)
    assert.same({ "1.5", "1", false }, result.rows[1])
  end)

  it("refuses to add a column for every row", function()
    local hook = declared 'hooks.row { fn = function(row) return { ["c" .. row.v] = 1 } end }'
    local _, err = pcall(hooked, hook, numbers(2001), "reject")
    assert.equal("a function adds more than 2000 columns; return more rows instead", err.message)
  end)

  it("says what is wrong with what it returned", function()
    local function of(result)
      return reason(('hooks.row { columns = "v", fn = function() return %s end }'):format(result))
    end
    assert.equal("makes the hook at m.lua:2 return true, which is not a row", of "true")
    assert.equal('makes the hook at m.lua:2 return the column "w", which `columns` does not list', of "{ w = 1 }")
    assert.equal("makes the hook at m.lua:2 return a column in two letter cases; keep one", of "{ v = 1, V = 2 }")
    assert.equal("makes the hook at m.lua:2 return a row with the key 2, which is not a column name", of "{ [2] = 1 }")
  end)
end)

describe("a call on any flow", function()
  it("passes lists, and nil for a row that is absent", function()
    local columns = { { name = "k", type = "bigint" }, { name = "r", type = "text" } }
    local flow = Flow.of_rows("pairs", columns, { { k = 1, r = "x" }, { k = 2 } })
    local function fn(key, right)
      return { out = key[1] .. (right and right.r or "-") }
    end
    local arguments = { { list = { 1 } }, { row = { flow.columns[2] }, present = 2 } }
    call.rows(flow, { fn = fn, arguments = arguments }, { { name = "out" } })
    assert.same({ { out = "1x" }, { out = "2-" } }, flow:list())
  end)
end)
