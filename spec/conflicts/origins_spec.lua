local scratch = require "spec.support.scratch"

local FILES = {
  ["a.csv"] = "id,amount,region\n1.5,10,N\n2,20,S\n3,5,Q\n",
  ["b.csv"] = "id,amount\n1.5,10\n1.5000,11\n",
  ["r.csv"] = "code,label\nN,North\nS,South\nS,Sud\nZ,Zed\n",
  ["t.csv"] = "low,high,rate\n0,9,1\n10,15,2\n16,99,3\n",
  ["m.lua"] = [[
    local lm = require "lm"
    local function file(name, ...)
      local hooks = {}
      for i, column in ipairs { ... } do hooks[i] = lm.hooks.parse_number(column) end
      return lm.connector { name = name, from = lm.csv(name .. ".csv"), hooks = hooks }
    end
    local function over(table, key)
      return lm.entity { name = "Over" .. table.name, match = key, sources = { table = table } }
    end
    local a, b, r = file("a", "id", "amount"), file("b", "amount"), file "r"
    local sources = { { table = a }, { table = b } }
    local e = lm.entity { name = "E", match = "id", fold = "exact", sources = sources, joins = {
      { table = r, from = "region", to = "code", map = { "label" } },
      { table = file("t", "low", "high"), range = { value = "amount", low = "low", high = "high" }, map = { "rate" } },
    } }
    local left, right = { table = e, key = "region", map = { "region", "rate" } }, { table = r, key = "code" }
    return {
      over(lm.join { name = "J", kind = "outer", left = left, right = right }, "region"),
      over(lm.join { name = "L", kind = "list", left = left, right = right }, "region"),
      over(lm.join { name = "I", left = { table = a, key = "region" }, right = right, columns = { "key" },
        into = function(key) return { key = key } end }, "key"),
      over(lm.derive { name = "D", from = { a, { table = b, map = { "amount" } } },
        map = { amount = "net", gross = "gross" },
        columns = { gross = function(row) return row.amount * 2 end } }, "net"),
      over(lm.derive { name = "G", from = a, by = "region", columns = { total = { sum = "amount" } } }, "region"),
    }
  ]],
}

describe("explain's origins", function()
  local dir
  setup(function()
    dir = scratch(FILES)
    dir:ok "lm build m.lua 2> notes"
  end)
  teardown(function()
    local _ <close> = dir
  end)

  local function origins(name, key, column)
    local found = {}
    local hub <close> = require("lm").open(dir:path "lm.db")
    for _, line in ipairs(hub:explain(name, key)) do
      found[#found + 1] = line.column == column and (line.origin or "none"):gsub("[^ ]*/", "") or nil
    end
    return table.concat(found, " ")
  end

  it("name each row that a lookup found, by key or by range", function()
    assert.equal("r.csv:2", origins("E", "1.5", "label"))
    assert.equal("r.csv:3 r.csv:4", origins("E", "2", "label"))
    assert.equal("none", origins("E", "3", "label"))
    assert.equal("t.csv:4", origins("E", "2", "rate"))
  end)

  it("go through a join to the side that gave the column", function()
    assert.equal("r.csv:3 r.csv:4", origins("OverJ", "S", "label"))
    assert.equal("t.csv:2", origins("OverJ", "Q", "rate"))
    assert.equal("r.csv:5", origins("OverJ", "Z", "region"))
    assert.equal("a.csv:2, r.csv:2", origins("OverI", "N", "key"))
  end)

  it("go through a derived table to the input that gave the row", function()
    assert.equal("a.csv:2 b.csv:2", origins("OverD", 10, "net"))
    assert.equal("b.csv:3", origins("OverD", 11, "gross"))
  end)

  it("name the table that made a value of several rows", function()
    assert.equal("v_l", origins("OverL", "S", "label"))
    assert.equal("v_g", origins("OverG", "N", "total"))
  end)

  it("take an exact key as it lists, where a number meets text", function()
    assert.equal("id\n1.5\n1.5000\n2\n3\n", dir:ok "lm get E --columns id -o csv")
    assert.equal("a.csv:2 b.csv:2", origins("E", "1.5", "id"))
    assert.equal("b.csv:3", origins("E", "1.5000", "id"))
  end)
end)
