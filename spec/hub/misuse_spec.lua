local hubs = require "spec.support.hubs"
local refusal = require "spec.support.refusal"

describe("a hub that is misused", function()
  it("asks for a colon where a method got a dot", function()
    local hub <close> = hubs.open()
    hub:build(hubs.feed("t", { "id" }, { { "1" } }))
    assert.equal("Error 400: hub.get: call it with a colon, as in hub:get(...)", refusal(hub.get, "t"))
    assert.equal("Error 400: hub.list: call it with a colon, as in hub:list(...)", refusal(hub.list))
    local index <close> = hub:index("t", { key = "id" })
    assert.equal("Error 400: an index's methods take a colon, as in index:get(...)", refusal(index.get, "1"))
  end)

  it("says that a store in memory is gone once it is closed", function()
    local hub <close> = hubs.open()
    hub:close()
    assert.equal("Error 409: hub:list: this hub was in memory, and is closed; open another", refusal(hub.list, hub))
  end)

  it("lists no kind that does not exist", function()
    local hub <close> = hubs.open()
    assert.equal(
      'Error 400: kind: got "entities"; use one of: connector, derive, entity, export, join',
      refusal(hub.list, hub, "entities")
    )
  end)
end)
