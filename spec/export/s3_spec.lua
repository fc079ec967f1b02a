local environment = require "spec.support.environment"
local exported = require "spec.support.exported"
local hubs = require "spec.support.hubs"
local lm = require "lm"
local with_s3 = require "spec.support.s3"
local with_web = require "spec.support.web"

--- More than two parts' worth of CSV.
local function large()
  local rows = {}
  for i = 1, 2500 do
    rows[i] = { (("%07d"):format(i)):rep(1100) }
  end
  return exported.table({ "text" }, rows)
end

local function case(name, spec)
  it(
    name,
    with_s3(function(s3)
      local _environment <close> = environment(s3.environment)
      spec(s3)
    end)
  )
end

describe("exporting to S3", function()
  case("writes any format, and replaces an object, even an empty one, only by force", function(s3)
    local hub <close> = exported.typed()
    s3.put("out/a%20b.json", "")
    for _ = 1, 2 do
      assert.equal(
        "Error 409: s3://data/out/a b.json exists; pass --force to replace it",
        hubs.refusal(hub.export, hub, "T", { to = "s3://data/out/a b.json" })
      )
      hub:export("T", { to = "s3://data/out/a b.json", force = true, columns = { "id" }, filter = "n<0" })
    end
    assert.equal('[\n  {\n    "id": "b"\n  }\n]\n', s3.get "out/a%20b.json")
    hub:export("T", { to = "s3://data/out/t.xlsx", limit = 1 })
    hub:build(lm.connector { name = "back", from = lm.xlsx "s3://data/out/t.xlsx" })
    assert.equal(hubs.csv(hub, "T", { limit = 1 }), hubs.csv(hub, "back"))
    assert.equal(
      "Error 400: cannot export to s3://data/out/t.xlsx: it is an input of connector back; choose another path",
      hubs.refusal(hub.export, hub, "T", { to = "s3://data/out/t.xlsx", force = true })
    )
  end)

  case("sends a large file in parts, which a failure removes and the next build sends again", function(s3)
    local hub <close> = hubs.open()
    hub:build(large())
    local function build()
      return hub:apply(lm.export { table = "T", to = "s3://data/out/large.csv" })
    end
    s3.put("out/large.csv", "old")
    local Upload, sent = require "lm.export.upload", nil
    local close = Upload.close
    function Upload.close(upload)
      sent = sent or s3.get "?uploads="
      close(upload)
    end
    exported.interrupted(build)
    Upload.close = close
    assert.matches("<Key>out/large.csv</Key>", sent)
    assert.same({ "old" }, { s3.get "out/large.csv", (s3.get("?uploads="):find "<Upload>") })
    hub:build(lm.export { table = "T", to = "s3://data/out/large.csv" })
    assert.is_true(hubs.csv(hub, "T") == s3.get "out/large.csv")
  end)

  case("writes again at the next build what the server refused", function(s3)
    local dir <close> = require "spec.support.scratch" { ["t.csv"] = "id\na\n" }
    local hub <close> = hubs.open()
    local source = lm.connector { name = "T", from = lm.csv(dir:path "t.csv") }
    local declared = lm.export { table = source, to = "s3://data/out/t.csv" }
    do
      local _wrong <close> = environment {
        AWS_ENDPOINT_URL = s3.endpoint,
        AWS_ACCESS_KEY_ID = s3.environment.AWS_ACCESS_KEY_ID,
        AWS_SECRET_ACCESS_KEY = "wrong",
      }
      assert.equal(
        "Error 400: s3://data/out/t.csv: the server answered 403 SignatureDoesNotMatch; "
          .. "check the keys and what they may do",
        hubs.refusal(hub.build, hub, declared)
      )
    end
    assert.same({ "built", "unchanged" }, { hub:build(declared).nodes[2].status, hub:build(declared).nodes[2].status })
    assert.equal("id\na\n", s3.get "out/t.csv")
  end)

  it(
    "does not take an error under the status 200 for an upload",
    with_web(function(web)
      local body = "<Error><Code>InternalError</Code></Error>"
      web.script { ("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s"):format(#body, body) }
      local upload = require("lm.export.upload").new {
        to = "s3://data/x.csv",
        endpoint = web.url,
        ca_file = web.ca_file,
        anonymous = true,
      }
      assert.equal(
        "Error 500: s3://data/x.csv: the server did not take the upload: InternalError",
        hubs.refusal(upload.write, upload, ("x"):rep(8 << 20))
      )
    end)
  )
end)
