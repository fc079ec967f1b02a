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
end)
