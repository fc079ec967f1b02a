local hubs = require "spec.support.hubs"
local lfs = require "lfs"
local lm = require "lm"
local new_random = require "spec.support.random"
local refusal = require "spec.support.refusal"
local scratch = require "spec.support.scratch"

local function orders(rows, hooks)
  return hubs.feed("t", { { id = "text" }, { amount = "text" } }, rows, { mode = "upsert", key = "id", hooks = hooks })
end

local function opened(hooks, path)
  local hub = hubs.open(path)
  hub:build(orders({ { "a", "1,5" }, { "b", "2" } }, hooks))
  return hub
end

describe("hub:upsert and hub:remove", function()
  local hooks = {
    lm.hooks.upper { column = "id" },
    lm.hooks.require { column = "amount" },
    lm.hooks.parse_number { column = "amount", decimal_separator = "," },
  }

  it("send rows through the hooks, and take typed values as they are", function()
    local hub <close> = opened(hooks)
    hub:upsert("t", { { id = "a", amount = "7,25" } })
    hub:upsert("t", { { id = "c", amount = lm.decimal "1.234" } })
    assert.equal("id,amount\nA,7.25\nB,2\nC,1.234\n", hubs.csv(hub, "t"))
  end)

  it("remove by the key as the hooks shape it, whatever they ask of other columns", function()
    local drop_empty = lm.hooks.row {
      fn = function(row)
        return row.amount and row
      end,
    }
    local hub <close> = opened { hooks[1], hooks[2], drop_empty }
    assert.same({ "1 row removed" }, hub:remove("t", { { id = "a" }, { id = "nobody" } }).nodes[1].facts)
    assert.equal("id,amount\nB,2\n", hubs.csv(hub, "t"))
  end)

  it("remove by a key that a hook makes, given as the source has it or as the table does", function()
    local hub <close> = hubs.open()
    local made = { lm.hooks.upper { column = "code", into = "id" } }
    hub:build(hubs.feed("t", { "code" }, { { "a" }, { "b" }, { "c" }, { "d" } }, { key = "id", hooks = made }))
    hub:remove("t", { { code = "a" } })
    hub:remove("t", { { id = "B" } })
    hub:remove("t", hub:get("t", { limit = 1 }))
    assert.equal("code,id\nd,D\n", hubs.csv(hub, "t"))
  end)

  it("take rows to which a row hook does not add its column", function()
    local flag = lm.hooks.row {
      fn = function(row)
        row.flag = row.id == "a" and "first" or nil
        return row
      end,
    }
    local hub <close> = hubs.open()
    hub:build(hubs.feed("t", { "id" }, { { "a" } }, { key = "id", hooks = { flag } }))
    hub:upsert("t", { { id = "b" } })
    assert.equal("id,flag\na,first\nb,\n", hubs.csv(hub, "t"))
  end)

  it("refuse a bad batch whole", function()
    local hub <close> = opened(hooks)
    local good = { id = "z", amount = "1" }
    assert.matches('row 2: the key %(id%) is "Z", as it is at row 1', refusal(hub.upsert, hub, "t", { good, good }))
    assert.matches("row 2: the key %(id%) has a null", refusal(hub.upsert, hub, "t", { good, { amount = "1" } }))
    assert.matches('row 2: amount: "x"', refusal(hub.upsert, hub, "t", { good, { id = "y", amount = "x" } }))
    assert.matches("use a list of rows", refusal(hub.upsert, hub, "t", good))
    assert.equal("id,amount\nA,1.5\nB,2\n", hubs.csv(hub, "t"))
  end)

  it("need a connector with a key", function()
    local hub <close> = hubs.open()
    hub:build(hubs.feed("t", { "id" }, {}))
    assert.equal(
      'Error 400: hub:remove: connector t has no key; declare it with mode = "upsert" and key = { ... }',
      refusal(hub.remove, hub, "t", {})
    )
  end)

  it("do not disturb a loop over the table's rows", function()
    local _ <close> = hubs.tuned { chunk_rows = 1 }
    local dir <close> = scratch()
    for _, path in ipairs { ":memory:", dir:path "lm.db" } do
      local hub <close> = opened(nil, path)
      for row in hub:rows "t" do
        hub:upsert("t", { { id = row.id .. "+", amount = "0" }, { id = "b", amount = "changed" } })
        assert.not_equal("changed", row.amount)
      end
      assert.equal('id,amount\na,"1,5"\nb,changed\na+,0\nb+,0\n', hubs.csv(hub, "t"))
    end
  end)

  it("keep the file's size level", function()
    local dir <close> = scratch()
    local random, rows, sizes = new_random(1), {}, {}
    for i = 1, 3000 do
      rows[i] = { tostring(i), ("x"):rep(100) .. i }
    end
    local hub <close> = hubs.open(dir:path "lm.db")
    hub:build(orders(rows))
    for round = 1, 4 do
      for _ = 1, 4 do
        hub:transaction(function()
          for _ = 1, 10 do
            local batch = {}
            for i = 1, 20 do
              batch[i] = { id = tostring(i * 150 - random:integer(0, 149)), amount = ("y"):rep(100) .. round }
            end
            hub:upsert("t", batch)
          end
        end)
      end
      hub:close()
      sizes[round] = lfs.attributes(dir:path "lm.db", "size")
    end
    assert.is_true(sizes[4] <= sizes[1] * 1.1, table.concat(sizes, " "))
  end)
end)

describe("hub:transaction", function()
  it("keeps all of its changes or none, and shows them meanwhile", function()
    local hub <close> = opened()
    assert.has_error(function()
      hub:transaction(function()
        hub:remove("t", { { id = "a" } })
        assert.equal(1, #hub:get "t")
        error "no"
      end)
    end, "no")
    assert.equal(2, #hub:get "t")
  end)

  it("goes on after a refusal that its function caught, and writes exports once, at its end", function()
    local dir <close> = scratch()
    local hub <close> = opened()
    hub:build(lm.export { table = "t", to = dir:path "out.csv" })
    local result = hub:transaction(function()
      hub:remove("t", { { id = "a" } })
      assert.is_false(pcall(hub.upsert, hub, "t", { { amount = "1" } }))
      return dir:read "out.csv"
    end)
    assert.equal('id,amount\na,"1,5"\nb,2\n', result)
    assert.equal("id,amount\nb,2\n", dir:read "out.csv")
  end)
end)
