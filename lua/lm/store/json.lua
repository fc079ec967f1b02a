--- The catalog's plain data as JSON. SQLite parses it.
local names = require "lm.names"

local json = {}

---@param text string
---@return string
local function quoted(text)
  return '"' .. text:gsub('[%c"\\]', function(byte)
    return ("\\u%04x"):format(byte:byte())
  end) .. '"'
end

---@param value any
---@param lost fun(): string
---@return string
local function encode(value, lost)
  if type(value) == "string" and not value:find "%z" then
    return quoted(value)
  elseif type(value) == "boolean" or math.type(value) == "integer" then
    return tostring(value)
  elseif type(value) ~= "table" then
    return lost()
  end
  local parts, count, named = {}, 0, 0
  for key in pairs(value) do
    count, named = count + 1, named + (type(key) == "string" and 1 or 0)
  end
  if count > 0 and named == count then
    for i, key in ipairs(names.sorted(value)) do
      parts[i] = quoted(key) .. ":" .. encode(value[key], lost)
    end
    return "{" .. table.concat(parts, ",") .. "}"
  end
  for i, item in ipairs(value) do
    parts[i] = encode(item, lost)
  end
  return #parts == count and "[" .. table.concat(parts, ",") .. "]" or lost()
end

--- What JSON cannot hold exactly, such as a function, is written as `true`.
---@param value any
---@return string text
---@return boolean whole Whether nothing was.
function json.encode(value)
  local whole = true
  local text = encode(value, function()
    whole = false
    return "true"
  end)
  return text, whole
end

---@param database lm.Database
---@param text string
---@return any
function json.decode(database, text)
  local containers, root = {}, nil
  for _, node in ipairs(database:run("SELECT id, parent, key, type, atom FROM json_tree(?)", text)) do
    local value = node.atom
    if node.type == "object" or node.type == "array" then
      value = {}
      containers[node.id] = value
    elseif node.type == "true" or node.type == "false" then
      value = node.type == "true"
    end
    if node.parent then
      local parent = containers[node.parent]
      parent[type(node.key) == "number" and node.key + 1 or node.key] = value
    else
      root = value
    end
  end
  return root
end

return json
