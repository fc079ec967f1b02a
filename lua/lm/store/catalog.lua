--- What a store knows of: its nodes, and the manifests that declared them.
local checksums = require "lm.store.checksums"
local errors = require "lm.errors"
local home = require "lm.store.home"
local json = require "lm.store.json"
local names = require "lm.names"

---@class lm.Node
---@field id? integer
---@field place string What it fills: a table's name, or an export's target. No two nodes share one.
---@field name string
---@field kind string
---@field declaration lm.Declaration As stored: `true` stands where it had a function.
---@field inputs table<string, string> The places it reads, by the names its declaration uses.
---@field fingerprint string Of the declaration, its functions included.
---@field needs_code integer 1 if the stored declaration is not the whole of it.
---@field manifest? integer
---@field state lm.State

--- What a node's last computation left. A kind of node may add fields of its own.
---@class lm.State
---@field table? lm.StoredTable
---@field version? integer Rises whenever its rows may have changed.
---@field basis? string The fingerprint and the inputs' versions that it was computed from.
---@field fingerprint? string
---@field stats? table
---@field history? lm.History
---@field indexes? table<string, lm.StoredTable> The entries of its stored indexes, by name.
---@field [string] any

---@class lm.Manifest
---@field path string
---@field text string
---@field modules table<string, string> The text of each module beside it, by its path from there.
---@field sought? table<string, true> Gets every such path that a run of it tries.

---@class lm.Catalog
---@field nodes lm.Node[] In the order first declared.
---@field private store_name string
---@field private database lm.Database
---@field private move? lm.Move
local Catalog = {}
Catalog.__index = Catalog

local DECODED = { declaration = true, inputs = true, state = true }

--- Valid for as long as the session is. A node's JSON fields are read when first used.
---@param session lm.Session
---@return lm.Catalog
function Catalog.load(session)
  checksums.verify(session.database, "nodes")
  local database, move = session.database, home.move(session)
  local lazy = {}
  function lazy.__index(node, key)
    if DECODED[key] then
      local text = checksums.row(database, "nodes", key, node.id)[key]
      node[key] = json.decode(database, home.json(move, text))
      return node[key]
    end
  end
  local nodes = database:run "SELECT id, place, name, kind, fingerprint, needs_code, manifest FROM nodes ORDER BY id"
  for _, node in ipairs(nodes) do
    node.place, node.name = home.path(move, node.place), home.path(move, node.name)
    setmetatable(node, lazy)
  end
  return setmetatable({ nodes = nodes, database = database, move = move, store_name = session.store.name }, Catalog)
end

--- The same for a session that writes: if the project has moved, the store takes its new paths.
---@param session lm.Session
---@return lm.Catalog
function Catalog.load_to_write(session)
  local catalog, database = Catalog.load(session), session.database
  if catalog.move then
    for _, node in ipairs(catalog.nodes) do
      catalog:save(node)
    end
    for _, kept in ipairs(database:run "SELECT id, path FROM manifests") do
      database:run("UPDATE manifests SET path = ? WHERE id = ?", home.path(catalog.move, kept.path), kept.id)
    end
    catalog.move = nil
  end
  home.record(session)
  return catalog
end

---@param place string
---@return lm.Node?
function Catalog:at(place)
  for _, node in ipairs(self.nodes) do
    if node.place == place then
      return node
    end
  end
end

--- The node called by its name or its table's, in any letter case. An exact spelling wins.
---@param name string
---@param accept? fun(node: lm.Node): boolean
---@return lm.Node?
function Catalog:lookup(name, accept)
  local folded, exact, loose = names.caseless(name), {}, {}
  for _, node in ipairs(self.nodes) do
    if not accept or accept(node) then
      if node.place == name then
        return node
      elseif node.name == name then
        exact[#exact + 1] = node
      elseif names.caseless(node.name) == folded or node.place == folded then
        loose[#loose + 1] = node
      end
    end
  end
  local found = #exact > 0 and exact or loose
  if #found > 1 then
    local a, b = found[1], found[2]
    errors.raise(
      400,
      "%s could be %s %s or %s %s; say %s or %s",
      name,
      a.kind,
      a.name,
      b.kind,
      b.name,
      a.place,
      b.place
    )
  end
  return found[1]
end

--- What to say after "there is no NAME".
---@param name string
---@param kind? string
---@return string
function Catalog:advice(name, kind)
  local candidates = {}
  for _, node in ipairs(self.nodes) do
    if kind == nil and node.kind ~= "export" or node.kind == kind then
      candidates[#candidates + 1] = name:find "^[tv]_" and node.place or node.name
    end
  end
  local none = "%s has none yet: make them with lm build MANIFEST, or name another store with --store"
  return #candidates > 0 and names.advice(name, candidates) or none:format(self.store_name)
end

--- The same as `lookup`, but raises if there is none.
---@param name any
---@param kind? string
---@return lm.Node
function Catalog:find(name, kind)
  if type(name) ~= "string" then
    errors.raise(400, "got %s; use the name of a table", errors.show(name))
  end
  local node = self:lookup(name, kind and function(node)
    return node.kind == kind
  end)
  local other = not node and self:lookup(name)
  if other then
    errors.raise(
      404,
      "there is no %s called %s, only the %s; `lm list` shows all",
      kind,
      errors.show(name),
      other.kind == "derive" and "derived table" or other.kind
    )
  elseif not node then
    errors.raise(404, "there is no %s called %s; %s", kind or "table", errors.show(name), self:advice(name, kind))
  end
  return node --[[@as lm.Node]]
end

--- The table of the node that `find` finds. Raises if it has none yet.
---@param name any
---@param kind? string
---@return lm.StoredTable
function Catalog:table(name, kind)
  local node = self:find(name, kind)
  if node.kind == "export" then
    errors.raise(400, "%s is an export, not a table; read %s", node.name, (select(2, next(node.inputs))))
  elseif not node.state.table then
    errors.raise(409, "%s has no rows yet; run the source connectors first, or lm build its manifest", node.name)
  end
  return node.state.table
end

--- The nodes that read `place`.
---@param place string
---@return lm.Node[]
function Catalog:readers(place)
  local readers = {}
  for _, node in ipairs(self.nodes) do
    for _, input in pairs(node.inputs) do
      if input == place then
        readers[#readers + 1] = node
        break
      end
    end
  end
  return readers
end

---@param node lm.Node
function Catalog:save(node)
  local _, id = self.database:run(
    "INSERT OR REPLACE INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    node.id,
    node.place,
    node.name,
    node.kind,
    (json.encode(node.declaration)),
    (json.encode(node.inputs)),
    node.fingerprint,
    node.needs_code,
    node.manifest,
    (json.encode(node.state))
  )
  node.id = id
end

---@param node lm.Node
function Catalog:remove(node)
  self.database:run("DELETE FROM nodes WHERE id = ?", node.id)
  for i, other in ipairs(self.nodes) do
    if other == node then
      table.remove(self.nodes, i)
    end
  end
  self:forget_unused_manifests()
end

---@param manifest lm.Manifest
---@return integer id
function Catalog:keep_manifest(manifest)
  local values = { manifest.path, manifest.text, (json.encode(manifest.modules)) }
  local kept =
    self.database:run("SELECT id FROM manifests WHERE (path, text, modules) = (?, ?, ?)", table.unpack(values))
  return kept[1] and kept[1].id
    or select(2, self.database:run("INSERT INTO manifests VALUES (NULL, ?, ?, ?)", table.unpack(values)))
end

---@param id integer
---@return lm.Manifest
function Catalog:manifest(id)
  checksums.verify(self.database, "manifests")
  local manifest = checksums.row(self.database, "manifests", "path, text, modules", id)
  manifest.path, manifest.modules = home.path(self.move, manifest.path), json.decode(self.database, manifest.modules)
  return manifest
end

function Catalog:forget_unused_manifests()
  self.database:run "DELETE FROM manifests WHERE id NOT IN (SELECT manifest FROM nodes WHERE manifest NOT NULL)"
end

return Catalog
