local budget = require "lm.spill.budget"
local scratch = require "spec.support.scratch"

local MANIFEST = [[
local lm = require "lm"
local function landed(name) return lm.connector { name = name, from = lm.csv(name .. ".csv") } end
local a, b = landed "a", landed "b"
local tables = {
  lm.entity { name = "Fused", match = "id", sources = { { table = a }, { table = b } } },
  lm.entity { name = "OneKey", match = "kind", sources = { { table = a } } },
  lm.entity { name = "Looked", match = "id", sources = { { table = a } },
    joins = { { table = b, from = "id", to = "id", map = { text = "other" } } } },
  lm.join { name = "Joined", kind = "outer", left = { table = a, key = "id" },
    right = { table = b, key = "id", map = { text = "other" } } },
  lm.derive { name = "Counted", from = b, by = "id", columns = { rows = { count = true } } },
}
for i, table in ipairs(tables) do tables[i] = lm.export { table = table, to = table.name .. ".out.csv" } end
return tables
]]

describe("the memory budget", function()
  it("is read in the usual spellings", function()
    assert.same({ 64 << 20, 3 << 29, 1 << 30 }, { budget.parse "64M", budget.parse "1.5 GiB", (budget.parse(1 << 30)) })
    assert.same({ nil, 'got "64"; use a size from 32M, such as 512M or 4G' }, { budget.parse "64" })
  end)

  it("changes no result, and holds a job that takes far more without it", function()
    local dir <close> = scratch { ["m.lua"] = MANIFEST }
    dir:ok [[
      rows() { seq 150000 | awk -v step=$1 '{ printf "%d,same,%0100d\n", $1 * step % 200003, $1 }'; }
      (echo id,kind,text; rows 7919) > a.csv; (echo id,kind,text; rows 104729) > b.csv]]
    local function run(memory)
      local command = "rm -f lm.db; /usr/bin/time -f %%M -o peak lm build m.lua --threads 2 --memory %s > /dev/null"
      return dir:ok(command:format(memory) .. " && md5sum *.out.csv"), tonumber(dir:read "peak") / 1024
    end
    local roomy, most = run "4G"
    local tight, peak = run "32M"
    assert.equal(roomy, tight)
    -- A sanitizer's own memory dwarfs lm's.
    if (os.getenv "LM_BUILD" or "build") == "build" then
      assert.is_true(peak < most * 0.6, ("%d MB, and %d MB without a budget"):format(peak // 1, most // 1))
    end
  end)

  it("holds for many columns whose reading has to be found", function()
    local dir <close> = scratch {
      ["m.lua"] = [[
        local lm, hooks = require "lm", {}
        for i = 1, 24 do hooks[i] = lm.hooks.parse_number { column = tostring(i) } end
        return lm.connector { name = "a", from = lm.csv "a.csv", hooks = hooks }]],
    }
    dir:ok [[seq 100000 | sed "s/.*/$(seq -s, 24)/" > a.csv]]
    dir:ok "/usr/bin/time -f %M -o peak lm build m.lua --threads 2 --memory 32M"
    if (os.getenv "LM_BUILD" or "build") == "build" then
      assert.is_true(tonumber(dir:read "peak") < 64 * 1024, dir:read "peak")
    end
  end)

  it("says where a temporary file could not be made, and changes nothing", function()
    local dir <close> = scratch { ["m.lua"] = MANIFEST }
    dir:ok "(echo id,kind,text; seq 400000 | sed 's/$/,a,b/') | tee a.csv > b.csv"
    local _, err = dir:run "TMPDIR=nowhere lm build m.lua --memory 32M"
    assert.equal(
      "Error 500: cannot use a temporary file in nowhere: No such file or directory; TMPDIR names another folder\n",
      err
    )
    assert.is_nil(dir:read "lm.db")
  end)
end)
