--- Finds the files that a build depends on.
local Run = require "lm.hub.run"
local apply = require "lm.hub.apply"
local declare = require "lm.manifest.declare"
local evaluate = require "lm.manifest.evaluate"
local graph = require "lm.store.graph"
local load = require "lm.manifest.load"
local paths = require "lm.paths"

---@param path string
---@param files string[]
local function add_manifest(path, files)
  files[#files + 1] = path
  local readable, manifest = pcall(evaluate.read, path)
  if readable then
    manifest.sought = {}
    evaluate.run(manifest)
    for module in pairs(manifest.sought) do
      files[#files + 1] = paths.folder(manifest.path) .. "/" .. module
    end
  end
end

---@param hub lm.Hub
---@param manifests string[]
---@return fun(): string[]
return function(hub, manifests)
  local code, sources = {}, {}
  for _, path in ipairs(manifests) do
    add_manifest(path, code)
  end
  -- The build itself reports what is wrong.
  pcall(Run.rehearse, hub, function(run)
    for _, node in ipairs(graph.with_ancestors(run.catalog, apply.enter(run.catalog, load.given(manifests)))) do
      sources[#sources + 1] = node.kind == "connector" and node.declaration.from or nil
    end
  end)
  return function()
    local files = { table.unpack(code) }
    for _, from in ipairs(sources) do
      local listed, own = pcall(declare.definition("source", from._kind).files or error, from)
      table.move(listed and own or {}, 1, listed and #own or 0, #files + 1, files)
    end
    return files
  end
end
