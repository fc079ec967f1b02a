local hubs = require "spec.support.hubs"
local lm = require "lm"
local scratch = require "spec.support.scratch"

--- About 8 MB, which is several times what waits in memory.
local function rows_of(mark)
  local rows = {}
  for id = 1, 4000 do
    rows[id] = { id = id, text = (id .. mark):rep(400) }
  end
  return rows
end

local function feed(name, rows)
  return hubs.feed(name, { "id", "text" }, rows)
end

describe("a run of many megabytes", function()
  for _, threads in ipairs { 1, 3 } do
    it(("on %d threads is whole in a new store, and in the log of one that exists"):format(threads), function()
      local _ <close> = hubs.tuned { threads = threads, chunk_rows = 90 }
      local dir <close> = scratch()
      local hub <close> = hubs.open(dir:path "lm.db")
      local first, second, spoilt = rows_of "a", rows_of "b", rows_of "c"
      spoilt[#spoilt].text = "\255"
      hub:build(feed("a", first))
      local other <close> = hubs.open(dir:path "lm.db")
      local reading <close> = other.store:read() -- It keeps the next run in the log.
      assert.is_true(reading.database:in_transaction())
      hub:transaction(function()
        assert.matches("is not UTF%-8", hubs.refusal(hub.build, hub, feed("c", spoilt)))
        hub:build(feed("b", second))
      end)

      dir:ok "test $(stat -c %s lm.db-wal) -gt 7000000 && cp lm.db crashed.db && cp lm.db-wal crashed.db-wal"
      local recovered <close> = hubs.open(dir:path "crashed.db")
      assert.same({ tables = 2, rows = 8000 }, recovered:check())
      assert.same(first, recovered:get "a")
      assert.same(second, recovered:get "b")
    end)
  end

  it("that the disk refuses part of changes nothing", function()
    local dir <close> = scratch()
    dir:write("a.lua", 'local lm = require "lm" return lm.connector { name = "a", from = lm.csv "a.csv" }')
    local limited = "(trap '' XFSZ; ulimit -f 4000; lm build a.lua 2>&1 || true)"
    dir:ok "(echo n; seq 3000000) > large.csv; cp large.csv a.csv"
    assert.matches("^Error 500: lm.db: disk I/O error", dir:ok(limited))
    assert.is_nil(dir:read "lm.db")
    dir:ok "seq 3 > a.csv && lm build a.lua && cp large.csv a.csv"
    assert.matches("^Error 500: lm.db: disk I/O error", dir:ok(limited))
    local hub <close> = lm.open(dir:path "lm.db")
    assert.same({ tables = 1, rows = 2 }, hub:check())
  end)
end)
