local errors = require "lm.errors"
local hubs = require "spec.support.hubs"
local lm = require "lm"
local random = require "spec.support.random"
local sample = require "spec.store.sample"
local scratch = require "spec.support.scratch"
local sqlite = require "lm.core.sqlite"

local refusal = hubs.refusal

describe("a store", function()
  local dir, sound
  lazy_setup(function()
    dir = scratch()
    sample.make(dir:path "sound.db")
    sound = dir:read "sound.db"
  end)
  lazy_teardown(function()
    local _dir <close> = dir
  end)

  local function open(bytes)
    local hub = hubs.open(dir:write("lm.db", bytes))
    hub.store.name = "lm.db"
    return hub
  end

  --- What a check says after a change that keeps the checksums right, as a bug of lm's would.
  local function verdict_after(statements)
    local hub <close> = open(sound)
    local database <close> = sqlite.open(hub.store.path, "lm.db", "write")
    database:execute(statements)
    return (refusal(hub.check, hub):gsub("^Error 500: lm.db is damaged; restore a copy\n  ", ""))
  end

  it("with a flipped bit gives the right rows or an error, and then fails its check", function()
    local expected, filled, draw, noticed = {}, {}, random(3), 0
    do
      local hub <close> = open(sound)
      for name, read in pairs(sample.READS) do
        expected[name] = read(hub)
      end
    end
    for position in sound:gmatch "()[^\0]" do
      filled[#filled + 1] = position
    end
    for round = 1, os.getenv "LM_FAULTS" == "all" and 20000 or 300 do
      -- A third go to the heads of pages, which are few bytes but say where all the others are.
      local at = round % 3 > 0 and draw:pick(filled)
        or draw:integer(0, #sound // 16384 - 1) * 16384 + draw:integer(1, 40)
      local flipped = string.char(sound:byte(at) ~ 1 << draw:integer(0, 7))
      local hub <close> = open(sound:sub(1, at - 1) .. flipped .. sound:sub(at + 1))
      local passes, verdict = pcall(hub.check, hub)
      assert(passes or errors.is(verdict), ("byte %d, check: %s"):format(at, verdict))
      for name, read in pairs(sample.READS) do
        local done, got = pcall(read, hub)
        assert(
          got == expected[name] or not done and not passes and errors.is(got),
          ("byte %d, %s: %s"):format(at, name, got)
        )
      end
      noticed = noticed + (passes and 0 or 1)
    end
    assert.is_true(noticed > 150)
  end)

  it("that is cut short, foreign or newer is refused and left alone", function()
    local function altered(statement)
      local database = sqlite.open(dir:write("other.db", sound), "other.db", "write")
      database:execute(statement)
      database:close()
      return dir:read "other.db"
    end
    for bytes, message in pairs {
      [sound:sub(1, 20000)] = "Error 500: lm.db is damaged (database disk image is malformed); restore a copy",
      [("id,name\n"):rep(99)] = "Error 400: lm.db is not a SQLite file; name another one",
      [altered "PRAGMA application_id = 7"] = "Error 400: lm.db is a SQLite file, but not a store of lm; \z
        name another with --store",
      [altered "PRAGMA user_version = 2"] = "Error 409: lm.db has format 2, and this lm reads format 1; use a newer lm",
      [altered "DROP TABLE checksums"] = "Error 500: lm.db is damaged (its tables are not those of a store); \z
        restore a copy",
    } do
      local hub <close> = open(bytes)
      assert.equal(message, refusal(hub.check, hub))
      assert.equal(message, refusal(hub.get, hub, "Order"))
      assert.equal(message, refusal(hub.build, hub, lm.connector { name = "a", from = lm.csv "a.csv" }))
      assert.equal(message, refusal(hub.backup, hub, dir:path "copy.db"))
      assert.is_true(dir:read "lm.db" == bytes and not dir:read "copy.db")
    end
  end)

  local ERP = "(SELECT state ->> '$.table.segment' FROM nodes WHERE name = 'erp')"
  local function state(path, value)
    return ("UPDATE nodes SET state = json_set(state, '$.%s', %s) WHERE name = 'erp';"):format(path, value)
  end
  for problem, statements in pairs {
    ["t_erp: it has 40 rows, not 41"] = state("table.rows", 41),
    ["t_erp: column id holds text, not date"] = state("table.columns[0].type", "'date'"),
    ["t_erp: a chunk does not have the rows that its segment counts"] = "UPDATE chunks SET rows = 1 WHERE segment = "
      .. ERP,
    ["t_erp: its chunks are out of order"] = "UPDATE chunks SET first = CAST(x'ff' || first AS BLOB) WHERE segment = "
      .. ERP,
    ["t_erp: a chunk fails its check"] = "UPDATE bodies SET twin = 0 \z
      WHERE id IN (SELECT body FROM chunks WHERE segment = " .. ERP .. ")",
    ["t_erp: its index key does not match t_erp"] = "UPDATE nodes \z
      SET declaration = json_set(declaration, '$.key[0]', 'item') WHERE name = 'erp'",
    ["t_erp: segment 999 belongs to nothing"] = "INSERT INTO segments VALUES (999, 't_erp')",
    ["a chunk's bytes belong to no segment"] = "INSERT INTO bodies VALUES (999, 999, x'00')",
    ["a patch belongs to no chunk"] = "INSERT INTO patches VALUES (999, 999, x'00')",
    ["its table rejects fails its check"] = "DELETE FROM checksums WHERE name = 'rejects'",
  } do
    it("is checked for this: " .. problem, function()
      assert.equal(problem, verdict_after(statements))
    end)
  end
end)

describe("ids", function()
  it("that do not rise are counted", function()
    local step = require("lm.core.audit").ids(1)
    local _batch <close> = require("lm.core.batch").new(5):add({ "a", "b", "b", "c", "a" }, "bytes"):run(step)
    assert.equal(2, (step:counts()))
  end)
end)
