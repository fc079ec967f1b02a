local scratch = require "spec.support.scratch"

local MANIFEST = [[
local lm = require "lm"
return lm.connector { name = "t", from = lm.csv "t.csv", on_error = "reject", hooks = {
  lm.hooks.parse_boolean { column = "ok", yes = "y", no = "n" },
} }
]]

describe("lm rejects", function()
  it("lists thousands, each with its own line and text", function()
    local rows, wanted = { "id,ok" }, { "table,file,line,action,column,value,reason,raw" }
    for id = 1, 5000 do
      rows[#rows + 1] = id .. (id % 3 == 0 and ",?" .. id or ",y")
      local line = 't_t,t.csv,%d,rejected,ok,?%d,"is none of y, n; list it in yes or no","%s"'
      wanted[#wanted + 1] = id % 3 == 0 and line:format(id + 1, id, rows[#rows]) or nil
    end
    local dir <close> = scratch { ["m.lua"] = MANIFEST, ["t.csv"] = table.concat(rows, "\n") }
    dir:ok "lm build m.lua"

    assert.equal(table.concat(wanted, "\n") .. "\n", dir:ok "lm rejects -o csv")
  end)
end)
