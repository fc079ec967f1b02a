local hubs = require "spec.support.hubs"
local lm = require "lm"

describe("a small change", function()
  it("recomputes only the keys that it touches, and passes on only the rows that differ", function()
    local lines, accounts, met = {}, {}, {}
    for i = 1, 3000 do
      lines[i], accounts[i] = { tostring(i), tostring(i % 1000), "x" }, { tostring(i), "name" }
    end
    local function noting(name, left, right)
      return lm.join {
        name = name,
        left = left,
        right = right,
        columns = { "id", "account" },
        into = function(_, line)
          met[#met + 1] = name .. " " .. line.id
          return { id = line.id, account = line.account }
        end,
      }
    end
    local right = { table = hubs.feed("accounts", { "code", "name" }, accounts, { key = "code" }), key = "code" }
    local fused = lm.entity {
      name = "Line",
      match = "id",
      sources = { table = hubs.feed("lines", { "id", "account", "note" }, lines, { key = "id" }) },
    }
    local first = noting("first", { table = fused, key = "account" }, right)
    local hub <close> = hubs.open()
    hub:build(noting("second", { table = first, key = "id" }, { table = hubs.feed("none", { "id" }, {}), key = "id" }))

    local function met_by(name, row)
      met = {}
      hub:upsert(name, { row })
      return met
    end
    assert.same({ "first 7", "second 7" }, met_by("lines", { id = "7", account = "8" }))
    assert.same({ "first 9" }, met_by("lines", { id = "9", account = "9", note = "y" }))
    assert.same({ "first 5", "first 1005", "first 2005" }, met_by("accounts", { code = "5", name = "other" }))
  end)

  it("goes on as a small change after a join that is computed whole", function()
    local rows, met = {}, {}
    for i = 1, 600 do
      rows[i] = { tostring(i), "x" }
    end
    local function id_of(row)
      return row.id
    end
    local function noted(row)
      met[#met + 1] = row.id
      return row.word
    end
    local join = lm.join {
      name = "Whole",
      kind = "inner",
      left = { table = hubs.feed("lines", { "id", "note" }, rows, { key = "id" }), key = id_of, map = { "id" } },
      right = { table = hubs.feed("words", { "id", "word" }, rows, { key = "id" }), key = "id" },
    }
    local hub <close> = hubs.open()
    hub:build(lm.derive { name = "After", from = join, columns = { again = { fn = noted, type = "text" } } })
    met = {}
    hub:transaction(function()
      hub:upsert("lines", { { id = "1", note = "unused" } })
      hub:upsert("words", { { id = "2", word = "y" } })
      hub:remove("words", { { id = "3" } })
    end)
    assert.same({ "2" }, met)
    assert.equal("id,word,again\n1,x,x\n2,y,y\n4,x,x\n", hubs.csv(hub, "After", { limit = 3 }))
    hub:check()
  end)

  it("of a table that a function looks up reaches every row", function()
    local lands = hubs.feed("lands", { "iso", "name" }, { { "DE", "Germany" } }, { key = "iso" })
    local index = lm.index { table = lands, key = "iso" }
    local function name_of(row)
      return index:get(row.code)[1].name
    end
    local sales = hubs.feed("sales", { "code" }, { { "DE" } })
    local hub <close> = hubs.open()
    hub:build(lm.derive { name = "Named", from = sales, columns = { name = { fn = name_of, type = "text" } } })
    hub:upsert("lands", { { iso = "DE", name = "Deutschland" } })
    assert.equal("code,name\nDE,Deutschland\n", hubs.csv(hub, "Named"))
  end)
end)
