local hubs = require "spec.support.hubs"
local lm = require "lm"
local new_random = require "spec.support.random"
local probe = require "lm.probe"

describe("a probe", function()
  local hub, tuned
  lazy_setup(function()
    tuned = hubs.tuned { chunk_rows = 4, threads = 3 }
    local random, rows = new_random(1), {}
    for k = 1, 600 do
      local amount = lm.decimal(random:integer(-500, 500)) / 4
      rows[k] = { k = k, few = random:maybe { "a", "b" }, amount = random:maybe({ amount }, 2), note = "n" .. k % 97 }
    end
    hub = hubs.open()
    hub:build { hubs.feed("t", { "k", "few", "amount", "note" }, rows, { mode = "upsert", key = "k" }) }
    hub:upsert("t", { { k = 300, few = "a", amount = lm.decimal "9000", note = "" } })
    hub:remove("t", { { k = 599 }, { k = 1 } })
  end)
  lazy_teardown(function()
    hub:close()
    getmetatable(tuned).__close()
  end)

  it("finds the same first rows as a whole sort, and counts all that meet the filter", function()
    local leading = spy.on(probe, "leading")
    finally(function()
      leading:revert()
    end)
    for _, sort in ipairs { { "amount" }, { "-amount", "note" }, { "-k" }, { "k" }, { "few", "-k" }, { "-note" } } do
      for _, filter in ipairs { {}, { "few=b" }, { "amount>124" }, { "note=none" } } do
        local all = hub:get("t", { sort = sort, filter = filter })
        for _, page in ipairs { { 0, 1 }, { 0, 7 }, { 5, 9 } } do
          local query = { sort = sort, filter = filter, offset = page[1], limit = page[2] }
          local expected = { table.unpack(all, page[1] + 1, math.min(#all, page[1] + page[2])) }
          assert.same(expected, { table.unpack(hub:get("t", query)) })
          query.counted = true
          local flow <close> = hub:reading(function(session, catalog)
            return require("lm.query").ids(session, catalog:table "t", query)
          end)
          assert.equal(#all, flow.total)
        end
      end
    end
    assert.is_true(#leading.calls > 100)
  end)

  it("finds the same rows as a filter on few columns does", function()
    for _, filter in ipairs { "amount>120", "amount=9000", "k>590", "k<3", "few=b", "few=c" } do
      local keys = {}
      for i, row in ipairs(hub:get("t", { filter = filter })) do
        keys[i] = { k = row.k }
      end
      assert.same({ table.unpack(hub:get("t", { filter = filter, columns = { "k" } })) }, keys)
      for _, offset in ipairs { 1, 3, 4, 150, #keys - 1, #keys, #keys + 5 } do
        local page = hub:get("t", { filter = filter, offset = math.max(offset, 0), limit = 6 })
        for i = 1, 6 do
          assert.equal((keys[math.max(offset, 0) + i] or {}).k, (page[i] or {}).k)
        end
      end
    end
  end)
end)
