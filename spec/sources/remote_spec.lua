local environment = require "spec.support.environment"
local landed = require "spec.support.landed"
local lm = require "lm"
local refusal = require "spec.support.refusal"
local with_s3 = require "spec.support.s3"
local with_web = require "spec.support.web"

local function land(source)
  return landed({ from = lm.csv(source) }).rows
end

local function answer(status, header, body, size)
  local form = "HTTP/1.1 %d X\r\n%sConnection: close\r\nContent-Length: %d\r\n\r\n%s"
  return form:format(status, header and header .. "\r\n" or "", size or #(body or ""), body or "")
end

local ONE_ROW, BUSY = answer(200, nil, "id\n1\n"), answer(503, "Retry-After: 0", "busy")
local MANY_ROWS = "id,name\n" .. ("1," .. ("x"):rep(100) .. "\n"):rep(20000)

describe("a file at an https address", function()
  local function fetch(web, source)
    source = source or {}
    local _env <close> = environment { SIGNED = "?sig=sesame" }
    source.path, source.query_env, source.ca_file = web.url .. "/a.csv?v=1", "SIGNED", web.ca_file
    return land(source)
  end

  local function message(web, source)
    return (refusal(fetch, web, source):gsub(":" .. web.port, ""))
  end

  it(
    "is streamed",
    with_web(function(web)
      web.script { answer(200, nil, MANY_ROWS) }
      assert.equal(20000, #fetch(web))
    end)
  )

  it(
    "is asked for again while the server is busy or away, but not for ever",
    with_web(function(web)
      web.script { "", BUSY, ONE_ROW }
      assert.same({ { "1" } }, fetch(web))
      local requests = web.script { BUSY, BUSY, BUSY, BUSY, ONE_ROW }
      assert.equal("Error 500: https://127.0.0.1/a.csv: the server answered 503", message(web))
      assert.equal(4, #requests())
    end)
  )

  it(
    "fails when its body is cut short, and is not spliced",
    with_web(function(web)
      local chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n"
      for _, cut in ipairs { answer(200, nil, MANY_ROWS, #MANY_ROWS + 1), chunked:format(#MANY_ROWS, MANY_ROWS) } do
        local requests = web.script { cut, cut, cut }
        assert.equal(
          "Error 500: https://127.0.0.1/a.csv: the download was cut short; run again",
          message(web, { retries = 0 })
        )
        assert.equal(1, #requests())
      end
    end)
  )

  it(
    "fails for any answer but the whole file",
    with_web(function(web)
      for status, expected in pairs {
        [404] = "Error 404: https://127.0.0.1/a.csv: the server answered 404",
        [401] = "Error 400: https://127.0.0.1/a.csv: the server answered 401; name a token in token_env",
        [206] = "Error 400: https://127.0.0.1/a.csv: the server answered 206",
      } do
        web.script { answer(status, nil, "id\n1\n") }
        assert.equal(expected, message(web))
      end
    end)
  )

  it(
    "gives up on a silent server",
    with_web(function(web)
      web.script {}
      assert.equal(
        "Error 500: https://127.0.0.1/a.csv: the server sent nothing for 1 s; to wait longer, raise timeout",
        message(web, { timeout = 1, retries = 0 })
      )
    end)
  )

  it(
    "needs a certificate that it trusts",
    with_web(function(web)
      local requests = web.script { ONE_ROW }
      assert.equal(
        ("Error 400: %s/a.csv: SSL certificate problem: self-signed certificate; "):format(web.url)
          .. "to trust a private authority, name its certificate in ca_file",
        refusal(land, { path = web.url .. "/a.csv" })
      )
      assert.same({}, requests())
    end)
  )

  it(
    "shows its token only to the server that it is for",
    with_web(function(web)
      local _env <close> = environment { TOKEN = "sesame" }
      local elsewhere = ("Location: https://localhost:%d/c%%20d.csv?s=a%%2Fb+c"):format(web.port)
      local requests = web.script { answer(302, "location: b.csv"), answer(307, elsewhere), ONE_ROW }
      assert.same({ { "1" } }, fetch(web, { token_env = "TOKEN" }))
      local seen = {}
      for i, request in ipairs(requests()) do
        seen[i] = request:match "GET (%S+)" .. " " .. (request:match "Authorization: ([^\n]*)" or "-")
      end
      assert.same({ "/a.csv?v=1&sig=sesame Bearer sesame", "/b.csv Bearer sesame", "/c%20d.csv?s=a%2Fb+c -" }, seen)
    end)
  )

  it(
    "follows no redirect to another scheme, and no endless one",
    with_web(function(web)
      for _, target in ipairs { "http://127.0.0.1:" .. web.port .. "/a.csv", "file://" .. web.ca_file } do
        web.script { answer(301, "Location: " .. target) }
        assert.matches('^Error 400: https://127.0.0.1/a.csv redirects to "[^"]*", which is not followed', message(web))
      end
      local loop = answer(302, "Location: /a.csv")
      web.script { loop, loop, loop, loop, loop, loop }
      assert.equal("Error 400: https://127.0.0.1/a.csv redirects more than 5 times", message(web))
    end)
  )

  it("is refused in a manifest that would leak a secret, or has options that do nothing", function()
    for expected, source in pairs {
      ["path: holds a user or a password, which would be stored; name a token's variable in token_env"] = {
        path = "https://me:sesame@files.example/a.csv",
      },
      ['path: has the secret "X-Amz-Signature", which would be stored; name a variable for it in query_env'] = {
        path = "https://files.example/a.csv?v=1&X-Amz-Signature=sesame",
      },
      ["token_env: would send a secret unencrypted; use an https:// address"] = {
        path = "http://files.example/a.csv",
        token_env = "TOKEN",
      },
      ["path: is an address with ftp://; use https://, http:// or s3://"] = { path = "ftp://files.example/a.csv" },
      ["region: does not apply to local files; remove it"] = { path = "a.csv", region = "eu-west-3" },
    } do
      local function declare()
        return (lm.csv(source))
      end
      assert.equal("Error 400: SPEC: csv." .. expected, refusal(declare))
    end
  end)
end)

describe("a file at an s3 address", function()
  it(
    "is read with the keys in the environment, whatever its name",
    with_s3(function(s3)
      local _env <close> = environment(s3.environment)
      s3.put("in/%C3%A9t%C3%A9%20%2B%201%3D2%3F.csv", MANY_ROWS)
      assert.equal(20000, #land { path = "s3://data/in/été + 1=2?.csv" })
    end)
  )

  it(
    "is read with keys that the source names",
    with_s3(function(s3)
      local _env <close> =
        environment { ID = s3.environment.AWS_ACCESS_KEY_ID, KEY = s3.environment.AWS_SECRET_ACCESS_KEY }
      s3.put("a.csv", "id\n1\n")
      local source = { path = "s3://data/a.csv", endpoint = s3.endpoint, access_key_env = "ID", secret_key_env = "KEY" }
      assert.same({ { "1" } }, land(source))
    end)
  )

  it(
    "names the cause of a failure, and no key",
    with_s3(function(s3)
      local _env <close> = environment(setmetatable({ WRONG = "sesame" }, { __index = s3.environment }))
      local at, denied = "400: s3://data/a.csv: ", "; check the keys and what they may do"
      for expected, source in pairs {
        ["404: s3://data/none.csv: the server answered 404 NoSuchKey"] = { path = "s3://data/none.csv" },
        [at .. "the server answered 403 SignatureDoesNotMatch" .. denied] = { secret_key_env = "WRONG" },
        [at .. "the server answered 403 AccessDenied" .. denied] = { anonymous = true },
        ["400: s3://data/in/ names no one object; write s3://bucket/key"] = { path = "s3://data/in/" },
        [at .. "the environment variable UNSET is not set; set it, or name another in access_key_env"] = {
          access_key_env = "UNSET",
        },
      } do
        source.path = source.path or "s3://data/a.csv"
        assert.equal("Error " .. expected, refusal(land, source))
      end
    end)
  )
end)
