local scratch = require "spec.support.scratch"

describe("Ctrl-C in a hook", function()
  local calls = { ["is not a bad cell"] = "press()", ["fails the run though a pcall took it"] = "pcall(press)" }
  for name, call in pairs(calls) do
    it(name, function()
      local dir <close> = scratch {
        ["a.csv"] = "id\n1\n",
        ["m.lua"] = ([[
          local lm = require "lm"
          local function press()
            io.popen "kill -INT $PPID"
            while os.clock() < 20 do os.time() end
          end
          local hook = lm.hooks.cell { column = "id", fn = function() %s end }
          return lm.connector { name = "a", from = lm.csv "a.csv", on_error = "reject", hooks = hook }]]):format(
          call
        ),
      }
      assert.same({ "", "Interrupted.\n", 130 }, { dir:run "lm build m.lua" })
      assert.equal(1, select(3, dir:run "lm get a"))
    end)
  end
end)
