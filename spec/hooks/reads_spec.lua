local reads = require "lm.call.reads"

describe("the columns that a function reads", function()
  local COLUMNS = { { name = "a" }, { name = "B" }, { name = "b" }, { name = "É é" } }

  local function found(source, place)
    local names = {}
    for i, column in ipairs(reads(assert(load("local up; return function" .. source .. " end"))(), place, COLUMNS)) do
      names[i] = column.name
    end
    return table.concat(names, ",")
  end

  it("are those that it names, in any letter case", function()
    for body, expected in pairs {
      ["return 1"] = "",
      ["return r.a * 2.5 + 123456789012 .. 'x'"] = "a",
      ["return r.b == true, r.none"] = "B,b",
      ["return r['é É']:upper()"] = "É é",
      ["local x = r and r.a; return not r or x"] = "a",
      ["if r == nil then return end; up, G = { r.a, k = 1 }, 0"] = "a",
      ["for i = 1, r.a do up[i] = ('" .. ("long "):rep(50) .. "'):rep(r.B) end"] = "a,B,b",
    } do
      assert.equal(expected, found("(r) " .. body, 1), body)
      assert.equal(expected, found("(x, y, r) " .. body, 3), body)
    end
    assert.equal("", found("(x) local r = { a = x }; return r.a", 2))
  end)

  it("are all of them if it does anything else with the row", function()
    for body in
      ([[return r; return 1, r; return up(r); return { r }; return { k = r }; up = r; G = r; up[1] = r; up.k = r;
      up[up] = r; up[r] = 1; return up[r]; return r[up]; return r[1]; r.a = 1; r[up] = 1; r = up; return r:a();
      local s = r return s.a; return r or up; return up and r; return #r; return r + 1; return 1 - r; return up * r;
      return r .. 'x'; return r == up; return up < r; return -r; for _ in r do end; for _ in next, r do end;
      return function() return r.a end; local s <close> = r]]):gmatch "[^;]+"
    do
      assert.equal("a,B,b,É é", found("(r) " .. body, 1), body)
      assert.equal("a,B,b,É é", found("(x, y, r) " .. body, 3), body)
    end
    assert.equal("a,B,b,É é", found("(...) return 1", 1))
    assert.equal(#COLUMNS, #reads(next, 1, COLUMNS))
  end)

  it("are all of them if it has too many constants to name a field by one", function()
    local constants = {}
    for i = 1, 300 do
      constants[i] = ("'c%d'"):format(i)
    end
    assert.equal("a,B,b,É é", found(("(r) up = { %s }; return r.a"):format(table.concat(constants, ",")), 1))
  end)
end)
