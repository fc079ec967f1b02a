--- Refuses to write a file over something that lm reads.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local lfs = require "lfs"
local paths = require "lm.paths"

---@param a string
---@param b string
---@return boolean
local function same_file(a, b)
  local one, other = lfs.attributes(a), lfs.attributes(b)
  return a == b or one ~= nil and other ~= nil and one.dev == other.dev and one.ino == other.ino
end

---@param node lm.Node
---@param path string
---@return boolean
local function reads(node, path)
  local from = node.kind == "connector" and node.declaration.from
  local source = from and declare.definition("source", from._kind) or {}
  local listed, files = pcall(source.files or error, from)
  for _, file in ipairs(listed and files or {}) do
    if same_file(file, path) then
      return true
    end
  end
  return from and from.path == path or source.claims ~= nil and source.claims(from, path)
end

---@param store lm.Store
---@param catalog lm.Catalog
---@param path string Absolute, or an address.
---@param shared? string The kind of source that may read other parts of the file.
return function(store, catalog, path, shared)
  local function refuse(what)
    errors.raise(400, "cannot export to %s: it is %s; choose another path", paths.show(path), what)
  end
  for _, suffix in ipairs { "", "-wal", "-shm", "-journal", "-unfinished" } do
    if same_file(store.path .. suffix, path) then
      refuse "the store"
    end
  end
  for _, node in ipairs(catalog.nodes) do
    if reads(node, path) and node.declaration.from._kind ~= shared then
      refuse("an input of connector " .. node.name)
    elseif same_file(node.declaration._where:match "^(.*):" or "", path) then
      refuse "a manifest"
    end
  end
end
