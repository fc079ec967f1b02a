local hubs = require "spec.support.hubs"
local lm = require "lm"
local refusal = require "spec.support.refusal"

local ALL = { "case", "accents", "spaces", "zeros" }

local function feed(name, codes, fields)
  local rows = {}
  for i, code in ipairs(codes) do
    rows[i] = { code = code, [name] = tostring(i) }
  end
  return hubs.feed(name, { { code = "text" }, { [name] = "text" } }, rows, fields)
end

local function entity(a, b, loose)
  return lm.entity {
    name = "E",
    match = "code",
    loose = loose,
    sources = { { table = feed("a", a) }, { table = feed("b", b) } },
  }
end

describe("loose keys", function()
  local A, B, SHOWN = { "Éa", "007", "x 1" }, { "ea", "7", "x1", "éA" }, { columns = { "code", "a", "b" } }

  it("overlook only what is asked, and keep the first spelling", function()
    local hub <close> = hubs.open()
    hub:build(entity(A, B, "case"))
    assert.equal("code,a,b\n7,,2\n007,2,\nea,,1\nx 1,3,\nx1,,3\nÉa,1,4\n", hubs.csv(hub, "E", SHOWN))
    hub:build(entity(A, B, ALL))
    assert.equal("code,a,b\n007,2,2\nÉa,1,1\nx 1,3,3\n", hubs.csv(hub, "E", SHOWN))
  end)

  it("are found by a filter as they are stored, and by explain in any spelling", function()
    local _ <close> = hubs.tuned { chunk_rows = 1 }
    local hub <close> = hubs.open()
    hub:build(entity(A, B, ALL))
    for i, code in ipairs(A) do
      assert.equal(tostring(i), hub:get("E", { filter = { code = code } })[1].a)
      assert.equal(code, hub:explain("E", B[i])[1].value)
    end
  end)

  it("still refuse two spellings of one number in a source", function()
    assert.equal(
      'Error 400: E: t_a spells one code in two ways, "01.1" and "1.10"; say fold = "number" if they are one thing, '
        .. 'or fold = "exact" if they are two',
      refusal(hubs.open().build, hubs.open(), entity({ "01.1", "1.10" }, B, ALL))
    )
  end)

  it("serve joins, their unmatched rows and the lookup hook", function()
    local hub <close> = hubs.open()
    local left, right = { table = feed("a", A), key = "code" }, { table = feed("b", B), key = "code" }
    hub:build(
      lm.join { name = "J", kind = "inner", unmatched = "U", loose = { "case", "zeros" }, left = left, right = right }
    )
    assert.equal("code,a,b\nÉa,1,4\n007,2,2\n", hubs.csv(hub, "J"))
    assert.equal("code,a\nx 1,3\n", hubs.csv(hub, "U"))
    hub:build(
      feed("c", { "X 1" }, { hooks = lm.hooks.lookup { table = "t_b", from = "code", to = "code", loose = ALL } })
    )
    assert.equal("code,c,b\nX 1,1,3\n", hubs.csv(hub, "c"))
  end)
end)
