local lm = require "lm"
local refusal = require "spec.support.refusal"
local scratch = require "spec.support.scratch"

--- What `lm build` says of a manifest that it refuses.
local function refused(text, name)
  local dir <close> = scratch { [name or "m.lua"] = text, ["a.csv"] = "id,name\n1,x\n" }
  local out, err, status = dir:run("lm build " .. (name or "m.lua"))
  assert.same({ "", 1 }, { out, status })
  assert.is_nil(dir:read "lm.db")
  return err
end

describe("a wrong manifest", function()
  local START = 'local lm = require "lm" local a = lm.connector { name = "a", from = lm.csv "a.csv" } '

  it("is told of a hole in the list that it returns", function()
    assert.equal(
      "Error 400: m.lua: item 1 of the list of declarations is nil; is a variable misspelt?\n",
      refused(START .. "local list = { b, a } list[3] = list return list")
    )
  end)

  it("is told which declaration stands in the wrong place", function()
    assert.equal(
      "Error 400: m.lua:1: entity.sources[1]: got lm.connector {...}; use { table = ... }\n",
      refused(START .. 'return lm.entity { name = "E", match = "id", sources = { a } }')
    )
  end)

  it("is told when a constructor gets more than its one argument", function()
    assert.matches(
      "^Error 400: m.lua:1: mask: got 2 arguments; give it one, with all its fields and columns, as in lm.hooks.mask {",
      refused(START .. 'return lm.connector { name = "b", from = a.from, hooks = lm.hooks.mask("id", "name") }')
    )
  end)

  it("is told when it is a file of data", function()
    assert.equal(
      "Error 400: b.csv is not a manifest, which is Lua; to draft one from files of data: lm init b.csv\n",
      refused("id,name\n1,x\n", "b.csv")
    )
  end)

  it("gets all its mistakes at once, each at its own line", function()
    assert.equal(
      [[
Error 400: 6 mistakes
  m.lua:2: lm.cvs: does not exist; did you mean "csv"?
  m.lua:3: lm.hooks.trimm: does not exist; did you mean "trim"?
  m.lua:4: connector.on_error: got "skip"; use one of: stop, reject, empty
  m.lua:7: entity.mach: unknown field; did you mean "match"?
  m.lua:9: entity.sources[1].map[2]: got 3; use pairs of column = "new name", or a list of names and one-pair tables
  m.lua:10: entity.sources[2].tabel: unknown field; did you mean "table"?
]],
      refused [[
local lm = require "lm"
local a = lm.connector { name = "a", from = lm.cvs "a.csv",
  hooks = { lm.hooks.trimm { column = "name" } },
  on_error = "skip" }
return lm.entity {
  name = "E",
  mach = { "id" },
  sources = {
    { table = a, map = { "id", 3 } },
    { tabel = a },
  },
}]]
    )
  end)

  it("gets all the columns that its tables lack at once", function()
    assert.equal(
      [[
Error 400: 2 mistakes
  m.lua:3: entity E: sources[1].map: t_a has no column "nmae"; did you mean "name"?
  m.lua:4: entity F: match: F has no column "code"; use one of: id, name
]],
      refused [[
local lm = require "lm"
local a = lm.connector { name = "a", from = lm.csv "a.csv" }
return { lm.entity { name = "E", match = "id", sources = { { table = a, map = { "id", "nmae" } } } },
  lm.entity { name = "F", match = "code", sources = { { table = a } } } }]]
    )
  end)

  it("is shown the Lua if it is YAML, whatever its name", function()
    for _, name in ipairs { "m.yaml", "m.lua" } do
      local err = refused("kind: Entity\nname: Order\n", name)
      assert.matches("^Error 400: " .. name .. " is YAML, and a manifest is Lua.*return lm.entity {", err)
    end
  end)

  it("gets Lua's own errors with no traceback", function()
    assert.equal("Error 400: m.lua:1: unexpected symbol near '}'\n", refused "return }")
    assert.equal("Error 400: m.lua:2: not today\n", refused '\nerror("not today", 0)')
    assert.equal(
      'Error 400: m.lua:1: no module "mine" is beside the manifest, or installed\n',
      refused 'require "mine"'
    )
  end)

  it("is told where the hooks are", function()
    for slip, message in pairs {
      ["lm.trim"] = "lm.trim: does not exist; did you mean lm.hooks.trim?",
      ["lm.hook.trim"] = "attempt to index a function value (field 'hook'); did you mean lm.hooks?",
      ["hooks.trim"] = "attempt to index a nil value (global 'hooks'); write lm.hooks, or add: local hooks = lm.hooks",
    } do
      local text = 'return lm.connector { name = "b", from = a.from, hooks = { %s { column = "id" } } }'
      assert.equal("Error 400: m.lua:1: " .. message .. "\n", refused(START .. text:format(slip)))
    end
  end)

  it("cannot require itself", function()
    assert.equal('Error 400: m.lua:1: the module "m" requires itself, directly or not\n', refused 'require "m"')
  end)

  it("is told what to return", function()
    assert.equal(
      "Error 400: m.lua returns nothing; end it with: return lm.connector {...}, lm.entity {...}, or a list of such\n",
      refused "local unused = 1"
    )
  end)

  it("cannot fill one table in two ways", function()
    assert.equal(
      "Error 400: m.lua:3: connector: t_a_b is also filled by m.lua:2: connector, which differs; "
        .. "give one of them another name\n",
      refused [[
local lm = require "lm"
return { lm.connector { name = "a-b", from = lm.csv "a.csv" },
  lm.connector { name = "A_B", from = lm.csv "a.csv" } }]]
    )
  end)

  it("cannot have a cycle", function()
    assert.equal(
      "Error 400: E reads F reads E, which is a cycle; take one of these inputs out\n",
      refused [[
local lm = require "lm"
return { lm.entity { name = "E", match = "id", sources = { { table = "F" } } },
  lm.entity { name = "F", match = "id", sources = { { table = "E" } } } }]]
    )
  end)
end)

describe("a manifest that is not there", function()
  it("gets the nearest name, and a read then names the empty store", function()
    local dir <close> = scratch { ["orders.lua"] = "" }
    assert.equal(
      "Error 404: there is no file order.lua; did you mean orders.lua?\n"
        .. 'Error 404: there is no table called "Order"; lm.db has none yet: '
        .. "make them with lm build MANIFEST, or name another store with --store\n",
      (select(2, dir:run "lm build order.lua; lm get Order"))
    )
  end)
end)

describe("a constructor called outside a manifest", function()
  it("is told the right name, if one is near", function()
    assert.equal('Error 400: lm.entty: does not exist; did you mean "entity"?', refusal(lm.entty, {}))
    assert.is_nil(lm.nothing_like_it)
  end)

  it("raises its own mistakes", function()
    assert.equal(
      'Error 400: SPEC: connector.from: is missing; give a source such as lm.csv "file.csv"',
      refusal(function()
        return lm.connector { name = "a" }
      end)
    )
  end)
end)
