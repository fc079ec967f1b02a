--- Runs a manifest's nodes with no store under them: the caller brings a node's inputs and gets its table.
local Catalog = require "lm.store.catalog"
local Held = require "lm.spark.held"
local Request = require "lm.export.request"
local Store = require "lm.store.file"
local apply = require "lm.hub.apply"
local declare = require "lm.manifest.declare"
local graph = require "lm.store.graph"
local keys = require "lm.core.key"
local land = require "lm.land.land"
local steps = require "lm.core.step"
local tables = require "lm.store.tables"

---@class lm.SparkRunner
---@field nodes lm.Node[] Each after its inputs.
---@field catalog lm.Catalog
---@field session lm.Session On an empty store in memory.
---@field tables table<string, lm.StoredTable> The inputs, by place.
---@field notify fun(message: string)
local Runner = {}
Runner.__index = Runner

---@param declarations lm.Declared[]
---@param notify fun(message: string)
---@param work fun(runner: lm.SparkRunner)
function Runner.with(declarations, notify, work)
  Store.open(":memory:"):write(function(session)
    local catalog = Catalog.load(session)
    local nodes = graph.exports_last(graph.with_ancestors(catalog, apply.enter(catalog, declarations)))
    local runner = { nodes = nodes, catalog = catalog, session = session, tables = {}, notify = notify }
    work(setmetatable(runner, Runner))
    return true
  end)
end

--- Opens a connector, and has its hooks look ahead as far as they would on one machine. Past that, only the
--- source's batches that `wanted` accepts go through the hooks, and only those give rows.
---@param node lm.Node
---@param wanted fun(number: integer): boolean
---@return lm.Flow flow With ids that follow the source's order, whichever batches are wanted.
---@return boolean read_whole Whether looking ahead has read the whole source.
function Runner:land(node, wanted)
  local connector = node.declaration
  local context = { connector = connector, seen = {}, saw = {}, skipped = 0, notify = self.notify, reject = error }
  local flow = declare.definition("source", connector.from._kind).open(connector.from, context)
  local read, passed, taken, sifting, ended = 0, {}, 0, false, false
  flow:at_end(function()
    ended = true
  end)
  flow:sift(function()
    read = read + 1
    local passes = not sifting or wanted(read)
    passed[#passed + 1] = passes and read or nil
    return passes
  end)
  land(context, flow)
  sifting, flow.zone = true, connector.zone

  local within = flow:add(keys.number_rows(0))
  flow.hidden.id = 1
    + flow:each(function(batch)
      taken = taken + 1
      if not wanted(passed[taken]) then
        batch:take {}
      end
      batch:run(steps.constant("bytes", string.pack(">I8", passed[taken])))
      batch:run(steps.concat({ within + 1, within }, "bytes", ""))
    end, 2)
  return flow, ended
end

--- The table of a flow's rows, which wait in a temporary file.
---@param node lm.Node
---@param flow lm.Flow
---@param hidden? string[]
---@return lm.StoredTable
function Runner.hold(node, flow, hidden)
  local stored, held = tables.describe(node.place, flow, hidden or {}), Held.new()
  flow:step(steps.select(tables.slots(stored, flow)))
  flow:step(steps.encode())
  for batch in flow:batches() do
    held:put(batch)
    stored.rows = stored.rows + batch:size()
  end
  function stored.open()
    return held:read()
  end
  return stored
end

--- Computes an entity or a join.
---@param node lm.Node
---@return lm.StoredTable
---@return integer? multiplied At most so many of a join's rows come of many-to-many matches.
function Runner:compute(node)
  local job = { node = node, declaration = node.declaration, state = {}, run = {}, session = self.session }
  job.notify, job.redeclared = self.notify, true
  function job.input(_, name)
    return self.tables[node.inputs[name]]
  end
  function job.read(_, stored, selection)
    return tables.read(self.session, stored, selection)
  end
  function job.read_once() end
  function job.forgets() end
  function job.write(_, flow, hidden)
    job.state.table = Runner.hold(node, flow, hidden)
    return job.state.table
  end
  declare.definition("node", node.kind).compute(job)
  return job.state.table, job.state.growth
end

--- An export's request, with some of its options changed.
---@param node lm.Node
---@param changes table
---@return lm.ExportRequest
function Runner:request(node, changes)
  local stored = self.tables[node.inputs[node.declaration.table]]
  local options = setmetatable(changes, { __index = node.declaration }) --[[@as lm.ExportOptions]]
  return Request.new(self.session, self.catalog, stored, options)
end

return Runner
