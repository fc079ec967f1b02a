local scratch = require "spec.support.scratch"

local MANIFEST = [[
local lm = require "lm"
local a = lm.connector { name = "a", from = lm.csv "a.csv", hooks = {
  lm.hooks.parse_number { column = "n", decimal_separator = "." } } }
local b = lm.connector { name = "b", from = lm.csv "b.csv" }
local e = lm.entity { name = "E", match = "id", sources = { { table = a }, { table = b } } }
return lm.export { table = e, to = "out.csv" }
]]

local function built()
  local dir = scratch { ["m.lua"] = MANIFEST, ["a.csv"] = "id,n\n1,10\n", ["b.csv"] = "id,x\n1,y\n" }
  dir:ok "lm build m.lua"
  return dir
end

local function statuses(dir, command)
  return (dir:ok((command or "lm build m.lua") .. " -o csv | cut -d, -f2,4 | tail -n +2"):gsub("\n", " "))
end

describe("lm build", function()
  it("does nothing when nothing changed, and says so", function()
    local dir <close> = built()
    assert.matches("Up to date: nothing changed.\n$", dir:ok "touch a.csv; echo '-- a note' >> m.lua; lm build m.lua")
    assert.equal("2\n", dir:ok "lm run list | grep -c Completed")
  end)

  for what, command in pairs {
    missing = "rm out.csv",
    truncated = "truncate -s 5 out.csv",
    edited = "printf X | dd of=out.csv conv=notrunc status=none",
  } do
    it("writes an export again that is " .. what, function()
      local dir <close> = built()
      dir:ok(command)
      assert.equal("a,unchanged b,unchanged E,unchanged out.csv,built ", statuses(dir))
      assert.equal("id,n,x,_conflicts\n1,10,y,{}\n", dir:read "out.csv")
    end)
  end

  it("notices a file rewritten with the same size and time", function()
    local dir <close> = built()
    dir:ok "cp -p a.csv was; printf 'id,n\\n1,99\\n' > a.csv; touch -r was a.csv"
    assert.equal("a,built b,unchanged E,built out.csv,built ", statuses(dir))
    assert.equal("id,n,x,_conflicts\n1,99,y,{}\n", dir:read "out.csv")
  end)

  it("leaves the tables and the export as they were when any part fails, and logs the failure", function()
    local dir <close> = built()
    local before = dir:ok "lm get a; lm get b; lm get E; cat out.csv"
    local _, err, status = dir:run "echo 2,20 >> a.csv; echo 2,z,extra >> b.csv; lm build m.lua"
    assert.equal(1, status)
    assert.matches("^Error 400: b.csv:3: ", err)
    assert.equal(before, dir:ok "lm get a; lm get b; lm get E; cat out.csv")
    assert.equal(
      "b,Failed\na,Failed\nb,Completed\na,Completed\n",
      dir:ok "lm run list -o csv | tail -n +2 | cut -d, -f2,3"
    )
  end)

  it("shows the first bad cells, also when they lie far apart", function()
    local dir <close> = built()
    local _, err = dir:run "(echo id,n; seq 9000 | sed 's/$/,1/; 0~2000s/1$/x/') > a.csv; lm build m.lua"
    local lines = {}
    for line in err:gmatch "a.csv:(%d+):" do
      lines[#lines + 1] = line
    end
    assert.same({ "2001", "4001", "6001", "8001" }, lines)
  end)

  it("names every node that a removed column breaks", function()
    local dir <close> = built()
    dir:write(
      "more.lua",
      [[local lm = require "lm"
      local source = { table = "b", map = { "id", "x" } }
      local function of(name) return lm.entity { name = name, match = "id", sources = { source } } end
      return { of "F", of "G" }]]
    )
    local _, err = dir:run "lm build more.lua && sed -i 's/x/w/' b.csv && lm connector run b"
    assert.matches('^Error 400: 2 mistakes\n.*entity F: .*no column "x".*\n.*entity G: .*no column "x"', err)
  end)

  it("never exports over an input, a manifest or the store", function()
    local dir <close> = built()
    dir:ok "ln -s b.csv link.csv; ln m.lua m.csv; ln lm.db db.csv"
    local targets = { ["link.csv"] = "an input of connector b", ["m.csv"] = "a manifest", ["db.csv"] = "the store" }
    for to, what in pairs(targets) do
      dir:write("bad.lua", ('return require("lm").export { table = "E", to = %q }'):format(to))
      local _, err = dir:run "lm build bad.lua"
      assert.equal(("Error 400: cannot export to %s: it is %s; choose another path\n"):format(to, what), err)
    end
    assert.equal("id,x\n1,y\n", dir:read "b.csv")
  end)

  it("forgets an export that its manifest no longer has", function()
    local dir <close> = built()
    dir:ok "sed -i 's/out.csv/new.csv/' m.lua && lm build m.lua && rm out.csv && lm connector run a"
    assert.is_nil(dir:read "out.csv")
  end)
end)

describe("lm apply", function()
  it("stores a whole manifest, which fills as its connectors are run", function()
    local dir <close> = built()
    dir:ok "rm lm.db out.csv"
    assert.equal("a,declared b,declared E,declared out.csv,declared ", statuses(dir, "lm apply -f m.lua"))
    assert.equal("a,built ", statuses(dir, "lm connector run a"))
    assert.equal("b,built E,built out.csv,built ", statuses(dir, "lm connector run b"))
  end)

  it("says that a changed hook retypes the table at the next run", function()
    local dir <close> = built()
    local _, err = dir:run [[sed -i 's/"\." }/".", whole = true }/' m.lua && lm apply -f m.lua]]
    assert.equal("a has changed: t_a keeps its rows and types until the next run (lm connector run a)\n", err)
    assert.equal(
      "numeric\nbigint\n",
      dir:ok [[n() { lm source schema | awk '$1 == "n" { print $2; exit }'; }
      n; lm connector run a > /dev/null; n]]
    )
  end)
end)

describe("lm validate", function()
  it("checks columns against the files, and makes no store", function()
    local dir <close> = built()
    local _, err = dir:run [[rm lm.db; sed -i 's/column = "n"/column = "m"/' m.lua; lm validate -f m.lua]]
    assert.matches('a.csv has no column "m"', err)
    assert.is_nil(dir:read "lm.db")
  end)
end)

describe("deleting", function()
  it("leaves none of a connector's rows in the file", function()
    local dir <close> =
      scratch { ["m.lua"] = 'local lm = require "lm"; return lm.connector { name = "a", from = lm.csv "a.csv" }' }
    dir:ok "for n in 1 2 3; do printf 'id\\nsecret-value-%s\\n' $n > a.csv; lm build m.lua; done"
    dir:ok "grep -q secret-value lm.db"
    assert.equal(
      "0\n",
      dir:ok "lm connector delete a --force > /dev/null 2>&1; cat lm.db* | grep -c secret-value; true"
    )
  end)
end)

describe("lm build --watch", function()
  it("builds again after an input or the manifest changes, and outlives a mistake", function()
    local dir <close> = built()
    local script = [[
      await() { for _ in $(seq 600); do grep -q "$1" "$2" && return; sleep 0.05; done; echo "no $1"; }
      set -m; lm build --watch m.lua > log 2>&1 &
      await Watching log; echo 2,x >> a.csv; await 'Error 400' log
      sed -i 's/2,x/2,5/' a.csv; await '^2,5' out.csv
      sed -i 's/to = /columns = "n", to = /' m.lua; await '^n$' out.csv
      sed -i 's/columns = "n"/columns = require "wanted"/' m.lua; await 'wanted' log
      echo 'return "id"' > wanted.lua; await '^id$' out.csv
      kill -INT $!; wait $!; echo $?]]
    assert.equal("130\n", (dir:run(script)))
  end)
end)
