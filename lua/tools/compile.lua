--- `compile.lua FROM TO`: makes TO a copy of the modules in FROM, with the Lua compiled and its line
--- numbers kept. It goes by content and not by dates, so nothing in TO can be stale afterwards.
local lfs = require "lfs"

---@param path string
---@return string?
local function read(path)
  local file <close> = io.open(path, "rb")
  return file and file:read "a"
end

--- A program that starts meanwhile finds the old file or the new one.
---@param path string
---@param content string
local function replace(path, content)
  local file = assert(io.open(path .. ".new", "wb"))
  assert(file:write(content))
  assert(file:close())
  assert(os.rename(path .. ".new", path))
end

---@param folder string
---@return string[]
local function names_in(folder)
  local names = {}
  for name in lfs.dir(folder) do
    names[#names + 1] = name:match "^[^.].*"
  end
  return names
end

---@type table<string, true>
local wanted = {}

---@param from string
---@param to string
local function copy(from, to)
  wanted[to] = true
  if lfs.attributes(from, "mode") == "directory" then
    lfs.mkdir(to)
    for _, name in ipairs(names_in(from)) do
      copy(from .. "/" .. name, to .. "/" .. name)
    end
    return
  end
  local content = from:find "%.lua$" and string.dump(assert(loadfile(from))) or assert(read(from))
  if content ~= read(to) then
    replace(to, content)
  end
end

---@param folder string
local function remove_unwanted(folder)
  for _, name in ipairs(names_in(folder)) do
    local path = folder .. "/" .. name
    if lfs.symlinkattributes(path, "mode") == "directory" then
      remove_unwanted(path)
    end
    assert(wanted[path] or os.remove(path))
  end
end

local from, to = ...
lfs.mkdir(to)
copy(from .. "/lm.lua", to .. "/lm.lua")
copy(from .. "/lm", to .. "/lm")
copy(assert(package.searchpath("argparse", package.path)), to .. "/lm/argparse.lua")
remove_unwanted(to .. "/lm")
