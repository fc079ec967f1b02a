--- The folder beside a store that holds its search indexes, one file a table.
local lfs = require "lfs"
local system = require "lm.core.system"

local folder = {}

---@param store lm.Store
---@return string
function folder.path(store)
  return (system.real_path(store.path) or store.path) .. "-search"
end

---@param store lm.Store
---@param place string
---@return string
function folder.file(store, place)
  return ("%s/%s.index"):format(folder.path(store), system.hash(place))
end

--- Removes every index, finished or not.
---@param store lm.Store
function folder.remove(store)
  local path = folder.path(store)
  if not store.memory and lfs.attributes(path, "mode") == "directory" then
    for name in lfs.dir(path) do
      if name:find "^%x+%.index" then
        os.remove(path .. "/" .. name)
      end
    end
    lfs.rmdir(path)
  end
end

return folder
