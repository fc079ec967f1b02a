--- Takes apart the id of a joined row, which lm.join.rows describes.
local ids = {}

---@param id string
---@return string? left
---@return string? right
function ids.split(id)
  if id:byte() == 0xFF then
    return nil, id:sub(2)
  end
  local left, after = string.unpack("z", id, 2)
  left = left:gsub("\1(.)", { ["\1"] = "\0", ["\2"] = "\1" })
  return left, after <= #id and id:sub(after) or nil
end

return ids
