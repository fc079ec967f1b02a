local deliveries = require "spec.support.deliveries"
local scratch = require "spec.support.scratch"

local connector, deliver = deliveries.connector, deliveries.deliver

describe('mode = "append"', function()
  it("keeps earlier rows, reads each file once, and takes new columns", function()
    local dir <close> = scratch { ["m.lua"] = connector('mode = "append"', "in/*.csv") }
    assert.equal("id,a\n1,x\n", deliver(dir, "id,a\n1,x\n", "in/1.csv"))
    assert.equal("id,a\n1,x\n1,x\n2,y\n", deliver(dir, "A,id\nx,1\ny,2\n", "in/2.csv"))
    dir:ok "rm in/1.csv && lm build m.lua && lm connector run t"
    assert.equal("id,a,b\n1,x,\n1,x,\n2,y,\n3,,z\n", deliver(dir, "id,b\n3,z\n", "in/3.csv"))
  end)

  it("says what a change of declaration means for the rows gathered, if anything", function()
    local dir <close> = scratch { ["m.lua"] = connector 'mode = "append"' }
    deliver(dir, "a\nx\n")
    deliver(dir, "a\ny\n")
    local function note(fields)
      dir:write("m.lua", connector(fields))
      return (select(2, dir:run "lm build m.lua"))
    end
    assert.equal("", note 'mode = "append", description = "Letters"')
    assert.equal(
      "t_t keeps 2 rows from earlier runs, which cannot be read again: only added hooks apply to them\n",
      note 'mode = "append", hooks = lm.hooks.upper "a"'
    )
    assert.equal(
      't_t had gathered 2 rows over its runs; its mode is now "replace", which leaves the 1 row of this one\n',
      note ""
    )
  end)

  it("lets a log grow that was empty", function()
    local dir <close> = scratch { ["m.lua"] = connector('mode = "append"', "in"):gsub("lm.csv", "lm.jsonl") }
    deliver(dir, '{"a": 1}\n', "in/log.jsonl")
    dir:ok "mv in/log.jsonl in/log-1.jsonl"
    deliver(dir, "", "in/log.jsonl")
    assert.equal("a\n1\n2\n", deliver(dir, '{"a": 2}\n', "in/log.jsonl"))
  end)

  it("takes a file that has left its folder for no change", function()
    local dir <close> = scratch { ["m.lua"] = connector('mode = "append"', "in/*.csv") }
    deliver(dir, "a\nx\n", "in/1.csv")
    assert.equal("connector t: unchanged\nUp to date: nothing changed.\n", dir:ok "rm in/1.csv && lm build m.lua")
  end)

  it("lands its files again under a changed hook while they are all there", function()
    local dir <close> = scratch { ["m.lua"] = connector 'mode = "append", hooks = { lm.hooks.upper { column = "a" } }' }
    assert.equal("a\nXY\n", deliver(dir, "a\nxY\n"))
    dir:write("m.lua", connector 'mode = "append"')
    assert.equal("a\nxY\n", deliver(dir, "a\nxY\n"))
  end)

  it("gives an added hook to the rows whose files are gone", function()
    local suffix = 'mode = "append", hooks = { lm.hooks.cell { column = "a", fn = function(a) return a .. "!" end }'
    local dir <close> = scratch { ["m.lua"] = connector(suffix .. "}") }
    deliver(dir, "a,n\nx,1.50\n")
    deliver(dir, "a,n\ny,2.0\n")
    dir:write("m.lua", connector(suffix .. ', lm.hooks.parse_number { column = "n", decimal_separator = "." } }'))
    assert.equal("a,n\nx!,1.5\ny!,2\n", deliver(dir, "a,n\ny,2.0\n"))
  end)
end)

describe('mode = "upsert"', function()
  local UPSERT = connector 'mode = "upsert", key = "id"'

  it("replaces rows in their places, and adds the others at the end", function()
    local dir <close> = scratch { ["m.lua"] = UPSERT }
    deliver(dir, "id,a\n2,x\n1,y\n")
    assert.equal("id,a\n2.0,\n1,y\n0,z\n", deliver(dir, "id,a\n0,z\n2.0,\n"))
  end)

  it("reads only what is new in a folder, also once it is declared anew", function()
    local dir <close> = scratch { ["m.lua"] = connector('mode = "upsert", key = "id"', "in/*.csv") }
    deliver(dir, "id,a\n1,x\n2,x\n", "in/1.csv")
    assert.equal("id,a\n1,y\n2,x\n", deliver(dir, "id,a\n1,y\n", "in/2.csv"))
    dir:write("m.lua", connector('mode = "upsert", key = "id", hooks = { lm.hooks.upper { column = "a" } }', "in"))
    assert.equal("id,a\n1,Y\n2,X\n", dir:ok "lm build m.lua > /dev/null 2>&1 && lm get t -o csv")
  end)

  it("takes several files at once as it does one by one", function()
    local files = { "id,a\n1,x\n2,x\n", "id,a\n3,y\n1,y\n", "id,a\n3,z\n4,z\n" }
    for builds = 0, 2 do
      local dir <close> = scratch { ["m.lua"] = connector('mode = "upsert", key = "id"', "in") }
      for i, text in ipairs(files) do
        dir:write(("in/%d.csv"):format(i), text)
        dir:ok(i <= builds and "lm build m.lua" or "true")
      end
      assert.equal("id,a\n1,y\n2,x\n3,z\n4,z\n", dir:ok "lm build m.lua > /dev/null && lm get t -o csv")
      dir:write("in/4.csv", "id,a\n5,x\n")
      dir:write("in/5.csv", "id,a\n5,y\n5,z\n")
      assert.matches(
        'in/5.csv:3: the key (id) is "5", as it is at in/5.csv:2',
        select(2, dir:run "lm build m.lua"),
        1,
        true
      )
    end
  end)

  it("refuses a file that lacks a column although another has it", function()
    local dir <close> = scratch { ["m.lua"] = connector('mode = "upsert", key = "id"', "in") }
    deliver(dir, "id,a\n1,x\n", "in/1.csv")
    dir:write("in/2.csv", "id\n1\n")
    dir:write("in/3.csv", "id,a\n3,x\n")
    assert.equal(
      'Error 400: in/2.csv lacks the column "a", and would blank it in the rows of t_t that it replaces; add it\n',
      select(2, dir:run "lm build m.lua"):match "Error.*"
    )
  end)

  it("does not land an unchanged file over edits when it is declared anew", function()
    local dir <close> = scratch { ["m.lua"] = UPSERT }
    deliver(dir, "id,a\n1,x\n2,x\n")
    dir:write("edit.lua", 'hub:upsert("t", { { id = "1", a = "edit" } }) hub:remove("t", { { id = "2" } })')
    dir:write("m.lua", connector 'mode = "upsert", key = "id", description = "Things"')
    assert.equal("id,a\n1,edit\n", dir:ok "lm repl edit.lua && lm build m.lua > /dev/null 2>&1 && lm get t -o csv")
  end)

  it("keeps that order for a delivery too large to patch in", function()
    local dir <close> = scratch { ["m.lua"] = UPSERT }
    dir:ok "(echo id,a; seq 900 -1 1 | sed 's/$/,old/') > t.csv && lm build m.lua"
    dir:ok "(echo id,a; seq 401 1000 | sed 's/$/,new/') > t.csv && lm build m.lua"
    assert.equal(
      dir:ok "echo id,a; seq -f %g,new 900 -1 401; seq -f %g,old 400 -1 1; seq -f %g,new 901 1000",
      dir:ok "lm get t -o csv"
    )
  end)

  it("refuses a file whole for a repeated key, a null key or a missing column", function()
    local dir <close> = scratch { ["m.lua"] = UPSERT }
    local before = deliver(dir, "id,a\n1,x\n")
    for text, message in pairs {
      ["id,a\n2,y\n3,y\n2,z\n"] = 't.csv:4: the key (id) is "2", as it is at t.csv:2; t takes one row for each key, '
        .. "so nothing was changed",
      ["id,a\n2,y\n,z\n"] = "t.csv:3: the key (id) has a null; t needs a key in every row, so nothing was changed",
      ["id\n1\n"] = 't.csv lacks the column "a", and would blank it in the rows of t_t that it replaces; add it',
    } do
      dir:write("t.csv", text)
      assert.equal("Error 400: " .. message .. "\n", (select(2, dir:run "lm build m.lua")))
      assert.equal(before, dir:ok "lm get t -o csv")
    end
  end)
end)
