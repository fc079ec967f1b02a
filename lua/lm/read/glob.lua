--- Finds the files that a path names: itself, those in a folder, or those that match a pattern.
local errors = require "lm.errors"
local inputs = require "lm.core.input"
local lfs = require "lfs"
local names = require "lm.names"
local paths = require "lm.paths"

local glob = {}

---@param path string
---@return string[]
local function parts_of(path)
  local parts = {}
  for part in path:gmatch "[^/]+" do
    parts[#parts + 1] = part
  end
  return parts
end

--- Whether a name is that of a hidden file, or of the lock that Office keeps beside an open one.
---@param name string
---@return boolean
local function is_hidden(name)
  return name:sub(1, 1) == "." or name:sub(1, 2) == "~$"
end

--- The names in a folder but for hidden ones, in order.
---@param folder string "" is the root.
---@return string[]
local function entries(folder)
  local found = {}
  if lfs.attributes(folder .. "/", "mode") == "directory" then
    local opened, next_entry, listing = pcall(lfs.dir, folder .. "/")
    if not opened then
      errors.raise(400, "%s", next_entry)
    end
    for name in next_entry, listing do
      found[#found + 1] = not is_hidden(name) and name or nil
    end
  end
  table.sort(found)
  return found
end

---@param name string
---@param extensions string[]
---@return boolean
local function has_extension(name, extensions)
  local own = name:lower():gsub("%.gz$", ""):match "%.(%w+)$"
  for _, extension in ipairs(extensions) do
    if own == extension then
      return true
    end
  end
  return false
end

--- Whether `part` is a pattern in `folder`. A name that exists means itself.
---@param folder string
---@param part string
---@return boolean
local function is_pattern(folder, part)
  return part:find "[*?[]" ~= nil and not lfs.attributes(folder .. "/" .. part, "mode")
end

--- Adds to the set `found` the files under `at` that match the parts from `i` on.
---@param at string
---@param parts string[]
---@param i integer
---@param found table<string, true>
local function walk(at, parts, i, found)
  local part = parts[i]
  if not part then
    found[at] = lfs.attributes(at, "mode") == "file" or nil
  elseif not is_pattern(at, part) then
    walk(at .. "/" .. part, parts, i + 1, found)
  else
    for _, name in ipairs(entries(at)) do
      local path = at .. "/" .. name
      if part == "**" and lfs.symlinkattributes(path, "mode") == "directory" then
        walk(path, parts, i, found)
      elseif inputs.matches(part, name) and (part ~= "**" or i == #parts) then
        walk(path, parts, i + 1, found)
      end
    end
    if part == "**" then
      walk(at, parts, i + 1, found)
    end
  end
end

--- The files that an absolute path names, in order.
---@param path string
---@param extensions string[] Which of a folder's files count.
---@return string[]
function glob.files(path, extensions)
  local mode, found = lfs.attributes(path, "mode"), {}
  if mode == "directory" then
    for _, name in ipairs(entries(path)) do
      local file = paths.absolute(name, path)
      found[file] = has_extension(name, extensions) and lfs.attributes(file, "mode") == "file" or nil
    end
  elseif mode then
    return { path }
  else
    walk("", parts_of(path), 1, found)
  end
  return names.sorted(found)
end

--- Whether `path` stands for any number of files rather than for one.
---@param path string
---@return boolean
function glob.is_many(path)
  local mode = lfs.attributes(path, "mode")
  return mode == "directory" or not mode and path:find "[*?[]" ~= nil
end

---@param patterns string[]
---@param i integer
---@param parts string[]
---@param j integer
---@return boolean
local function match(patterns, i, parts, j)
  local pattern, part = patterns[i], parts[j]
  if not pattern or not part then
    return not pattern and not part
  elseif pattern == "**" and (match(patterns, i + 1, parts, j) or match(patterns, i, parts, j + 1)) then
    return true
  end
  return (pattern == part or inputs.matches(pattern, part)) and match(patterns, i + 1, parts, j + 1)
end

--- Whether `path` would name a file put at `file`.
---@param path string
---@param extensions string[]
---@param file string
---@return boolean
function glob.covers(path, extensions, file)
  if lfs.attributes(path, "mode") == "directory" then
    return paths.folder(file) == path and has_extension(file, extensions) and not is_hidden(file:match "[^/]*$")
  end
  return path == file or glob.is_many(path) and match(parts_of(path), 1, parts_of(file), 1)
end

--- Says why `path` names no file, and what may have been meant.
---@param path string
---@param extensions string[]
---@return string
function glob.missing(path, extensions)
  local shown = paths.show(path)
  if lfs.attributes(path, "mode") == "directory" then
    local wanted = table.concat(extensions, " or .")
    return ('the folder %s has no .%s file; for other names use a pattern such as "%s/*.txt"'):format(
      shown,
      wanted,
      shown
    )
  elseif glob.is_many(path) then
    return ("no file matches %s"):format(shown)
  end
  local lost = path
  while not lfs.attributes(paths.folder(lost), "mode") do
    lost = paths.folder(lost)
  end
  local folder = paths.folder(lost)
  local listed, siblings = pcall(entries, folder)
  local nearest = listed and names.nearest(lost:match "[^/]*$", siblings)
  local meant = nearest and paths.show(paths.absolute(nearest, folder) .. path:sub(#lost + 1))
  return ("there is no file %s%s"):format(shown, meant and ("; did you mean %s?"):format(meant) or "")
end

return glob
