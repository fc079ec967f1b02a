--- SeaweedFS on loopback: `it("...", with_s3(function(s3) end))`. It has the bucket "data".
--- `s3.environment` holds the AWS_ variables that reach it, and `s3.put(key, bytes)` and `s3.get(key)`
--- go through curl, with the key escaped as in a URL.
local server = require "spec.support.server"

local KEY, SECRET = "lm-spec", "lm-spec/secret+1"
local IDENTITIES = [[{ "identities": [ { "name": "lm", "actions": ["Admin", "Read", "List", "Write"],
  "credentials": [ { "accessKey": "%s", "secretKey": "%s" } ] } ] }]]

local COMMAND = [[%s -logtostderr server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
  -master.peers=none -master.volumeSizeLimitMB=256 -volume.max=16 -volume.minFreeSpace=0 \
  -master.port=%d -master.port.grpc=%d -volume.port=%d -volume.port.grpc=%d -filer.port=%d -filer.port.grpc=%d \
  -s3 -s3.ip.bind=127.0.0.1 -s3.config=identities.json -s3.port.iceberg=0 -s3.port.grpc=%d -s3.port=%d \
  -filer.localSocket=filer.sock -s3.localSocket=s3.sock]]

local weed = server.find("weed", "~/.cache/lm-tools/seaweedfs/bin/weed")
local advice = "SeaweedFS is not installed; micromamba create -p ~/.cache/lm-tools/seaweedfs -c conda-forge seaweedfs"

return server.needed(weed, advice, function()
  local ports = { server.ports(8) }
  local endpoint = "http://127.0.0.1:" .. ports[8]
  local function curl(options, key)
    local signed = "curl -fsS -m 20 --aws-sigv4 aws:amz:us-east-1:s3 -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD'"
    return ("%s -u '%s:%s' %s '%s/data%s'"):format(signed, KEY, SECRET, options, endpoint, key)
  end
  local dir = server.start {
    prepare = function(dir)
      dir:write("identities.json", IDENTITIES:format(KEY, SECRET))
    end,
    command = COMMAND:format(weed, table.unpack(ports)),
    signal = "KILL",
    litter = ("/tmp/seaweedfs-*-grpc-%d.sock "):rep(#ports):format(table.unpack(ports)),
    ready = function(dir)
      return select(3, dir:run(curl("-X PUT", "") .. "; " .. curl("-T identities.json", "/ready"))) == 0
    end,
  }
  return {
    endpoint = endpoint,
    environment = { AWS_ENDPOINT_URL = endpoint, AWS_ACCESS_KEY_ID = KEY, AWS_SECRET_ACCESS_KEY = SECRET },
    put = function(key, bytes)
      dir:write("upload", bytes)
      dir:ok(curl("-T upload", "/" .. key))
    end,
    get = function(key)
      return dir:ok(curl("", "/" .. key))
    end,
  }
end)
