local shop = require "spec.support.shop"

local function at_terminal(answer, command)
  return ("echo %s | script -qec '%s' /dev/null"):format(answer, command)
end

describe("lm delete", function()
  it("needs --force when it cannot ask", function()
    local dir <close> = shop()
    local refusal =
      "Error 400: this would delete entity Order and its 3 rows, and there is no terminal to ask at; add --force\n"
    assert.same({ "", refusal, 1 }, { dir:run "echo y | lm delete Order" })
    assert.equal("Deleted entity Order and its 3 rows.\n", dir:ok "lm entity delete order --force")
    assert.equal("", dir:ok "lm entity list -o jsonl")
  end)

  it("asks at a terminal, and takes only yes for yes", function()
    local dir <close> = shop()
    local out, _, status = dir:run(at_terminal("yesterday", "lm delete Order"))
    assert.matches("Delete entity Order and its 3 rows%? %[y/N%].*Nothing was deleted", out)
    assert.equal(1, status)
    assert.matches("Deleted entity Order", dir:ok(at_terminal("Y", "lm delete Order")))
  end)
end)
