--- The hub's methods that change a store.
local Run = require "lm.hub.run"
local apply = require "lm.hub.apply"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local graph = require "lm.store.graph"
local names = require "lm.names"
local refresh = require "lm.hub.refresh"

local changing = {}

---@generic T
---@param list T[]
---@return table<T, boolean>
local function set_of(list)
  local set = {}
  for _, item in ipairs(list) do
    set[item] = true
  end
  return set
end

--- Runs the manifests, then `work` in a transaction that has stored their declarations.
---@param hub lm.Hub
---@param manifests string|table
---@param options lm.RunOptions?
---@param work fun(run: lm.Run, nodes: lm.Node[])
---@return lm.Summary
local function applying(hub, manifests, options, work)
  local declarations = require("lm.manifest.load").given(manifests)
  return Run.perform(hub, options, function(run)
    run:remember(declarations)
    apply.note_takeovers(run.catalog, declarations, hub.notify)
    local nodes = apply.enter(run.catalog, declarations)
    run.left_over = apply.save(run.catalog, declarations, nodes, hub.notify)
    work(run, nodes)
  end)
end

---@param hub lm.Hub
---@param manifests string|table
---@param options? lm.RunOptions
---@return lm.Summary
function changing.build(hub, manifests, options)
  return applying(hub, manifests, options, function(run, nodes)
    local involved = set_of(graph.with_ancestors(run.catalog, nodes))
    local function is_due(node)
      local outdated = declare.definition("node", node.kind).outdated
      local state = node.state
      local due = run.options.force or state.fingerprint ~= node.fingerprint or state.asks_database or state.drifted
      return involved[node] and (due or outdated and outdated(node, run.options))
    end
    -- One export may make the database that another has lost.
    local exports = {}
    for node in pairs(involved) do
      exports[node] = node.kind == "export" and is_due(node)
    end
    run:refresh(function(node)
      return exports[node] or is_due(node)
    end, involved)
  end)
end

--- Refuses a node that waits for a connector, unless that connector is declared along with it.
---@param run lm.Run
---@param node lm.Node
---@param excused table<lm.Node, boolean>
local function expect_inputs(run, node, excused)
  local commands = {}
  for _, input in ipairs(graph.with_ancestors(run.catalog, { node })) do
    if input ~= node and input.kind == "connector" and not input.state.table then
      local command = "lm connector run " .. input.name
      if not excused[input] then
        local message = "%s %s: the table %s does not exist yet; run the source connectors first: %s"
        errors.raise(409, message, declare.where(node.declaration), node.name, input.place, command)
      end
      commands[#commands + 1] = command
    end
  end
  if #commands > 0 and node.kind == "entity" then
    run.hub.notify(
      ("%s has no rows yet; run the source connectors first: %s"):format(node.name, table.concat(commands, " && "))
    )
  end
end

---@param hub lm.Hub
---@param manifests string|table
---@return lm.Summary
function changing.apply(hub, manifests)
  return applying(hub, manifests, nil, function(run, nodes)
    local declared = set_of(nodes)
    for _, node in ipairs(nodes) do
      expect_inputs(run, node, declared)
      if node.kind == "connector" and node.state.table and node.state.fingerprint ~= node.fingerprint then
        local note = "%s has changed: %s keeps its rows and types until the next run (lm connector run %s)"
        hub.notify(note:format(node.name, node.place, node.name))
      end
    end
    run:refresh(nil, declared)
  end)
end

---@param hub lm.Hub
---@param manifests string|table
---@return lm.Summary
function changing.validate(hub, manifests)
  local declarations = require("lm.manifest.load").given(manifests)
  return Run.rehearse(hub, function(run)
    run:remember(declarations)
    local nodes, mistakes = apply.enter(run.catalog, declarations), {}
    local declared, ordered = set_of(nodes), {}
    for _, node in ipairs(graph.with_ancestors(run.catalog, nodes)) do
      if declared[node] then
        -- What a changed declaration stored earlier says nothing about its columns now.
        node.state.table = node.state.fingerprint == node.fingerprint and node.state.table or nil
        ordered[#ordered + 1] = node
        refresh.report(run, node, "declared")
      end
    end
    refresh.check(run, ordered, mistakes)
    errors.raise_all(mistakes)
  end)
end

---@param hub lm.Hub
---@param name string
---@param options? lm.RunOptions
---@return lm.Summary
function changing.run(hub, name, options)
  hub:find(name, "connector")
  return Run.perform(hub, options, function(run)
    local connector = run.catalog:find(name, "connector")
    run:refresh(function(node)
      return node == connector
    end)
  end)
end

---@class lm.DeleteOptions
---@field kind? string
---@field confirm? fun(loss: string): boolean

--- The node to delete, if nothing reads it.
---@param catalog lm.Catalog
---@param name string
---@param kind? string
---@return lm.Node
local function deletable(catalog, name, kind)
  local node = catalog:find(name, kind)
  local readers = {}
  for i, reader in ipairs(catalog:readers(node.place)) do
    readers[i] = reader.kind .. " " .. reader.name
  end
  if #readers > 0 then
    local message = "%s is read by %s; delete or change %s first"
    errors.raise(409, message, node.place, table.concat(readers, ", "), #readers == 1 and "that" or "those")
  end
  return node
end

---@param hub lm.Hub
---@param name string
---@param options? lm.DeleteOptions
---@return boolean deleted
function changing.delete(hub, name, options)
  options = options or {}
  local loss
  Run.rehearse(hub, function(run)
    local node = deletable(run.catalog, name, options.kind)
    local rows = node.state.table and " and its " .. names.count(node.state.table.rows, "row") or ""
    local decided = require("lm.store.decisions").count(run.session, node.place)
    loss = node.kind .. " " .. node.name .. rows .. (decided > 0 and " and " .. names.count(decided, "decision") or "")
    loss = loss .. (node.state.resolution and require("lm.resolve.assertions").loss(run.session, node.place) or "")
  end)
  if options.confirm and not options.confirm(loss) then
    return false
  end
  Run.perform(hub, nil, function(run)
    require("lm.hub.forget").deleted(run, deletable(run.catalog, name, options.kind))
  end)
  return true
end

return changing
