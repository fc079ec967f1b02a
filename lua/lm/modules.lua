--- Finds the modules of a folder in which each file is one definition, without loading the others.
local modules = {}

local ROOT = assert(package.searchpath("lm.modules", package.path)):match "^(.*)lm/modules%.lua$"

---@param parent string Such as "lm.write".
---@param name string
---@return any module Nil if there is none of that name.
function modules.find(parent, name)
  local module = name:find "^%l[%l%d_-]*$" and parent .. "." .. name
  return module and (package.loaded[module] or package.searchpath(module, ROOT .. "?.lua") and require(module)) or nil
end

--- The names of a folder's modules, in order.
---@param parent string
---@return string[]
function modules.list(parent)
  local list = {}
  for file in require("lfs").dir(ROOT .. parent:gsub("%.", "/")) do
    list[#list + 1] = file:match "^(%l[%l%d_-]*)%.lua$"
  end
  table.sort(list)
  return list
end

return modules
