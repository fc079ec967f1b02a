--- One transaction on a store, and what waits for its end: exports, and the log of a failure.
local Catalog = require "lm.store.catalog"
local errors = require "lm.errors"
local json = require "lm.store.json"
local refresh = require "lm.hub.refresh"
local system = require "lm.core.system"
local traces = require "lm.store.traces"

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
---@field left_over? table<lm.Node, string> Nodes that the manifests of this run no longer have, and what to say.
---@field outer? lm.Run The one that it is nested in.
---@field out_of_order? boolean A node has found an input that it did not declare, which may have changed after it.
---@field open? boolean Others may be nested in it.
---@field forgotten table<string, "rows"|"all"> What tables are not to keep of their past. Nor then does the file.
---@field defers? boolean What is outside the store waits for the end of the transaction.
local Run = {}
Run.__index = Run
Run.refresh = refresh.all

--- Keeps declarations that hold functions, which a store cannot.
---@param declarations lm.Declared[]
function Run:remember(declarations)
  for _, declared in ipairs(declarations) do
    self.hub.declarations[declared.place .. declared.fingerprint] = declared
  end
end

--- What a declaration does, but for its functions.
---@param declaration lm.Declaration
---@return string
local function plain_fields(declaration)
  local fields = require "lm.copy"(declaration)
  fields.description = nil
  return (json.encode(fields))
end

--- A node's declaration with its functions, which may take running its manifest as it was applied.
---@param node lm.Node
---@return lm.Declaration
---@return boolean? drifted Its functions now reach other values, as when the manifest reads the environment.
function Run:declaration(node)
  local known, key = self.hub.declarations, node.place .. node.fingerprint
  if node.needs_code == 0 then
    return node.declaration
  elseif not known[key] and node.manifest then
    local declarations = require("lm.manifest.load").stored(self.catalog:manifest(node.manifest))
    self:remember(declarations)
    for _, declared in ipairs(declarations) do
      known[key] = declared.place == node.place and declared or known[key]
    end
  end
  if not known[key] then
    local message = "%s %s has Lua functions that the store does not hold; apply or build its declaration again"
    errors.raise(409, message, node.kind, node.name)
  end
  local declaration, drifted = known[key].declaration, known[key].fingerprint ~= node.fingerprint
  if drifted and plain_fields(declaration) ~= plain_fields(node.declaration) then
    local path = require("lm.paths").show(self.catalog:manifest(node.manifest).path)
    local message = "%s now declares %s %s otherwise than when it was applied, as if its environment had changed; "
      .. "restore that, or: lm build %s"
    errors.raise(409, message, path, node.kind, node.name, path)
  end
  return declaration, drifted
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
  local run = { hub = hub, options = options or {}, outer = hub.running, forgotten = {} }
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
    if next(run.forgotten) then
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
