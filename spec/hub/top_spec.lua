local hubs = require "spec.support.hubs"
local lm = require "lm"

describe("a sorted read with a limit", function()
  it("gives a stretch of the whole order, ties as they were", function()
    math.randomseed(3)
    local _ <close> = hubs.tuned { chunk_rows = 4, threads = 3 }
    local hub <close>, rows = hubs.open(), {}
    for k = 1, 900 do
      rows[k] = { k = k, few = ({ "a", "b" })[math.random(3)], x = "x", y = k % 7, z = k % 128 < 5 }
      rows[k].amount = math.random(9) > 1 and lm.decimal(math.random(-200, 200)) / 8 or nil
    end
    hub:build(hubs.feed("t", { "k", "few", "amount", "x", "y", "z" }, rows))
    for _, sort in ipairs {
      { "k" },
      { "-k" },
      { "few" },
      { "-few", "amount" },
      { "-amount" },
      { "x" },
      { "z" },
      { "-z" },
    } do
      for _, filter in ipairs { {}, { "y>2" }, { "y>9" } } do
        local all = hub:get("t", { sort = sort, filter = filter })
        for _, limit in ipairs { 0, 1, 3, 9, 40, 880, math.maxinteger } do
          local offset = math.random(0, ({ 16, 950 })[math.random(2)])
          local found = hub:get("t", { sort = sort, filter = filter, limit = limit, offset = offset })
          local expected = { table.unpack(all, offset + 1, math.min(#all, offset + math.min(limit, #all))) }
          assert.equal(#expected, #found)
          for i, row in ipairs(expected) do
            assert.equal(row.k, found[i].k)
          end
        end
      end
    end
  end)

  it("starts at any offset among many batches, in SQL too", function()
    local _ <close> = hubs.tuned { chunk_rows = 4 }
    local hub <close>, rows = hubs.open(), {}
    for k = 1, 150 do
      rows[k] = { k = k, place = 149 - k * 37 % 150 }
    end
    hub:build(hubs.feed("t", { "k", "place" }, rows))
    for offset = 0, 151 do
      local rest = hub:get("t", { sort = { "place" }, offset = offset })
      local page = hub:sql(("select place from t order by place desc limit 9 offset %d"):format(offset))
      local left = math.max(0, 150 - offset)
      assert.same({ left, math.min(9, left) }, { #rest, #page })
      for i, row in ipairs(page) do
        assert.same({ offset + i - 1, left - i }, { rest[i].place, row.place })
      end
    end
  end)
end)
