--- Starts the server. Its workers are given the tokens' digests, and never the tokens.
local Catalog = require "lm.store.catalog"
local errors = require "lm.errors"
local httpd = require "lm.core.httpd"
local json = require "lm.store.json"
local schema = require "lm.store.schema"
local secret = require "lm.core.secret"
local settings = require "lm.settings"

---@class lm.ServeOptions
---@field port? integer Default: any that is free.
---@field timeout? integer Seconds for each request.
---@field tokens? string[][] The scopes of each token. Default: one token, which sees everything.

---@class lm.Server
---@field url string
---@field tokens { token: string, link: string, scopes: string[]? }[]
---@field close fun() Stops it. So does leaving a `<close>` variable's scope.
local Server = {}

function Server:__close()
  self.close()
end

---@class lm.Grant
---@field digest string
---@field scopes? string[]

---@class lm.Served
---@field store string
---@field memory integer
---@field grants lm.Grant[]

local TIMEOUT = 60

local WORKER = [[
local served
package.path, package.cpath, served = ...
return require "lm.serve.worker"(served)]]

---@param store lm.Store
---@param audiences string[][]
local function check(store, audiences)
  if store.path == ":memory:" then
    errors.raise(400, "a store in memory cannot be served; open one in a file")
  elseif not store:exists() then
    errors.raise(404, "there is no store at %s; lm build MANIFEST makes one", store.name)
  end
  local session <close> = store:read()
  local catalog = Catalog.load(session)
  for _, scopes in ipairs(audiences) do
    for _, scope in ipairs(scopes) do
      schema(catalog, scope)
    end
  end
end

---@param store lm.Store
---@param options lm.ServeOptions
---@return lm.Server
return function(store, options)
  check(store, options.tokens or {})
  local tokens, served = {}, { store = store.path, memory = settings.memory, grants = {} }
  for i = 1, options.tokens and #options.tokens or 1 do
    tokens[i] = { token = secret.token(), scopes = options.tokens and options.tokens[i] }
    served.grants[i] = { digest = secret.digest(tokens[i].token), scopes = tokens[i].scopes }
  end
  local listener, port = httpd.start(
    options.port or 0,
    options.timeout or TIMEOUT,
    WORKER,
    package.path,
    package.cpath,
    (json.encode(served))
  )
  local server = { url = "http://127.0.0.1:" .. port, tokens = tokens }
  for _, token in ipairs(tokens) do
    -- A browser sends what follows "#" to no server, and puts it in no referrer.
    token.link = ("%s/#token=%s"):format(server.url, token.token)
  end
  function server.close()
    listener:close()
  end
  return setmetatable(server, Server)
end
