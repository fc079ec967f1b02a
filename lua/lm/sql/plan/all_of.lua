--- One new list with the items of several.
---@generic T
---@param ... T[]
---@return T[]
return function(...)
  local all = {}
  for _, list in ipairs { ... } do
    table.move(list, 1, #list, #all + 1, all)
  end
  return all
end
