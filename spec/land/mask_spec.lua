local landed = require "spec.support.landed"
local lm = require "lm"
local scratch = require "spec.support.scratch"
local hooks = lm.hooks

local CSV = 'id,card\nx,"4111 ""x"" 9"\n'

local function run(list, on_error, content, format)
  local dir <close> = scratch { t = content or CSV }
  return landed { from = (format or lm.csv)(dir:path "t"), hooks = list, on_error = on_error or "reject" }
end

local function shown(list, ...)
  local reject = run(list, "reject", ...).rejects[1]
  return { reject.value, reject.raw }
end

describe("a masked column", function()
  it("leaves nothing in the store of what it held before the mask", function()
    local dir <close> = scratch { ["t.csv"] = "id,card\n1,4111222233334444\n" }
    for _, hook in ipairs { "trim", "parse_boolean", "mask" } do
      local manifest = 'local lm = require "lm" return lm.connector { name = "t", from = lm.csv "t.csv", hooks = %s }'
      dir:write("m.lua", manifest:format("lm.hooks." .. hook .. ' "card"'))
      assert.equal(hook == "parse_boolean" and 1 or 0, select(3, dir:run "lm build m.lua"))
    end
    assert.equal("0\n", (dir:run "cat lm.db* | grep -c 4111222233334444"))
  end)

  it("leaves nothing of a copy that it has come to cover", function()
    local dir <close> = scratch { ["t.csv"] = "id,card\n1,4111222233334444\n" }
    local manifest =
      'local lm = require "lm" return lm.connector { name = "t", from = lm.csv "t.csv", hooks = { %s, %s } }'
    local copy, mask = 'lm.hooks.trim { column = "card", into = "copy" }', 'lm.hooks.mask "card"'
    dir:write("1.lua", manifest:format(copy, mask))
    dir:write("2.lua", manifest:format(mask, copy))
    assert.equal(
      "0\n",
      (dir:run "(lm build 1.lua && lm build 2.lua) > /dev/null; cat lm.db* | grep -c 4111222233334444")
    )
  end)

  it("cannot come in under another name in a later file, nor stay in the log as one", function()
    local manifest = [[local lm = require "lm"
      return lm.connector { name = "t", from = lm.csv "in", mode = %q, hooks = lm.hooks.mask { column = %s } }]]
    for _, mode in ipairs { "replace", "append" } do
      local dir <close> = scratch { ["in/1.csv"] = "id,card\n1,4111\n", ["m.lua"] = manifest:format(mode, '"card"') }
      dir:ok "lm build m.lua && printf 'id\\n2\\n' > in/2.csv && lm build m.lua"
      dir:write("in/3.csv", "id,card_no\n3,4222\n")
      assert.matches(
        'Error 400: in/3.csv lacks the masked column "card", and its column "card_no" is new and might show',
        select(2, dir:run "lm build m.lua"),
        1,
        true
      )
      dir:write("m.lua", manifest:format(mode, '{ "card", "card_no" }'))
      assert.matches("\n3,,%*+\n$", dir:ok "lm build m.lua > /dev/null 2>&1 && lm get t -o csv")
    end
    local dir <close> = scratch { ["in/1.csv"] = "1,4111\n2,4222\n", ["m.lua"] = manifest:format("replace", '"id"') }
    dir:ok 'sed \'s/mask/trim/; s/in"/in\\/1.csv"/; s/"id"/"1"/\' m.lua > first.lua && lm build first.lua'
    dir:run "lm build m.lua"
    assert.matches('has no column ""id"""\n', dir:ok "lm run list -o csv")
  end)

  it("is masked in the rejects of other columns", function()
    assert.same({ "x", '{"id": "x", "card": "***"}' }, shown { hooks.mask "card", hooks.parse_boolean "id" })
  end)

  it("is masked where an earlier hook found the fault, through renames and copies", function()
    local masked = { "***", '{"id": "x", "card": "***"}' }
    local copy = hooks.trim { column = "card", into = "copy" }
    assert.same(masked, shown { hooks.parse_boolean "card", hooks.rename { map = { card = "pan" } }, hooks.mask "PAN" })
    assert.same(masked, shown { copy, hooks.parse_boolean "copy", hooks.mask "card" })
    assert.same(masked, shown { hooks.parse_boolean "card", copy, hooks.drop "card", hooks.mask "copy" })
  end)

  it("is masked through a row hook", function()
    local function copy(row)
      row.part = row.card:sub(1, 4)
      return row
    end
    local list = { hooks.row { fn = copy }, hooks.parse_boolean "part", hooks.mask "card" }
    assert.same({ "***", '{"id": "x", "card": "***"}' }, shown(list))
    list[3] = hooks.mask "part"
    assert.same({ "***", '{"id": "***", "card": "***"}' }, shown(list))
  end)

  it("is masked in a malformed row", function()
    assert.same({ nil, "***,***,***" }, shown({ hooks.mask "card" }, "id,card\nx,y,4111-9\n"))
  end)

  it("is masked in what a function says or returns", function()
    local function reason(fn)
      local list = { hooks.cell { column = "id", type = "date", fn = fn }, hooks.mask "card" }
      return (run(list).rejects[1].reason:gsub("the hook at .-:%d+", "it"))
    end
    assert.equal(
      "is refused by it: see ***",
      reason(function(_, row)
        return nil, "see " .. row.card
      end)
    )
    assert.equal(
      "makes it return ***, which is not a date such as 2026-07-04",
      reason(function(_, row)
        return row.card:sub(2)
      end)
    )
  end)

  it("is masked in the message that stops a run", function()
    local _, err = pcall(run, { hooks.parse_email "card", hooks.mask "card" }, "stop")
    assert.equal('2: card: "***" is not an email address such as name@example.org', err.message:match ":(.-)\n")
    _, err = pcall(run, { hooks.parse_date "card", hooks.mask "card" }, "stop", "card\n03/04/1990\n")
    assert.equal("2: card: the value can be read two ways, and no other value tells which", err.message:match ":(.-)\n")
  end)

  it("is masked in a line of JSON that cannot be read", function()
    local content = '{"card": "1"}\n{"card": 4111x}\n{"card": "4111", "card": "4111"}\n'
    local rejects = run({ hooks.mask "card" }, "reject", content, lm.jsonl).rejects
    assert.equal(2, #rejects)
    for _, reject in ipairs(rejects) do
      assert.is_nil((reject.reason .. reject.raw .. (reject.value or "")):find "4111")
    end
  end)
end)
