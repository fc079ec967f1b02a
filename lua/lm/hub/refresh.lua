--- Decides which of a run's nodes to compute, in what order, and whether whole or row by row.
local Job = require "lm.hub.job"
local current = require "lm.current"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local graph = require "lm.store.graph"
local history = require "lm.change.history"
local tables = require "lm.store.tables"

local refresh = {}

--- What a node would be computed from now; nil while an input has no table.
---@param run lm.Run
---@param node lm.Node
---@return string?
function refresh.basis(run, node)
  local parts = { node.fingerprint }
  for _, input in ipairs(graph.inputs(run.catalog, node)) do
    if not input.state.table then
      return nil
    end
    parts[#parts + 1] = input.place .. "@" .. (input.state.version or 0)
  end
  return table.concat(parts, " ")
end

---@param run lm.Run
---@param node lm.Node
---@param status "built"|"unchanged"|"declared"
function refresh.report(run, node, status)
  local state = status ~= "declared" and node.state or {}
  table.insert(run.outcomes, {
    name = node.name,
    kind = node.kind,
    table = node.kind ~= "export" and node.place or nil,
    status = status,
    rows = (state.table or state.stats or {}).rows,
    stats = state.stats,
    facts = state.stats and declare.definition("node", node.kind).facts(state.stats) or {},
  })
end

--- Whether all that changed for a node is a few rows of its inputs. One that this run has computed
--- before has had those changes already.
---@param run lm.Run
---@param node lm.Node
---@return boolean
local function changed_little(run, node)
  for _, input in ipairs(graph.inputs(run.catalog, node)) do
    local delta = run.deltas[input.place]
    if delta == false or delta and delta.size > tables.few(input.state.table) then
      return false
    end
  end
  return node.state.table ~= nil
    and node.state.fingerprint == node.fingerprint
    and run.deltas[node.place] == nil
    and not run.options.force
end

--- Whether a table that a node's functions look up has changed, which may bear on any of its rows.
---@param run lm.Run
---@param node lm.Node
---@return boolean
local function lookup_changed(run, node)
  for place in pairs(node.state.looked_up or {}) do
    local delta = run.deltas[place]
    if delta and delta.size > 0 then
      return true
    end
  end
  return false
end

--- Has `work` bring a node up to date, and notes that it is.
---@param run lm.Run
---@param node lm.Node
---@param work fun(job: lm.Job): table? Returns the stats.
---@param little? boolean Few of its rows are likely to differ, even if all are computed.
function refresh.work_on(run, node, work, little)
  local state, job, definition = node.state, Job.new(run, node, false), declare.definition("node", node.kind)
  state.stats, state.drifted = current.during(job, work), job.drifted or state.drifted
  local delta = run.deltas[node.place]
  if delta == false and definition.indexes and job:is_piecemeal(state.table) then
    definition.indexes(job)
  end
  if delta == false and little and not job:forgets() and run.catalog:readers(node.place)[1] then
    delta = require "lm.change.difference"(run.session, job.replaced, state.table)
    run.deltas[node.place] = delta
  end
  job:finish()
  state.basis, state.fingerprint = refresh.basis(run, node), node.fingerprint
  state.version = (state.version or 0) + (delta and delta.size == 0 and 0 or 1)
  run.catalog:save(node)
  refresh.report(run, node, "built")
end

---@param run lm.Run
---@param node lm.Node
---@param asked? boolean It is wanted for a reason other than its inputs, such as a database that it asks.
local function compute(run, node, asked)
  local definition, little = declare.definition("node", node.kind), not asked and changed_little(run, node)
  local update = little and not lookup_changed(run, node) and definition.update
  node.state.drifted = not asked and node.state.drifted or nil
  refresh.work_on(run, node, function(job)
    return update and update(job) or definition.compute(job)
  end, little)
end

--- An update that reached a node's inputs and left them as they were is that node's last update too.
---@param run lm.Run
---@param node lm.Node
local function pass_over(run, node)
  for _, input in pairs(node.state.table and node.inputs or {}) do
    local delta = run.deltas[input]
    if delta and delta.size == 0 and run.deltas[node.place] == nil then
      run.deltas[node.place] = delta
      history.begin(run.session, node.state, run.transaction)
      run.catalog:save(node)
    end
  end
end

--- Adds a node's mistakes to a list. They may point into a manifest that no longer has the node.
---@param run lm.Run
---@param node lm.Node
---@param failure lm.Error
---@param mistakes string[]
---@return string[] mistakes
local function add_mistakes(run, node, failure, mistakes)
  local advice = run.left_over and run.left_over[node]
  errors.add_mistakes(mistakes, failure)
  if advice then
    mistakes[#mistakes] = mistakes[#mistakes] .. "\n  " .. advice
  end
  return mistakes
end

--- Checks nodes against their inputs' columns, and adds what is wrong to `mistakes`.
---@param run lm.Run
---@param nodes lm.Node[] Each after its inputs.
---@param mistakes string[]
function refresh.check(run, nodes, mistakes)
  for _, node in ipairs(nodes) do
    local sound, failure = true, nil
    if refresh.basis(run, node) then
      sound, failure = pcall(function()
        current.during(Job.new(run, node, true), declare.definition("node", node.kind).compute)
      end)
    end
    if not sound and errors.parts(failure) ~= 400 then
      error(failure, 0)
    elseif not sound then
      node.state.table = nil
      add_mistakes(run, node, failure --[[@as lm.Error]], mistakes)
    end
  end
end

--- After one node was refused, finds the others that the same change breaks, and raises them all.
---@param run lm.Run
---@param failure any
---@param node lm.Node
---@param later lm.Node[]
local function refuse(run, failure, node, later)
  if not (errors.is(failure) and failure.status == 400 and next(node.inputs)) then
    error(failure, 0)
  end
  local mistakes, readers = add_mistakes(run, node, failure, {}), {}
  node.state.table = nil
  for _, other in ipairs(later) do
    readers[#readers + 1] = next(other.inputs) and other or nil
  end
  refresh.check(run, readers, mistakes)
  errors.raise_all(mistakes)
end

--- Whether a node is to be computed because its inputs or its declaration have changed.
---@param run lm.Run
---@param node lm.Node
---@param basis string
---@return boolean
local function is_behind(run, node, basis)
  if not next(node.inputs) or basis == node.state.basis then
    return false
  end
  local follows = declare.definition("node", node.kind).follows
  return not follows or follows(run, node, basis)
end

--- Computes the nodes that `wanted` asks for, and each whose inputs or declaration have changed.
--- A node with no inputs, which reads the outside world, is computed only when asked for.
---@param run lm.Run
---@param wanted? fun(node: lm.Node): boolean?
---@param shown? table<lm.Node, boolean> Those to report even if they are not computed.
function refresh.all(run, wanted, shown)
  local nodes = graph.exports_last(graph.with_ancestors(run.catalog, run.catalog.nodes))
  for i, node in ipairs(nodes) do
    local basis = refresh.basis(run, node)
    local asked = basis and wanted and wanted(node)
    local due = asked or basis and (run.touched[node.place] or is_behind(run, node, basis))
    if due and not (run.defers and declare.definition("node", node.kind).outside) then
      local done, failure = xpcall(compute, errors.traced, run, node, asked)
      if not done then
        refuse(run, failure, node, { table.unpack(nodes, i + 1) })
      end
    elseif not due then
      pass_over(run, node)
      if shown and shown[node] then
        refresh.report(run, node, basis and basis == node.state.basis and "unchanged" or "declared")
      end
    end
  end
  if run.out_of_order then
    run.out_of_order = false
    refresh.all(run)
  end
end

return refresh
