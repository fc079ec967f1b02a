--- Brings declarations into a catalog.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local graph = require "lm.store.graph"
local json = require "lm.store.json"
local paths = require "lm.paths"

local apply = {}

---@param catalog lm.Catalog
---@param declared lm.Declared
---@return lm.Node
local function enter(catalog, declared)
  local declaration = declared.declaration
  local node = catalog:at(declared.place)
  if not node then
    local blank = { place = declared.place, kind = declaration._kind, state = {} }
    node = blank --[[@as lm.Node]]
    table.insert(catalog.nodes, node)
  elseif node.kind ~= declaration._kind then
    local message = "%s: %s is already filled by %s %s; choose another name, or first: lm delete %s"
    errors.raise(409, message, declare.where(declaration), node.place, node.kind, node.name, node.place)
  end
  node.name = declaration.name or paths.show(declared.place)
  node.declaration, node.fingerprint, node.inputs = declaration, declared.fingerprint, {}
  node.needs_code = select(2, json.encode(declaration)) and 0 or 1
  return node
end

---@param catalog lm.Catalog
---@param node lm.Node
local function resolve_inputs(catalog, node)
  local wanted = declare.definition("node", node.kind).inputs(node.declaration)
  for _, name in ipairs(node.declaration._looks_up or {}) do
    wanted[#wanted + 1] = catalog:lookup(name) ~= node and name or nil
  end
  for place in pairs(node.state.fingerprint == node.fingerprint and node.state.looked_up or {}) do
    wanted[#wanted + 1] = catalog:at(place) and place
  end
  for _, name in ipairs(wanted) do
    local input = catalog:lookup(name, function(other)
      return other ~= node and other.kind ~= "export"
    end) or catalog:lookup(name)
    if not input then
      local message = "%s %s: the table %s does not exist yet; declare and run the source connectors first (%s)"
      errors.raise(409, message, declare.where(node.declaration), node.name, errors.show(name), catalog:advice(name))
    end
    node.inputs[name] = input and input.place
  end
end

--- Says which nodes another manifest now declares differently: two that share a store may use one
--- name by accident.
---@param catalog lm.Catalog
---@param declarations lm.Declared[]
---@param notify fun(message: string)
function apply.note_takeovers(catalog, declarations, notify)
  for _, declared in ipairs(declarations) do
    local node = catalog:at(declared.place)
    if node and node.manifest and declared.manifest and node.fingerprint ~= declared.fingerprint then
      local earlier, now = paths.show(catalog:manifest(node.manifest).path), paths.show(declared.manifest.path)
      if earlier ~= now then
        notify(("%s %s came from %s, and %s declares it differently"):format(node.kind, node.name, earlier, now))
      end
    end
  end
end

--- Enters the declarations in the catalog, in memory only, and returns their nodes.
---@param catalog lm.Catalog
---@param declarations lm.Declared[]
---@return lm.Node[]
function apply.enter(catalog, declarations)
  local nodes = {}
  for i, declared in ipairs(declarations) do
    nodes[i] = enter(catalog, declared)
  end
  for _, node in ipairs(nodes) do
    resolve_inputs(catalog, node)
  end
  graph.with_ancestors(catalog, nodes)
  return nodes
end

--- Stores what `enter` entered. An export goes when its manifest no longer has it; a table stays
--- until it is deleted.
---@param catalog lm.Catalog
---@param declarations lm.Declared[]
---@param nodes lm.Node[]
---@param notify fun(message: string) Is told of each such table, once.
---@return table<lm.Node, string> left_over The tables that stay, with what to say of each.
function apply.save(catalog, declarations, nodes, notify)
  local ids, applied, saved = {}, {}, {}
  for i, node in ipairs(nodes) do
    local manifest = declarations[i].manifest
    if manifest and not ids[manifest] then
      ids[manifest], applied[manifest.path] = catalog:keep_manifest(manifest), true
    end
    node.manifest, node.state.left_over, saved[node] = ids[manifest], nil, true
    catalog:save(node)
  end
  local left_over = {}
  for i = #catalog.nodes, 1, -1 do
    local node = catalog.nodes[i]
    local path = not saved[node] and node.manifest and catalog:manifest(node.manifest).path
    if applied[path] and node.kind == "export" then
      catalog:remove(node)
    elseif path and applied[path] then
      local advice = "%s no longer declares %s, which stays in the store until: lm delete %s"
      left_over[node] = advice:format(paths.show(path), node.name, node.place)
      if not node.state.left_over then
        node.state.left_over = true
        catalog:save(node)
        notify(left_over[node])
      end
    end
  end
  catalog:forget_unused_manifests()
  return left_over
end

return apply
