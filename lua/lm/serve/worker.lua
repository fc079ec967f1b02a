--- Answers requests, in a Lua state of its own. Each one opens the store anew, and reads one state of it.
local Catalog = require "lm.store.catalog"
local Store = require "lm.store.file"
local errors = require "lm.errors"
local json = require "lm.view.json"
local parameters = require "lm.serve.parameters"
local routes = require "lm.serve.routes"
local secret = require "lm.core.secret"
local settings = require "lm.settings"

--- With any port, which a tunnel may change. A page from elsewhere can only come under its own name.
local HOSTS = { ["127.0.0.1"] = true, localhost = true, ["[::1]"] = true }
local MOST_ADDRESS = 8192

---@param request lm.HttpRequest
local function check(request)
  local size = #request.path
  for _, parameter in ipairs(request.parameters) do
    size = size + #parameter.name + #parameter.value + 2
  end
  if not HOSTS[(request.host or ""):lower():gsub(":%d+$", "")] then
    errors.raise(403, "Host: got %s; use 127.0.0.1 or localhost", errors.show(request.host or ""))
  elseif request.method ~= "GET" and request.method ~= "HEAD" then
    errors.raise(405, "got the method %s; this API only reads, so use GET", errors.show(request.method))
  elseif request.has_body then
    errors.raise(413, "the request has a body; send none")
  elseif size > MOST_ADDRESS then
    errors.raise(414, "the address has %d bytes; use at most %d", size, MOST_ADDRESS)
  end
end

---@param grants lm.Grant[]
---@param request lm.HttpRequest
---@return lm.Grant
local function grant_for(grants, request)
  local scheme, token = (request.authorization or ""):match "^(%a+) +(%S+) *$"
  if not scheme or scheme:lower() ~= "bearer" then
    errors.raise(401, "there is no token; send the one that lm serve printed as Authorization: Bearer TOKEN")
  end
  local digest = secret.digest(token)
  for _, grant in ipairs(grants) do
    if secret.same(grant.digest, digest) then
      return grant
    end
  end
  error(errors.new(401, "the token is wrong, or from an earlier lm serve; use the one that it printed last"))
end

--- A catalog with only the tables in some scopes. What it lacks no route, message or advice can name.
---@param session lm.Session
---@param scopes? string[] Default: all tables.
---@return lm.Catalog
local function catalog_within(session, scopes)
  local catalog, granted, nodes = Catalog.load(session), {}, {}
  for _, scope in ipairs(scopes or {}) do
    granted[scope] = true
  end
  for _, node in ipairs(catalog.nodes) do
    local within = not scopes
    for _, scope in ipairs(scopes and node.declaration.scopes or {}) do
      within = within or granted[scope]
    end
    nodes[#nodes + 1] = within and node.kind ~= "export" and node or nil
  end
  catalog.nodes = nodes
  return catalog
end

---@param served lm.Served
---@param request lm.HttpRequest
---@return string body
---@return string? policy If it is the page.
local function answer(served, request)
  check(request)
  if request.path == "/" then
    return require("lm.view.page").make()
  end
  local grant = grant_for(served.grants, request)
  local route, name = routes.find(request.path)
  local given = parameters.read(route.parameters, request.parameters)
  local store = Store.open(served.store)
  local _store <close> = setmetatable({}, {
    __close = function()
      store:close()
    end,
  })
  local session <close> = store:read()
  given.name = name
  return json.encode(route.answer(session, catalog_within(session, grant.scopes), given)) .. "\n"
end

--- A failure of ours goes to the server's terminal, because its words may tell of anything.
---@param failure any
---@return integer status
---@return string body
local function refusal(failure)
  if not errors.is(failure) or failure.status >= 500 then
    io.stderr:write(tostring(failure) .. "\n")
    failure = errors.new(500, "the server failed; its terminal says why")
  end
  return failure.status, json.encode { status = failure.status, error = errors.escaped(failure.message) } .. "\n"
end

---@param spelled string An lm.Served as JSON.
---@return lm.HttpHandler
return function(spelled)
  local parser <close> = require("lm.core.sqlite").open(":memory:", "the settings", "create")
  local served = require("lm.store.json").decode(parser, spelled)
  settings.memory = served.memory
  return function(request)
    local status, answered, body, policy = 200, xpcall(answer, errors.traced, served, request)
    if not answered then
      status, body = refusal(body)
    end
    local headers = {
      ["Content-Type"] = policy and "text/html; charset=utf-8" or "application/json",
      ["Content-Security-Policy"] = (policy or "default-src 'none'") .. "; frame-ancestors 'none'",
      ["Cache-Control"] = "no-store",
      ["Referrer-Policy"] = "no-referrer",
      ["X-Content-Type-Options"] = "nosniff",
      ["WWW-Authenticate"] = status == 401 and "Bearer" or nil,
      Allow = status == 405 and "GET, HEAD" or nil,
    }
    return status, headers, body
  end
end
