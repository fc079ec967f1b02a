--- Sets up the globals of a prompt, be it `lm repl` or `lua5.4 -i lua/lm.lua`.
local inspect = require "lm.cli.inspect"
local lm = require "lm" --[[@as lm]]

local prompt = {}

--- Defines `lm` and `hub`, and has `print`, through which a prompt shows results, spell tables out.
---@param hub? lm.Hub Default: the store of $LM_STORE, else lm.db.
function prompt.install(hub)
  local print = print
  rawset(_G, "lm", lm)
  rawset(_G, "hub", hub or lm.open())
  rawset(_G, "print", function(...)
    local values = table.pack(...)
    for i = 1, values.n do
      values[i] = inspect.show(values[i])
    end
    print(table.unpack(values, 1, values.n))
  end)
end

return prompt
