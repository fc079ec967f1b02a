--- Reads the hidden `members` and `choices` of an entity's row, which core/fuse/fuse.h describes.
local members = {}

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

--- `for source_number, id in members.each(list) do`
---@param list string
---@return fun(): integer?, string
function members.each(list)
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

--- The number of the member that a rule chose for a column. Nil if that is the first with a value.
---@param choices string?
---@param position integer
---@return integer?
function members.chosen(choices, position)
  local at = 1
  while choices and at <= #choices do
    local column, member
    column, at = varint(choices, at)
    member, at = varint(choices, at)
    if column == position then
      return member
    end
  end
end

return members
