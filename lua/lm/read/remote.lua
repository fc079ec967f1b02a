--- Opens a file at an https://, http:// or s3:// address.
local errors = require "lm.errors"
local http = require "lm.remote.http"
local paths = require "lm.paths"
local s3 = require "lm.remote.s3"
local secret = require "lm.remote.secret"

local remote = {}

local MAX_REDIRECTS = 5
local REDIRECTS = { [301] = true, [302] = true, [303] = true, [307] = true, [308] = true }

--- How the names of a query's parameters end when their values are secrets.
local SECRET_ENDINGS = { "^sig", "signature", "token", "password", "secret", "api[_-]?key" }

---@type lm.Field[]
local WEB_FIELDS = {
  { "token_env", secret.variable, "The variable that holds a bearer token for an https:// address." },
  { "query_env", secret.variable, "The variable that holds more of the address's query, such as a signature." },
}

--- The fields of a source whose path may be an address.
---@type lm.Field[]
remote.fields = {}
for _, list in ipairs { http.fields, WEB_FIELDS, s3.fields } do
  table.move(list, 1, #list, #remote.fields + 1, remote.fields)
end

local OPTIONS = { https = WEB_FIELDS, http = WEB_FIELDS, s3 = s3.fields }

---@param url string
---@return string? scheme
---@return string authority
local function origin(url)
  return url:lower():match "^(%a[%w+.-]*)://([^/?#]*)"
end

---@param authority string
---@return boolean
local function is_loopback(authority)
  local host = authority:gsub(":%d+$", "")
  return host == "localhost" or host == "[::1]" or host:find "^127%.%d+%.%d+%.%d+$" ~= nil
end

remote.origin, remote.is_loopback = origin, is_loopback

--- The name of a parameter in the query that holds a secret.
---@param url string
---@return string?
local function secret_parameter(url)
  for name in url:gmatch "[?&]([^=&?]+)=" do
    for _, ending in ipairs(SECRET_ENDINGS) do
      if name:lower():find(ending .. "$") then
        return name
      end
    end
  end
end

---@param source lm.Declaration
---@param report fun(path: string, message: string)
function remote.check(source, report)
  local scheme, authority = origin(source.path)
  local exposed = OPTIONS[scheme] == WEB_FIELDS and secret_parameter(source.path)
  if scheme and not OPTIONS[scheme] then
    return report("path", ("is an address with %s://; use https://, http:// or s3://"):format(scheme))
  elseif scheme and authority:find "@" then
    return report("path", "holds a user or a password, which would be stored; name a token's variable in token_env")
  elseif exposed then
    local advice = "which would be stored; name a variable for it in query_env"
    return report("path", ("has the secret %s, %s"):format(errors.show(exposed), advice))
  elseif scheme == "http" and (source.token_env or source.query_env) and not is_loopback(authority) then
    return report(
      source.token_env and "token_env" or "query_env",
      "would send a secret unencrypted; use an https:// address"
    )
  end
  local allowed = {}
  for _, list in ipairs(scheme and { http.fields, OPTIONS[scheme] } or {}) do
    for _, one in ipairs(list) do
      allowed[one] = true
    end
  end
  for _, one in ipairs(remote.fields) do
    if source[one[1]] ~= nil and not allowed[one] then
      report(one[1], ("does not apply to %s; remove it"):format(scheme and scheme .. ":// addresses" or "local files"))
    end
  end
end

--- Points the request to where a redirect leads. Its token goes only to the server it was meant for.
---@param request lm.Request
---@param location string
local function follow(request, location)
  local target = require("lm.core.http").resolve(request.url, location) or ""
  local scheme, authority = origin(request.url)
  local next_scheme, next_authority = origin(target)
  if next_scheme ~= scheme or next_authority:find "@" then
    local advice =
      "which is not followed because it changes the scheme or has a user; if you trust it, name it as the path"
    errors.raise(400, "%s redirects to %s, %s", request.name, errors.show(paths.show(target)), advice)
  end
  request.url, request.headers = target, next_authority == authority and request.headers or {}
end

---@param url string
---@param source lm.Declaration
---@return lm.Input
local function download(url, source)
  local request = http.request(url, paths.show(url), source)
  if source.query_env then
    local query = secret.required(source.query_env, "query_env", request.name):gsub("^%?", "")
    url = url:match "^[^#]*"
    request.url = url .. (url:find "%?" and "&" or "?") .. query
  end
  if source.token_env then
    http.add_header(request, "Authorization", "Bearer " .. secret.required(source.token_env, "token_env", request.name))
  end
  for _ = 0, MAX_REDIRECTS do
    local response = http.send(request, source)
    if response.status == 200 then
      return response.body
    elseif not (REDIRECTS[response.status] and response.headers.location) then
      local denied = response.status == 401 or response.status == 403
      local advice = source.token_env and "; check the token in " .. source.token_env or "; name a token in token_env"
      http.refuse(request, response, denied and advice or nil)
    end
    response.body:close()
    follow(request, response.headers.location)
  end
  error(errors.new(400, ("%s redirects more than %d times"):format(request.name, MAX_REDIRECTS)))
end

---@param url string
---@param source lm.Declaration With `remote.fields`.
---@return lm.Input
function remote.open(url, source)
  return origin(url) == "s3" and s3.send(s3.request(url, source), source).body or download(url, source)
end

return remote
