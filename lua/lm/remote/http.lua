--- HTTP requests that are tried again when the trouble may pass. That happens only before any of a
--- body has been handed on, so two answers are never spliced.
local errors = require "lm.errors"
local field = require "lm.manifest.field"

local http = {}

local DEFAULT_TIMEOUT, DEFAULT_RETRIES = 60, 3
local FIRST_PAUSE_MS, LONGEST_PAUSE_MS = 250, 30000
local PASSING = { [408] = true, [429] = true, [500] = true, [502] = true, [503] = true, [504] = true }

---@type lm.Field[]
http.fields = {
  { "timeout", field.integer(1, 86400), "How many seconds the server may stay silent. Default: 60." },
  { "retries", field.integer(0, 10), "How often a request is repeated if the server is busy or away. Default: 3." },
  { "ca_file", field.path, "A PEM file with the certificate of a private authority to trust." },
}

--- A request with the settings of a declaration.
---@param url string
---@param name string What messages call it.
---@param declaration table With `http.fields`.
---@return lm.Request
function http.request(url, name, declaration)
  local timeout = declaration.timeout or DEFAULT_TIMEOUT
  return { url = url, name = name, headers = {}, timeout = timeout, ca_file = declaration.ca_file }
end

--- Adds a header. Its value may be a secret, so it is never shown.
---@param request lm.Request
---@param name string
---@param value string
function http.add_header(request, name, value)
  if value:find "%c" then
    errors.raise(400, "%s: the value for the %s header holds a line end or the like; remove it", request.name, name)
  end
  table.insert(request.headers, name .. ": " .. value)
end

---@class lm.Response
---@field body lm.Input
---@field status integer
---@field headers table<string, string> By their names in lower case.

---@param request lm.Request
---@return lm.Response
local function send_once(request)
  local body, status, given = require("lm.core.http").send(request)
  local headers = {}
  for name, value in pairs(given) do
    headers[name:lower()] = value
  end
  return { body = body, status = status, headers = headers }
end

--- Sends a request that does no harm if repeated. The caller closes the answer's body.
---@param request lm.Request
---@param declaration table With `http.fields`.
---@return lm.Response
function http.send(request, declaration)
  for tried = 0, (declaration.retries or DEFAULT_RETRIES) - 1 do
    local sent, response = pcall(send_once, request)
    local pause = FIRST_PAUSE_MS << tried
    if sent and not PASSING[response.status] then
      return response
    elseif sent then
      response.body:close()
      local asked = tonumber((response.headers["retry-after"] or ""):match "^%d%d?%d?%d?$")
      pause = asked and asked * 1000 or pause
    elseif not errors.is(response) or response.status ~= 500 then
      error(response, 0)
    end
    require("lm.core.http").pause(math.min(pause, LONGEST_PAUSE_MS) --[[@as integer]])
  end
  return send_once(request)
end

--- Raises the error for an answer that was not the one wanted.
---@param request lm.Request
---@param response lm.Response
---@param remark? string Follows the status.
function http.refuse(request, response, remark)
  response.body:close()
  local status = response.status
  local ours = (status == 404 or status == 410) and 404 or (PASSING[status] or status >= 500) and 500 or 400
  errors.raise(ours, "%s: the server answered %d%s", request.name, status, remark or "")
end

return http
