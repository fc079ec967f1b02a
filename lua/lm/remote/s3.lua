--- Requests to S3 and to the stores that imitate it. Keys come from the environment and nowhere else.
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local http = require "lm.remote.http"
local secret = require "lm.remote.secret"

local s3 = {}

local ENDPOINT, REGION = "^https?://[^@?#%s]+$", "^[%w-]+$"
local NOT_AN_ENDPOINT = "is not an address such as https://s3.example.com, with no user or password in it"

local endpoint = field.shape("an address", function(value)
  return type(value) == "string"
end, function(value, path, checker)
  return value:match(ENDPOINT) or checker.report(path, NOT_AN_ENDPOINT)
end)

---@type lm.Field[]
s3.fields = {
  { "endpoint", endpoint, "The server of s3:// addresses. Default: $AWS_ENDPOINT_URL, else Amazon's." },
  { "region", field.name, "Default: $AWS_REGION, else $AWS_DEFAULT_REGION, else us-east-1." },
  { "access_key_env", secret.variable, "The variable that holds the access key's id. Default: AWS_ACCESS_KEY_ID." },
  { "secret_key_env", secret.variable, "The variable that holds the secret key. Default: AWS_SECRET_ACCESS_KEY." },
  { "session_token_env", secret.variable, "The variable that holds a session token. Default: AWS_SESSION_TOKEN." },
  { "anonymous", field.boolean, "Whether to send no keys, for a public bucket." },
}

--- Text as a signed URL must spell it.
---@param text string
---@return string
function s3.escape(text)
  return (text:gsub("[^%w._~-]", function(byte)
    return ("%%%02X"):format(byte:byte())
  end))
end

--- The web address of an object, and its region.
---@param address string
---@param declaration lm.Declaration
---@return string url
---@return string region
local function locate(address, declaration)
  local bucket, key = address:match "^[sS]3://([%w][%w._-]*)/(.*[^/])$"
  local region = declaration.region
    or secret.optional "AWS_REGION"
    or secret.optional "AWS_DEFAULT_REGION"
    or "us-east-1"
  local server = declaration.endpoint or secret.optional "AWS_ENDPOINT_URL_S3" or secret.optional "AWS_ENDPOINT_URL"
  local name = require("lm.paths").show(address)
  if not bucket then
    errors.raise(400, "%s names no one object; write s3://bucket/key", name)
  elseif not region:find(REGION) then
    errors.raise(400, "%s: %s is not a region such as eu-west-3", name, errors.show(region))
  elseif server and not server:find(ENDPOINT) then
    errors.raise(400, "%s: AWS_ENDPOINT_URL %s", name, NOT_AN_ENDPOINT)
  end
  key = key:gsub("[^/]+", s3.escape)
  -- Amazon's certificate does not cover a bucket's own host if its name has a dot.
  if not server and bucket:find "^[%l%d-]+$" then
    return ("https://%s.s3.%s.amazonaws.com/%s"):format(bucket, region, key), region
  end
  server = server and server:gsub("/+$", "") or ("https://s3.%s.amazonaws.com"):format(region)
  return ("%s/%s/%s"):format(server, bucket, key), region
end

--- A signed request for an object. A query added to its URL must be sorted, escaped, and have "="
--- after every name.
---@param address string s3://bucket/key
---@param declaration lm.Declaration With `http.fields` and `s3.fields`.
---@return lm.Request
function s3.request(address, declaration)
  local url, region = locate(address, declaration)
  local request = http.request(url, require("lm.paths").show(address), declaration)
  if declaration.anonymous then
    return request
  end
  request.signing = ("aws:amz:%s:s3"):format(region)
  request.key = secret.required(declaration.access_key_env or "AWS_ACCESS_KEY_ID", "access_key_env", request.name)
  request.secret =
    secret.required(declaration.secret_key_env or "AWS_SECRET_ACCESS_KEY", "secret_key_env", request.name)
  if request.key:find "%c" then
    errors.raise(400, "%s: the access key holds a line end or the like; remove it", request.name)
  end
  http.add_header(request, "x-amz-content-sha256", "UNSIGNED-PAYLOAD")
  -- The default token belongs with the default key.
  local token = declaration.session_token_env
      and secret.required(declaration.session_token_env, "session_token_env", request.name)
    or not declaration.access_key_env and secret.optional "AWS_SESSION_TOKEN"
  if token then
    http.add_header(request, "x-amz-security-token", token)
  end
  return request
end

--- Sends a request, and raises unless it succeeds. The caller closes the answer's body.
---@param request lm.Request
---@param declaration lm.Declaration
---@param expected? table<integer, boolean> More statuses that are no failure.
---@return lm.Response
function s3.send(request, declaration, expected)
  local response = http.send(request, declaration)
  if response.status ~= 200 and response.status ~= 204 and not (expected or {})[response.status] then
    -- The rest of the answer may quote the request, with its token.
    local code = require("lm.core.http").text(response.body, 4096):match "<Code>(%w+)</Code>"
    local region = (response.headers["x-amz-bucket-region"] or ""):match(REGION)
    local elsewhere = region and response.status ~= 403 and response.status ~= 404
    local advice = elsewhere and ('; set region = "%s"'):format(region)
      or response.status == 403 and "; check the keys and what they may do"
      or ""
    http.refuse(request, response, (code and " " .. code or "") .. advice)
  end
  return response
end

return s3
