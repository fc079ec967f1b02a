local Trial = require "spec.support.trial"
local random = require "spec.support.random"

-- The sanitizers replace the same functions as the shim does.
if (os.getenv "LM_BUILD" or ""):find "/address$" or (os.getenv "LM_BUILD" or ""):find "/thread$" then
  return
end

local JOB = [[
local lm = require "lm"
local hooks = lm.hooks
local erp = lm.connector { name = "erp", from = lm.csv "erp.csv", key = "id", on_error = "reject", hooks = {
  hooks.parse_date { column = "due", formats = { "yyyy-MM-dd HH:mm" }, zone = "Europe/Paris" },
  hooks.parse_number { column = "amount", decimal_separator = "." },
  hooks.regex_replace { column = "item", pattern = "^x", with = "" },
  hooks.cell { column = "amount", fn = function(amount) return amount * lm.decimal(("7"):rep(600)) / 3 end },
} }
local crm = lm.connector { name = "crm", from = lm.csv "crm.csv" }
local items = lm.connector { name = "items", from = lm.csv "items.csv" }
local spare = lm.connector { name = "spare", from = lm.csv "crm.csv" }
return { spare, lm.export { to = "out.csv", table = lm.entity {
  name = "Order", match = { "id" }, sources = { { table = erp }, { table = crm } },
  joins = { { table = items, from = "item", to = "code", map = { "name" } } },
} } }
]]

local SMALL = {
  ["job.lua"] = JOB,
  ["erp.csv"] = "id,due,amount,item\n1,2026-07-01 10:00,1.5,xa\n2,never,2,b\n3,2026-07-03 10:00,3,b\n",
  ["crm.csv"] = "id,item\n1,b\n4,a\n",
  ["items.csv"] = "code,name\na,Anvil\nb,Bolt\n",
  ["upsert.lua"] = 'hub:upsert("erp", { { id = "3", due = "2026-07-04 10:00", amount = "4", item = "a" } })',
}
local BUILD = "lm build job.lua"

local COMMANDS = {
  { "a first build", "true", "build job.lua" },
  { "a later build", BUILD .. " && echo 5,2026-07-05 10:00,5,a >> erp.csv", "build job.lua" },
  { "an upsert", BUILD, "repl upsert.lua" },
  { "a delete", BUILD, "delete spare --force" },
  { "a backup", BUILD, "backup copy.db", "copy.db" },
}

--- The numbers of the calls to fail: each, or if they are more than `most` the first and one from each
--- later stretch. With LM_FAULTS=all, none is left out.
local function numbers(count, most)
  local draw, list = random(count), {}
  local stretch = os.getenv "LM_FAULTS" == "all" and 1 or math.ceil(count / most)
  for first = 1, count, stretch do
    list[#list + 1] = first == 1 and 1 or draw:integer(first, math.min(count, first + stretch - 1))
  end
  return list
end

local function suffer_each(trial, calls, effect, most)
  local outcomes = {}
  for _, number in ipairs(numbers(trial:count(calls), most)) do
    outcomes[trial:suffer(calls, number, effect)] = true
  end
  return outcomes
end

for position, command in ipairs(COMMANDS) do
  describe(command[1] .. " leaves the old state or the new", function()
    local trial
    lazy_setup(function()
      trial = Trial.new(SMALL, table.unpack(command, 2))
    end)
    lazy_teardown(function()
      local _trial <close> = trial
    end)

    it("when a write or a read fails #disk", function()
      assert.is_true(suffer_each(trial, "write", "once", position <= 2 and math.maxinteger or 15).old)
      assert.is_true(suffer_each(trial, "write", "always", 10).old)
      suffer_each(trial, "read", "once", 6)
    end)

    it("on Ctrl-C or kill -9 #signal", function()
      assert.is_true(suffer_each(trial, "write", "interrupt", 6).old)
      assert.is_true(suffer_each(trial, "lua", "interrupt", 6).old)
      assert.is_true(suffer_each(trial, "write", "kill", 8).old)
    end)

    it("when an allocation fails #memory", function()
      assert.is_true(suffer_each(trial, "core", "once", position == 1 and math.maxinteger or 10).old)
      assert.is_true(suffer_each(trial, "sqlite", "once", 10).old)
      assert.is_true(suffer_each(trial, "libc", "once", 6).old)
      -- Lua collects its garbage and tries again, so only a lasting failure reaches lm.
      assert.is_true(suffer_each(trial, "lua", "always", 10).old)
    end)
  end)
end

describe("a larger build #larger", function()
  local function orders(rows, seed)
    local draw, lines = random(seed), { "id,note\n" }
    for id = 1, rows do
      lines[id + 1] = ("%d,%s\n"):format(id, tostring(draw:integer(1000000, 9999999)):rep(30))
    end
    return table.concat(lines)
  end
  local files = {
    ["job.lua"] = [[
      local lm = require "lm"
      local erp = lm.connector { name = "erp", from = lm.csv "erp.csv" }
      local order = lm.entity { name = "Order", match = "id", sources = { { table = erp } } }
      return lm.export { to = "out.csv", table = order }
    ]],
    ["erp.csv"] = orders(6000, 1),
    ["next.csv"] = orders(6100, 2),
  }

  it("survives kill -9 at 200 moments", function()
    local draw, outcomes = random(9), {}
    for setup, moments in pairs { ["true"] = 70, [BUILD .. " && mv next.csv erp.csv"] = 130 } do
      local trial <close> = Trial.new(files, setup, "build job.lua")
      local writes = trial:count "write"
      for _ = 1, moments do
        outcomes[trial:suffer("write", draw:integer(1, writes), "kill")] = true
      end
    end
    assert.same({ old = true, new = true }, outcomes)
  end)

  it("fails when a flush on the way does, of the store or of the export", function()
    local large = {
      ["job.lua"] = [[
        local lm = require "lm"
        return lm.export { to = "out.csv", table = lm.connector { name = "erp", from = lm.csv "erp.csv" } }
      ]],
      ["erp.csv"] = orders(110000, 3),
    }
    local trial <close> = Trial.new(large, "true", "build job.lua")
    assert.equal(2, trial:count "flush")
    assert.same({ old = true }, suffer_each(trial, "flush", "once", 2))
  end)
end)
