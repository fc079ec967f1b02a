local hubs = require "spec.support.hubs"
local new_random = require "spec.support.random"

--- The count of a table's chunks, and the bytes of its largest.
local function chunks_of(hub, name)
  local session <close> = hub.store:read()
  local segment = require("lm.store.catalog").load(session):table(name).segment
  local sql =
    "SELECT count(*) AS count, max(length(data)) AS bytes FROM chunks JOIN bodies ON id = body WHERE segment = ?"
  return session.database:run(sql, segment)[1]
end

describe("a table's chunks", function()
  it("stay about as many while old rows go and new ones come", function()
    local _ <close> = hubs.tuned { chunk_rows = 32 }
    local random, live = new_random(1), {}
    for i = 1, 320 do
      live[i] = { id = tostring(i) }
    end
    local hub <close> = hubs.open()
    hub:build(hubs.feed("t", { "id" }, live, { mode = "upsert", key = "id" }))
    for round = 1, 100 do
      local gone, added = {}, {}
      for i = 1, 16 do
        gone[i], added[i] = table.remove(live, random:integer(1, #live)), { id = round .. "-" .. i }
      end
      hub:remove("t", gone)
      hub:upsert("t", added)
      table.move(added, 1, #added, #live + 1, live)
    end
    assert.same(live, hub:get "t")
    assert.is_true(chunks_of(hub, "t").count <= 320 // 16)
    hub:check()
  end)

  it("stay small in bytes while long rows come one by one", function()
    local _ <close> = hubs.tuned { chunk_bytes = 2000 }
    local hub <close> = hubs.open()
    hub:build(hubs.feed("t", { "id", "text" }, { { "0", "x" } }, { mode = "upsert", key = "id" }))
    for i = 1, 40 do
      hub:upsert("t", { { id = tostring(i), text = i .. ("x"):rep(500) } })
    end
    assert.equal(41, #hub:get "t")
    assert.is_true(chunks_of(hub, "t").bytes < 4000)
  end)
end)
