--- Reads the hidden `members` of an entity's row: `for source_number, id in members(list) do`.

---@param list string
---@param at integer
---@return integer number
---@return integer after
local function varint(list, at)
  local number, shift = 0, 0
  repeat
    local byte = list:byte(at)
    number, shift, at = number | (byte & 127) << shift, shift + 7, at + 1
  until byte < 128
  return number, at
end

---@param list string
---@return fun(): integer?, string
return function(list)
  local at = 1
  return function()
    if at > #list then
      return nil, ""
    end
    local source, size
    source, at = varint(list, at)
    size, at = varint(list, at)
    at = at + size
    return source, list:sub(at - size, at - 1)
  end
end
