local scratch = require "spec.support.scratch"

local MANIFEST = [[
local lm = require "lm"
return lm.connector { name = %q, from = lm.csv "a.csv" }]]

--- What is typed before the tab, and the words that the line then holds.
local CASES = {
  { "lm bu", "lm|build" },
  { "lm entity assert-s", "lm|entity|assert-same" },
  { "lm -o csv connector ru", "lm|-o|csv|connector|run" },
  { "lm build --wa", "lm|build|--watch" },
  { "lm build one.lua tw", "lm|build|one.lua|two.lua" },
  { "lm apply -f on", "lm|apply|-f|one.lua" },
  { "lm list --output c", "lm|list|--output|csv" },
  { "lm list --output=c", "lm|list|--output=csv" },
  { "lm hooks parse_n", "lm|hooks|parse_number" },
  { "lm get --limit 3 op", "lm|get|--limit|3|Open orders" },
  { "lm --store other.db entity get P", "lm|--store|other.db|entity|get|Parts" },
  { "lm get --store=other.db P", "lm|get|--store=other.db|Parts" },
  { "lm get --limit on", "lm|get|--limit|on" },
  { "lm get Parts Op", "lm|get|Parts|Op" },
}

local SETUPS = { bash = "source script/_lm", zsh = "fpath=(script $fpath); autoload compinit; compinit -uD" }

for shell, setup in pairs(SETUPS) do
  describe("completion in " .. shell, function()
    it("offers commands, options, their values, files and the store's tables", function()
      local dir <close> = scratch {
        ["script/_lm"] = require("tools." .. shell)(),
        ["a.csv"] = "id\n1\n",
        ["one.lua"] = MANIFEST:format "Open orders",
        ["two.lua"] = MANIFEST:format "Parts",
      }
      dir:ok "lm build one.lua && lm build two.lua --store other.db"
      local command, wanted = ("timeout 120 zsh $ROOT/spec/support/complete.zsh %s '%s'"):format(shell, setup), ""
      for _, case in ipairs(CASES) do
        command, wanted = ("%s '%s'"):format(command, case[1]), wanted .. case[2] .. "\n"
      end
      assert.equal(wanted, dir:ok(command))
    end)
  end)
end
