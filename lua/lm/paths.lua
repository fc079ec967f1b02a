--- File paths: absolute inside lm, and short when shown.
local errors = require "lm.errors"
local lfs = require "lfs"

local paths = {}

--- Whether `path` is an address such as https://... rather than a file.
---@param path string
---@return boolean
function paths.is_url(path)
  return path:find "^%a[%w+.-]*://" ~= nil
end

---@return string
local function current_folder()
  local folder, reason = lfs.currentdir()
  return folder or error(errors.new(500, ("cannot tell the current folder: %s"):format(reason)))
end

--- `path` as seen from `folder`. An address, and "-" for a standard stream, stay as they are.
---@param path string
---@param folder? string Absolute. Default: the current one.
---@return string
function paths.absolute(path, folder)
  if path == "-" or paths.is_url(path) then
    return path
  elseif path:sub(1, 1) ~= "/" then
    path = (folder or current_folder()) .. "/" .. path
  end
  local whole = ""
  for part in path:gmatch "[^/]+" do
    -- After a link, ".." leads somewhere that the text does not tell.
    if part == ".." and lfs.symlinkattributes(whole, "mode") == "directory" and not whole:find "/%.%.$" then
      whole = paths.folder(whole):gsub("/$", "")
    elseif part ~= "." then
      whole = whole .. "/" .. part
    end
  end
  return whole == "" and "/" or whole
end

---@param path string Absolute.
---@return string
function paths.folder(path)
  return path:match "^(.+)/[^/]*$" or "/"
end

--- `path` for a message: relative if it lies under the current folder, and for an address without
--- the parts that may hold secrets.
---@param path string
---@return string
function paths.show(path)
  if path == "-" then
    return "stdin"
  elseif paths.is_url(path) then
    return (path:gsub("://[^/]*@", "://"):gsub("[?#].*", ""))
  end
  local here = (lfs.currentdir() or "") .. "/"
  return path:sub(1, #here) == here and path:sub(#here + 1) or path
end

return paths
