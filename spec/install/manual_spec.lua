local commands = require "lm.cli.commands"
local scratch = require "spec.support.scratch"

describe("the manual page", function()
  it("is sound roff, and shows each command's summary, options and example as they are written", function()
    local dir <close> = scratch { ["lm.1"] = require "tools.manual"() }
    assert.equal("", dir:ok "mandoc -T lint -W warning lm.1 | sed '/missing date/d' || true")
    local shown = dir:ok("mandoc -T ascii -O width=500 lm.1"):gsub(".\b", "")
    for _, one in ipairs(commands.all()) do
      local texts = { "lm " .. table.concat(one.path, " "), one.command.summary, one.command.example }
      for _, option in ipairs(one.command.options or {}) do
        table.insert(texts, option[1]:match "%S+$" .. (option.value and " " .. option.value or ""))
        table.insert(texts, option[2])
      end
      for _, text in ipairs(texts) do
        assert(shown:find(text:gsub("`", ""), 1, true), text)
      end
    end
  end)

  it("explains every exit status", function()
    local section = require "tools.manual"():match "EXIT STATUS(.-)%.SH"
    for name, status in pairs(require "lm.cli.status") do
      assert.matches("%s" .. status .. " %a", section, nil, nil, name)
    end
  end)
end)
