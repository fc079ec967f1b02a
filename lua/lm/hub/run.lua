--- One transaction that computes nodes, and then everything that depends on them.
local Catalog = require "lm.store.catalog"
local Job = require "lm.hub.job"
local current = require "lm.join.current"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local graph = require "lm.store.graph"
local history = require "lm.change.history"
local tables = require "lm.store.tables"
local traces = require "lm.store.traces"
local system = require "lm.core.system"

---@class lm.RunOptions
---@field allow_empty? boolean Let a run empty a table that has rows.
---@field force? boolean Compute also what has not changed.
---@field verbatim? boolean Do not guard text in exports.

---@class lm.Outcome
---@field name string
---@field kind string
---@field table? string
---@field status "built"|"unchanged"|"declared"
---@field rows? integer
---@field stats? table
---@field facts string[]

---@class lm.Summary
---@field nodes lm.Outcome[]
---@field seconds number

---@class lm.Run
---@field hub lm.Hub
---@field session lm.Session
---@field catalog lm.Catalog
---@field options lm.RunOptions
---@field pending { commit: function, close: function }[]
---@field failures fun(session: lm.Session, message: string)[]
---@field outcomes lm.Outcome[]
---@field transaction string Tells this transaction from any other. Runs nested in it share it.
---@field deltas table<string, lm.Delta|false> How each table has changed in this run; false for wholly.
---@field touched table<string, string[]> Ids of rows to recompute, by table, although no input changed.
---@field outer? lm.Run The one that it is nested in.
---@field out_of_order? boolean A node has found an input that it did not declare, which may have changed after it.
---@field open? boolean Others may be nested in it.
---@field forgets? boolean Tables written from now on keep nothing of what they were, nor does the file.
---@field defers? boolean What is outside the store waits for the end of the transaction.
local Run = {}
Run.__index = Run

--- Keeps declarations that hold functions, which a store cannot.
---@param declarations lm.Declared[]
function Run:remember(declarations)
  for _, declared in ipairs(declarations) do
    self.hub.declarations[declared.place .. declared.fingerprint] = declared.declaration
  end
end

--- A node's declaration with its functions, which may take running its manifest as it was applied.
---@param node lm.Node
---@return lm.Declaration
function Run:declaration(node)
  local known, key = self.hub.declarations, node.place .. node.fingerprint
  if node.needs_code == 0 then
    return node.declaration
  elseif not known[key] and node.manifest then
    local declarations = require("lm.manifest.load").stored(self.catalog:manifest(node.manifest))
    self:remember(declarations)
    for _, declared in ipairs(declarations) do
      known[key] = declared.place == node.place and declared.declaration or known[key]
    end
  end
  if not known[key] then
    local message = "%s %s has Lua functions that the store does not hold; apply or build its declaration again"
    errors.raise(409, message, node.kind, node.name)
  end
  return known[key]
end

--- What a node would be computed from now; nil while an input has no table.
---@param node lm.Node
---@return string?
function Run:basis(node)
  local parts = { node.fingerprint }
  for _, input in ipairs(graph.inputs(self.catalog, node)) do
    if not input.state.table then
      return nil
    end
    parts[#parts + 1] = input.place .. "@" .. (input.state.version or 0)
  end
  return table.concat(parts, " ")
end

---@param node lm.Node
---@param status "built"|"unchanged"|"declared"
function Run:report(node, status)
  local state = status ~= "declared" and node.state or {}
  table.insert(self.outcomes, {
    name = node.name,
    kind = node.kind,
    table = node.kind ~= "export" and node.place or nil,
    status = status,
    rows = (state.table or state.stats or {}).rows,
    stats = state.stats,
    facts = state.stats and declare.definition("node", node.kind).facts(state.stats) or {},
  })
end

--- Whether a node's rows can ever change a few at a time.
---@param node lm.Node
---@return boolean
function Run:is_piecemeal(node)
  for _, source in ipairs(graph.with_ancestors(self.catalog, { node })) do
    local piecemeal = declare.definition("node", source.kind).piecemeal
    if piecemeal and piecemeal(source.declaration) then
      return true
    end
  end
  return false
end

--- Whether all that changed for a node is a few rows of its inputs. One that this run has computed
--- before has had those changes already.
---@param node lm.Node
---@return boolean
---@private
function Run:changed_little(node)
  for _, input in ipairs(graph.inputs(self.catalog, node)) do
    local delta = self.deltas[input.place]
    if delta == false or delta and delta.size > tables.few(input.state.table) then
      return false
    end
  end
  return node.state.table ~= nil
    and node.state.fingerprint == node.fingerprint
    and self.deltas[node.place] == nil
    and not self.options.force
end

--- Whether a table that a node's functions look up has changed, which may bear on any of its rows.
---@param node lm.Node
---@return boolean
---@private
function Run:lookup_changed(node)
  for place in pairs(node.state.looked_up or {}) do
    local delta = self.deltas[place]
    if delta and delta.size > 0 then
      return true
    end
  end
  return false
end

--- Has `work` bring a node up to date, and notes that it is.
---@param node lm.Node
---@param work fun(job: lm.Job): table? Returns the stats.
---@param little? boolean Few of its rows are likely to differ, even if all are computed.
function Run:work_on(node, work, little)
  local state, job, definition = node.state, Job.new(self, node, false), declare.definition("node", node.kind)
  state.stats = current.during(job, work)
  local delta = self.deltas[node.place]
  if delta == false and definition.indexes and self:is_piecemeal(node) then
    definition.indexes(job)
  end
  if delta == false and little and not self.forgets and self.catalog:readers(node.place)[1] then
    delta = require "lm.change.difference"(self.session, job.replaced, state.table)
    self.deltas[node.place] = delta
  end
  job:finish()
  state.basis, state.fingerprint = self:basis(node), node.fingerprint
  state.version = (state.version or 0) + (delta and delta.size == 0 and 0 or 1)
  self.catalog:save(node)
  self:report(node, "built")
end

---@param node lm.Node
---@param asked? boolean It is wanted for a reason other than its inputs, such as a database that it asks.
---@private
function Run:compute(node, asked)
  local definition, little = declare.definition("node", node.kind), not asked and self:changed_little(node)
  local update = little and not self:lookup_changed(node) and definition.update
  self:work_on(node, function(job)
    return update and update(job) or definition.compute(job)
  end, little)
end

--- An update that reached a node's inputs and left them as they were is that node's last update too.
---@param node lm.Node
---@private
function Run:pass_over(node)
  for _, input in pairs(node.state.table and node.inputs or {}) do
    local delta = self.deltas[input]
    if delta and delta.size == 0 and self.deltas[node.place] == nil then
      self.deltas[node.place] = delta
      history.begin(self.session, node.state, self.transaction)
      self.catalog:save(node)
    end
  end
end

--- Checks nodes against their inputs' columns, and adds what is wrong to `mistakes`.
---@param nodes lm.Node[] Each after its inputs.
---@param mistakes string[]
function Run:check(nodes, mistakes)
  for _, node in ipairs(nodes) do
    local sound, failure = true, nil
    if self:basis(node) then
      sound, failure = pcall(function()
        current.during(Job.new(self, node, true), declare.definition("node", node.kind).compute)
      end)
    end
    if not sound and errors.parts(failure) ~= 400 then
      error(failure, 0)
    elseif not sound then
      node.state.table = nil
      errors.add_mistakes(mistakes, failure --[[@as lm.Error]])
    end
  end
end

--- After one node was refused, finds the others that the same change breaks, and raises them all.
---@param failure any
---@param node lm.Node
---@param later lm.Node[]
---@private
function Run:refuse(failure, node, later)
  if not (errors.is(failure) and failure.status == 400 and next(node.inputs)) then
    error(failure, 0)
  end
  local mistakes, readers = errors.add_mistakes({}, failure), {}
  node.state.table = nil
  for _, other in ipairs(later) do
    readers[#readers + 1] = next(other.inputs) and other or nil
  end
  self:check(readers, mistakes)
  errors.raise_all(mistakes)
end

--- Whether a node is to be computed because its inputs or its declaration have changed.
---@param node lm.Node
---@param basis string
---@return boolean
---@private
function Run:is_behind(node, basis)
  if not next(node.inputs) or basis == node.state.basis then
    return false
  end
  local follows = declare.definition("node", node.kind).follows
  return not follows or follows(self, node, basis)
end

--- Computes the nodes that `wanted` asks for, and each whose inputs or declaration have changed.
--- A node with no inputs, which reads the outside world, is computed only when asked for.
---@param wanted? fun(node: lm.Node): boolean?
---@param shown? table<lm.Node, boolean> Those to report even if they are not computed.
function Run:refresh(wanted, shown)
  local nodes = graph.exports_last(graph.with_ancestors(self.catalog, self.catalog.nodes))
  for i, node in ipairs(nodes) do
    local basis = self:basis(node)
    local asked = basis and wanted and wanted(node)
    local due = asked or basis and (self.touched[node.place] or self:is_behind(node, basis))
    if due and not (self.defers and declare.definition("node", node.kind).outside) then
      local done, failure = xpcall(self.compute, errors.traced, self, node, asked)
      if not done then
        self:refuse(failure, node, { table.unpack(nodes, i + 1) })
      end
    elseif not due then
      self:pass_over(node)
      if shown and shown[node] then
        self:report(node, basis and basis == node.state.basis and "unchanged" or "declared")
      end
    end
  end
  if self.out_of_order then
    self.out_of_order = false
    self:refresh()
  end
end

--- Notes a failure in the run log. That it cannot is not worth hiding the failure for.
---@param failure any
---@private
function Run:record_failure(failure)
  if #self.failures > 0 and self.hub.store:exists() then
    pcall(self.hub.store.write, self.hub.store, function(session)
      for _, record in ipairs(self.failures) do
        record(session, errors.is(failure) and failure.message or tostring(failure):match "[^\n]*")
      end
    end)
  end
end

---@param failure any
function Run:__close(failure)
  self.hub.running = self.outer
  for _, pending in ipairs(self.pending) do
    pending:close()
  end
  if failure then
    self:record_failure(failure)
  end
end

---@param hub lm.Hub
---@param options? lm.RunOptions
---@return lm.Run
local function new(hub, options)
  local run = { hub = hub, options = options or {}, outer = hub.running }
  run.pending, run.failures, run.outcomes, run.deltas, run.touched = {}, {}, {}, {}, {}
  run.transaction = run.outer and run.outer.transaction or system.hash(os.time() .. system.clock() .. tostring(run))
  return setmetatable(run, Run)
end

--- Runs `work` in one transaction, then puts the exports in place. Inside another run, it is a part
--- of that one's transaction which can fail by itself.
---@param hub lm.Hub
---@param options lm.RunOptions?
---@param work fun(run: lm.Run)
---@return lm.Summary
function Run.perform(hub, options, work)
  if hub.running and not hub.running.open then
    errors.raise(409, "a hook or other function cannot change the store that is running it")
  end
  local started = system.clock()
  local run <close> = new(hub, options)
  hub.running = run
  local traced = hub.store:write(function(session)
    run.session, run.catalog = session, Catalog.load_to_write(session)
    work(run)
    -- A pcall in a user's function may have taken a Ctrl-C for a failure of its own.
    if require("lm.core.signals").interrupted() then
      errors.raise(409, "interrupted")
    end
    if run.forgets then
      traces.note(session)
    end
    return not run.outer and traces.remaining(session)
  end)
  run.failures = {}
  if run.outer then
    table.move(run.pending, 1, #run.pending, #run.outer.pending + 1, run.outer.pending)
    run.pending = {}
  end
  for _, pending in ipairs(run.pending) do
    pending:commit()
  end
  local warning = traced and traces.scrub(hub.store, traced)
  if warning then
    hub.notify(warning)
  end
  return { nodes = run.outcomes, seconds = system.clock() - started }
end

--- Runs `work` on the store as it is, writing nothing.
---@param hub lm.Hub
---@param work fun(run: lm.Run)
---@return lm.Summary
function Run.rehearse(hub, work)
  local started, run = system.clock(), new(hub)
  local session <close> = hub.store:read()
  run.session, run.catalog = session, Catalog.load(session)
  work(run)
  return { nodes = run.outcomes, seconds = system.clock() - started }
end

return Run
