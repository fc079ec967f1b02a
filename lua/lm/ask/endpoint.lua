--- An OpenAI-compatible chat endpoint that the user has named.
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local http = require "lm.remote.http"
local remote = require "lm.read.remote"
local secret = require "lm.remote.secret"
local sqlite = require "lm.core.sqlite"
local write = require "lm.core.write"

local endpoint = {}

local KEY_VARIABLE, LONGEST_ANSWER, PATIENCE = "LM_ASK_KEY", 4 << 20, 300

local COMPLETION = [[SELECT ?1 ->> '$.choices[0].message.content' AS content,
  ?1 ->> '$.choices[0].finish_reason' AS ending, ?1 ->> '$.error.message' AS error WHERE json_valid(?1)]]

---@type lm.Field[]
endpoint.fields = {
  { "endpoint", field.text, "" },
  { "model", field.text, "" },
  { "key_env", secret.variable, "" },
  { "ca_file", field.path, "" },
}

---@alias lm.Message { role: string, content: string }

---@param options lm.AskOptions
---@return lm.Request
---@return string? key
local function request_for(options)
  local url = options.endpoint
    or secret.optional "LM_ASK_ENDPOINT"
    or error(
      errors.new(
        400,
        "ask: there is no default endpoint; name an OpenAI-compatible one with --endpoint or LM_ASK_ENDPOINT"
      )
    )
  local scheme, authority = remote.origin(url)
  if scheme ~= "https" and scheme ~= "http" or authority:find "@" then
    errors.raise(400, "ask: the endpoint must be an address such as https://HOST/v1, without a user or a password")
  end
  local key = options.key_env and secret.required(options.key_env, "--key-env", "ask") or secret.optional(KEY_VARIABLE)
  if key and scheme == "http" and not remote.is_loopback(authority) then
    errors.raise(400, "ask: the key would be sent unencrypted; use an https:// endpoint")
  end
  local base, query = url:match "^([^?#]*)([^#]*)"
  base = base:gsub("/+$", ""):gsub("/chat/completions$", "") .. "/chat/completions"
  local request = http.request(base .. query, base, { timeout = PATIENCE, ca_file = options.ca_file })
  http.add_header(request, "Content-Type", "application/json")
  if key then
    http.add_header(request, "Authorization", "Bearer " .. key)
  end
  return request, key
end

---@param response lm.Response
---@return { content: any, ending: any, error: any }
local function read_completion(response)
  local body <close> = response.body
  local parser <close> = sqlite.open(":memory:", "the answer", "create")
  return parser:run(COMPLETION, require("lm.core.http").text(body, LONGEST_ANSWER))[1] or {}
end

--- Checks the options, and gives a function that completes a chat.
---@param options lm.AskOptions
---@return fun(messages: lm.Message[]): string
function endpoint.open(options)
  local request, key = request_for(options)
  local model = options.model
    or secret.optional "LM_ASK_MODEL"
    or error(errors.new(400, "ask: name the endpoint's model with --model or LM_ASK_MODEL"))
  return function(messages)
    local parts = {}
    for i, message in ipairs(messages) do
      parts[i] = ('{"role": "%s", "content": %s}'):format(message.role, write.json_string(message.content))
    end
    request.body = ('{"model": %s, "messages": [%s]}'):format(write.json_string(model), table.concat(parts, ", "))
    local response = http.send(request, { retries = 1 })
    local completion = read_completion(response)
    if response.status == 401 or response.status == 403 then
      http.refuse(request, response, "; check the key in " .. (options.key_env or KEY_VARIABLE))
    elseif response.status ~= 200 then
      local said = type(completion.error) == "string" and not (key and completion.error:find(key, 1, true))
      http.refuse(request, response, said and ": " .. errors.show(completion.error) or nil)
    elseif type(completion.content) ~= "string" or not utf8.len(completion.content) then
      errors.raise(500, "%s: the answer is not a chat completion; check the endpoint", request.name)
    elseif completion.ending == "length" then
      errors.raise(500, "%s: the answer was cut short; ask something simpler, or use another model", request.name)
    end
    return completion.content
  end
end

return endpoint
