--- JSON for the page and the API, into which what the writers have spelled goes as it is.
local names = require "lm.names"
local write = require "lm.core.write"

local json = {}

local Spelled = {}

--- Marks text that is JSON already.
---@param text string
---@return table
function json.spelled(text)
  return setmetatable({ text }, Spelled)
end

--- An empty table is a list, and an object's members come in the order of their names.
---@param value string|integer|boolean|table
---@return string
function json.encode(value)
  if type(value) == "string" then
    return write.json_string(value)
  elseif type(value) ~= "table" then
    return tostring(value)
  elseif getmetatable(value) == Spelled then
    return value[1]
  end
  local parts = {}
  if value[1] ~= nil or not next(value) then
    for i, item in ipairs(value) do
      parts[i] = json.encode(item)
    end
    return "[" .. table.concat(parts, ", ") .. "]"
  end
  for i, name in ipairs(names.sorted(value)) do
    parts[i] = write.json_string(name) .. ": " .. json.encode(value[name])
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

--- Gives each row of a flow as `-o jsonl` spells it, with the value of one more slot.
---@param flow lm.Flow
---@param slot? integer
---@param take fun(row: table, size: integer, value: any)
function json.rows(flow, slot, take)
  local output, waiting = {}, {}
  if slot then
    -- A batch that has been spelled has no slots left.
    flow:each(function(batch)
      waiting[#waiting + 1] = batch:values(slot)
    end)
  end
  function output.write(_, batch)
    local values, at = table.remove(waiting, 1) or {}, 0
    for line in batch:bytes():gmatch "[^\n]+" do
      at = at + 1
      take(json.spelled(line), #line, values[at])
    end
    return true
  end
  require("lm.write.jsonl").write(flow, output, {})
end

return json
