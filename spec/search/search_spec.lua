local hubs = require "spec.support.hubs"
local lfs = require "lfs"
local lm = require "lm"
local scratch = require "spec.support.scratch"
local shop = require "spec.support.shop"

local function found(hub, text, options)
  local list = {}
  for i, hit in ipairs((hub:search(text, options))) do
    list[i] = hit.table .. ":" .. (hit.key or hit.row)
  end
  return table.concat(list, " ")
end

local function notes(texts, fields)
  local rows = {}
  for i, text in ipairs(texts) do
    rows[i] = { id = "n" .. i, note = text }
  end
  return hubs.feed("notes", { "id", "note" }, rows, fields)
end

describe("search", function()
  it("ignores case and accents, and finds whole words in any order", function()
    local hub <close> = hubs.open()
    hub:build(
      notes { "Forges du Rhône", "STRASSE Łódź", "ΟΔΌΣ", "東京都に住む", "1500.50 and 12.5", "rhones" }
    )
    for text, row in pairs {
      ["RHONE forges"] = 1,
      ["straße lodz"] = 2,
      ["οδος"] = 3,
      ["京都"] = 4,
      ["1500.5"] = 5,
    } do
      assert.equal("t_notes:" .. row, found(hub, text))
    end
    assert.equal("t_notes:1", found(hub, "Rho\u{302}ne"))
    assert.equal("", found(hub, "12"))
    assert.equal("", found(hub, "forges lodz"))
  end)

  it("never reads the text as syntax", function()
    local hub <close> = hubs.open()
    hub:build(notes { "this OR that", "this", "SO-1001", "1001 so", 'say "near" (not)' })
    assert.equal("t_notes:1", found(hub, "this OR"))
    assert.equal("t_notes:3", found(hub, "SO-1001"))
    assert.equal("t_notes:5", found(hub, 'NEAR( "NOT'))
    for _, text in ipairs { "", "*", '"', "thi*", "text:this", "^", ".", "\0", "n2-this" } do
      assert.equal("", found(hub, text))
    end
    assert.equal('Error 400: search: got "\\xE9"; use text in UTF-8', hubs.refusal(hub.search, hub, "\xE9"))
    local refusal = "Error 400: search: the text has 1001 bytes; use at most 1000"
    assert.equal(refusal, hubs.refusal(hub.search, hub, ("a"):rep(1001)))
  end)

  it("finds a time by its day in the entity's zone, also where it lost a conflict", function()
    local hub <close> = hubs.open()
    local function source(name, at)
      return { table = hubs.feed(name, { "id", "at" }, { { id = "A", at = lm.time(at) } }) }
    end
    local sources = { source("a", "2026-07-03T22:30:00Z"), source("b", "2026-08-09T23:00:00Z") }
    hub:build(lm.entity { name = "E", match = { "id" }, zone = "Europe/Paris", sources = sources })
    assert.equal("v_e:A", found(hub, "2026-07-04"))
    assert.equal("t_a:1", found(hub, "2026-07-03"))
    assert.equal("v_e:A t_a:1", found(hub, "2026-07-03T22:30:00Z"))
    assert.equal("", found(hub, "2026-07-03T22:31:00Z"))
    assert.same({ "_conflicts" }, hub:search("2026-08-10")[1].columns)
    assert.equal("", found(hub, "src"))
  end)

  it("pages through tables, and keeps to a scope", function()
    local _ <close> = hubs.tuned { chunk_rows = 2 }
    local hub <close> = hubs.open()
    local source = { table = notes { "x", "y", "x", "x", "x" } }
    hub:build(lm.entity { name = "E", match = { "id" }, scopes = { "desk" }, sources = { source } })
    assert.equal("v_e:n4 v_e:n5 t_notes:1", found(hub, "x", { offset = 2, limit = 3 }))
    assert.equal(8, select(2, hub:search("x", { limit = 0 })))
    assert.equal("v_e:n2", found(hub, "y", { scope = "desk" }))
    assert.equal("t_notes:2", found(hub, "y", { table = "notes" }))
    local refusal = hubs.refusal(hub.search, hub, "y", { scope = "desk", table = "notes" })
    assert.equal('Error 404: scope desk has no table called "notes"', refusal)
  end)

  it("follows small updates without writing its index again", function()
    local _ <close> = hubs.tuned { chunk_rows = 2 }
    local dir <close> = scratch()
    local hub <close>, texts = hubs.open(dir:path "lm.db"), {}
    for i = 1, 140 do
      texts[i] = "word" .. i
    end
    hub:build(notes(texts, { mode = "upsert", key = { "id" } }))
    assert.equal("t_notes:n7", found(hub, "word7"))
    local before = dir:ok "ls -i lm.db-search"
    hub:upsert("notes", { { id = "n7", note = "changed" } })
    hub:remove("notes", { { id = "n1" } })
    assert.equal("", found(hub, "word7"))
    assert.equal("t_notes:n7", found(hub, "changed"))
    assert.equal(139, hub:search("word140")[1].row)
    assert.equal(before, dir:ok "ls -i lm.db-search")
  end)

  it("is not misled by another store in the same place, or by a damaged index", function()
    local dir <close> = shop()
    local other <close> = shop { built = false }
    other:ok "sed -i s/30/31/ erp.csv && lm build shop.lua"
    local search = "lm search --table Order -o csv "
    local header = "table,row,key,columns,values\n"
    assert.equal(header .. 'v_order,3,C,amount,"C | 30 | "\n', dir:ok(search .. "30"))
    dir:write("lm.db", other:read "lm.db")
    assert.equal(header, dir:ok(search .. "30"))
    dir:ok "for file in lm.db-search/*; do echo damaged > $file; done"
    assert.equal(header .. 'v_order,3,C,amount,"C | 31 | "\n', dir:ok(search .. "31"))
  end)

  it("keeps its index private, and nothing of a deleted table", function()
    local dir <close> = scratch()
    local hub <close> = hubs.open(dir:path "lm.db")
    hub:build(notes { "confidential" })
    hub:search "x"
    assert.equal("600\n", dir:ok "grep -l confidential lm.db-search/* | xargs stat -c %a")
    hub:delete "notes"
    assert.is_nil(lfs.attributes(dir:path "lm.db-search"))
  end)

  it("answers during a run, from the state before it", function()
    local dir <close> = scratch()
    local hub <close>, reader = hubs.open(dir:path "lm.db"), hubs.open(dir:path "lm.db")
    local _ <close> = reader
    hub:build(notes({ "old" }, { mode = "upsert", key = { "id" } }))
    hub:transaction(function()
      hub:upsert("notes", { { id = "n1", note = "new" } })
      assert.equal("t_notes:n1", found(hub, "new"))
      assert.equal("t_notes:n1", found(reader, "old"))
    end)
    assert.equal("", found(reader, "old"))
  end)
end)
