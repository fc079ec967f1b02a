local hubs = require "spec.support.hubs"
local lm = require "lm"

local function changes(hub, name)
  local lines = {}
  for i, change in ipairs(hub:changes(name)) do
    local parts = { change.key or "-", change.change, table.concat(change.columns, ",") }
    parts[#parts + 1] = change.opened[1] and "opened " .. table.concat(change.opened, ",")
    parts[#parts + 1] = change.closed[1] and "closed " .. table.concat(change.closed, ",")
    lines[i] = table.concat(parts, " "):gsub(" +", " "):gsub(" $", "")
  end
  return lines
end

describe("the changes of a table", function()
  local hub, partner

  before_each(function()
    partner = { { "1", "Lyon" }, { "2", "Milan" } }
    local erp = hubs.feed("erp", { "id", "city" }, { { "1", "Lyon" }, { "2", "Milano" } }, { key = "id" })
    hub = hubs.open()
    hub:build(lm.entity {
      name = "E",
      match = "id",
      sources = { { table = erp }, { table = hubs.feed("partner", { "id", "city" }, partner) } },
    })
  end)

  after_each(function()
    hub:close()
  end)

  it("are all its rows after a first build", function()
    assert.same({ "1 added", "2 added opened city" }, changes(hub, "E"))
  end)

  it("pair the rows that share a key in their order", function()
    local rows = {}
    local function build(prefix)
      for i = 1, 12 do
        rows[i] = { "1", prefix .. i }
      end
      local right = { table = hubs.feed("many", { "id", "n" }, rows), key = "id" }
      hub:build(lm.join { name = "J", left = { table = "erp", key = "id" }, right = right })
    end
    build "old"
    build "new"
    assert.equal(12, #hub:changes "J")
    for i, change in ipairs(hub:changes "J") do
      assert.same({ "old" .. i, "new" .. i }, { change.old.n, change.new.n })
    end
  end)

  it("show a grand total as one row that changed", function()
    hub:build(lm.derive { name = "Total", from = "erp", columns = { rows = { count = true } } })
    hub:upsert("erp", { { id = "3" } })
    assert.same({ "- changed rows" }, changes(hub, "Total"))
  end)

  it("take conflicts from _conflicts, wherever a join has put it", function()
    local left, right = { table = "E", key = "id" }, { table = "E", key = "id", map = { { city = "town" } } }
    left.map = { "id", "city", "_conflicts" }
    hub:build(lm.join { name = "J", left = left, right = right })
    hub:upsert("erp", { { id = "1", city = "Paris" } })
    assert.same({ "city" }, hub:changes("J")[1].opened)
  end)

  it("give old and new values, and the conflicts opened and closed", function()
    hub:upsert("erp", { { id = "1", city = "Paris" }, { id = "2", city = "Milan" }, { id = "3" } })
    assert.same(
      { "1 changed city,_conflicts opened city", "2 changed city,_conflicts closed city", "3 added" },
      changes(hub, "E")
    )
    assert.same({ "Lyon", "Paris" }, { hub:changes("E")[1].old.city, hub:changes("E")[1].new.city })
    assert.matches(
      '\n1,changed,city,"{""city"": ""Lyon""}","{""city"": ""Paris""}"\n',
      hubs.text(hub:listing("changes", "erp"))
    )
  end)

  it("are found after a full replace, by key or else by whole rows", function()
    table.insert(partner, 1, { "0", "Oslo" })
    partner[3] = { "2", "Milano" }
    hub:run "partner"
    assert.same({ "0 added", "2 changed _conflicts closed city" }, changes(hub, "E"))
    local found = changes(hub, "partner")
    table.sort(found)
    assert.same({ "- added", "- added", "- removed" }, found)
  end)

  it("are none after an update that changed nothing", function()
    hub:upsert("erp", { { id = "1", city = "Lyon" } })
    hub:upsert("erp", { { id = "1", city = "Lyon" } })
    assert.same({ {}, {} }, { changes(hub, "erp"), changes(hub, "E") })
  end)

  it("are the net effect of a transaction, with or without a replace in it", function()
    for _, replace in ipairs { false, true } do
      hub:run "erp"
      hub:transaction(function()
        hub:upsert("erp", { { id = "1", city = "Paris" }, { id = "4" }, { id = "5" } })
        hub:remove("erp", { { id = "4" } })
        if replace then
          hub:run "partner"
        end
        hub:upsert("erp", { { id = "1", city = "Lyon" } })
      end)
      assert.same({ "5 added" }, changes(hub, "E"))
    end
  end)

  it("do not show what a column was before it was masked", function()
    hub:build(hubs.feed("partner", { "id", "city" }, partner, { hooks = lm.hooks.mask { column = "city" } }))
    assert.same({ {}, {} }, { changes(hub, "partner"), changes(hub, "E") })
  end)
end)
