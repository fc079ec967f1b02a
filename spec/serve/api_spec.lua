local client = require "spec.support.client"
local hubs = require "spec.support.hubs"
local lm = require "lm"
local names = require "lm.names"
local parts = require "spec.support.parts"
local scratch = require "spec.support.scratch"

describe("the API", function()
  local dir, all, scoped
  lazy_setup(function()
    dir = parts()
    local hub <close> = lm.open(dir:path "lm.db")
    all, scoped = hub:serve(), hub:serve { tokens = { { "desk" }, { "desk", "staff" } } }
  end)
  lazy_teardown(function()
    local _dir <close>, _, _ = dir, all:close(), scoped:close()
  end)

  local function get(server, path, number)
    local status, answer = client.json(server.url .. path, { token = server.tokens[number or 1].token })
    return status == 200 and answer or ("%d %s"):format(status, answer.error)
  end

  it("gives pages of rows, as lm get spells them", function()
    assert.same(
      { total = 3, offset = 1, next = 2, rows = { { sku = "P4", price = "9007199254740992.9" } } },
      get(all, "/api/entities/part/rows?filter=price%3E0&sort=-price&columns=sku,price&limit=1&offset=1")
    )
    local _, body = client.send(all.url .. "/api/entities/v_part/rows?offset=4", { token = all.tokens[1].token })
    local row = dir:ok("lm get Part --offset 4 -o jsonl"):sub(1, -2)
    assert.equal('{"next": null, "offset": 4, "rows": [' .. row .. '], "total": 5}\n', body)
  end)

  it("gives a row's disagreements and sources, with only the columns that the entity takes", function()
    assert.same({
      conflicts = {
        { column = "price", values = { { src = "t_stock", value = "-12.5" }, { src = "t_offers", value = "-12.05" } } },
      },
      sources = { { src = "t_stock", row = { price = "-12.5" } }, { src = "t_offers", row = { price = "-12.05" } } },
      more = 0,
    }, get(all, "/api/entities/Part/rows?filter=sku=P3&columns=price&details=true").details[1])
  end)

  it("gives conflicts, the report and hits", function()
    local conflicts = '{"price": [{"src": "t_stock", "value": "-12.5"}, {"src": "t_offers", "value": "-12.05"}]}'
    assert.same(
      { total = 2, offset = 1, rows = { { sku = "P3", _conflicts = conflicts } } },
      get(all, "/api/entities/Part/conflicts?offset=1")
    )
    local _, report = client.send(all.url .. "/api/entities/Part/report", { token = all.tokens[1].token })
    assert.equal(dir:ok "lm report Part -o json", report)
    assert.same({ total = 1, offset = 0, rows = {} }, get(all, "/api/search?q=rhone&table=Part&limit=0"))
  end)

  it("answers on every route that it describes, with members that it describes", function()
    local description = get(all, "/api/openapi.json")
    assert.equal(8, #names.sorted(description.paths))
    for path, operations in pairs(description.paths) do
      local answer = get(all, path:gsub("{name}", "Part") .. (path == "/api/search" and "?q=plain" or ""))
      local reference = operations.get.responses["200"].content["application/json"].schema["$ref"]
      local shape = description.components.schemas[reference:match "%w+$"]
      shape = shape.items or shape
      assert.is_table(answer, path)
      for member in pairs(shape.properties and (answer[1] or answer) or {}) do
        assert.is_table(shape.properties[member], path .. " " .. member)
      end
    end
  end)

  it("refuses what is asked wrongly", function()
    for asked, message in pairs {
      ["filter=price"] = '400 filter: got "price"; use COLUMN=VALUE, or one of != < <= > >= ~',
      ["filter=prise=1"] = '400 filter: v_part has no column "prise"; did you mean "price"?',
      ["filter=sku=%FF"] = '400 filter: got "sku=\\xFF"; use UTF-8',
      ["limit=1001"] = '400 limit: got "1001"; use a whole number from 0 to 1000',
      ["offset=-1"] = '400 offset: got "-1"; use a whole number from 0',
      ["limit=1&limit=2"] = "400 limit is given twice; keep one",
      ["details"] = '400 details: got ""; use true or false',
      ["limt=1"] = '400 there is no parameter "limt"; did you mean "limit"?',
      ["filter=" .. ("x"):rep(9000)] = "414 the address has 9031 bytes; use at most 8192",
    } do
      assert.equal(message, get(all, "/api/entities/Part/rows?" .. asked))
    end
    assert.equal("400 q is missing. Give the words to find.", get(all, "/api/search"))
    assert.equal("400 stock is not an entity, so it has no report", get(all, "/api/entities/stock/report"))
    assert.matches('^404 there is no route "/api/x"; use one of: /api/entities, ', get(all, "/api/x"))
  end)

  it("refuses other tokens, hosts and methods, and oversized requests", function()
    local token = all.tokens[1].token
    local function refusal(request)
      local status, answer = client.json(all.url .. "/api/schema", request)
      return status .. " " .. answer.error
    end
    assert.equal("401 there is no token; send the one that lm serve printed as Authorization: Bearer TOKEN", refusal {})
    for _, wrong in ipairs { scoped.tokens[1].token, token:sub(1, -2) } do
      assert.equal(
        "401 the token is wrong, or from an earlier lm serve; use the one that it printed last",
        refusal { token = wrong }
      )
    end
    assert.equal(
      '403 Host: got "localhost.example"; use 127.0.0.1 or localhost',
      refusal { token = token, headers = { host = "localhost.example" } }
    )
    assert.equal(
      '405 got the method "DELETE"; this API only reads, so use GET',
      refusal { token = token, method = "DELETE" }
    )
    assert.equal("413 the request has a body; send none", refusal { token = token, body = "x" })
    assert.equal(431, (client.send(all.url .. "/api/schema", { token = token, headers = { x = ("x"):rep(33000) } })))
  end)

  it("serves a page that has no data, and sends no referrer", function()
    local status, page, headers = client.send(all.url .. "/", {})
    assert.same({ 200, "no-referrer", "no-store" }, { status, headers["referrer-policy"], headers["cache-control"] })
    assert.equal("null", page:match 'type="application/json">(.-)</script>')
    assert.matches("^default%-src 'none'; script%-src 'sha256%-", headers["content-security-policy"])
  end)

  it("shows a token nothing outside its scopes", function()
    assert.same({ "Part", "stock" }, names.of(get(scoped, "/api/entities")))
    assert.same({ "payroll", "stock", "Part" }, names.of(get(scoped, "/api/schema", 2)))
    assert.same({ "stock", "Part" }, names.of(get(scoped, "/api/schema")))
    assert.same({ 0, 1 }, { get(scoped, "/api/search?q=7000").total, get(scoped, "/api/search?q=7000", 2).total })
    for _, name in ipairs { "payroll", "payrol" } do
      local message = ('404 there is no table called "%s"; use one of: stock, Part'):format(name)
      for _, route in ipairs { "", "/rows", "/conflicts", "/report" } do
        assert.equal(message, get(scoped, "/api/entities/" .. name .. route))
      end
      assert.equal(message, get(scoped, "/api/search?q=7000&table=" .. name))
    end
    assert.equal(
      "403 the report on Part tells of tables outside this token's scopes",
      get(scoped, "/api/entities/Part/report")
    )
    assert.same(
      { { src = "t_stock", row = { price = "100" } } },
      get(scoped, "/api/entities/Part/rows?filter=sku=P2&columns=price&details=true").details[1].sources
    )
  end)

  it("gives every window that hub:get gives, across chunks", function()
    local _tuned <close> = hubs.tuned { chunk_rows = 2 }
    local own <close>, rows = scratch(), {}
    for i = 1, 270 do
      rows[i] = { id = tostring(i), ["a,b"] = tostring(i * i % 7) }
    end
    local hub <close> = lm.open(own:path "lm.db")
    hub:build(hubs.feed("items", { "id", "a,b" }, rows))
    local server <close> = hub:serve()
    for parameters, asked in pairs {
      [""] = {},
      ["filter=a,b%3C3x"] = { filter = "a,b<3x" },
      ["sort=-a,b"] = { sort = { "-a,b" } },
      ["filter=a,b!=1&sort=a,b"] = { filter = "a,b!=1", sort = { "a,b" } },
    } do
      local whole = hub:get("items", asked)
      for _, offset in ipairs { 0, 11, 127, 128, 129, 265, 270, 999 } do
        local page = get(server, ("/api/entities/items/rows?limit=10&offset=%d&%s"):format(offset, parameters))
        assert.same({ #whole, { table.unpack(whole, offset + 1, offset + 10) } }, { page.total, page.rows })
      end
    end
  end)
end)
