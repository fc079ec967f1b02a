--- Plans a Spark job, a stage for each node, and finds what is wrong before Spark starts.
local Runner = require "lm.spark.runner"
local declare = require "lm.manifest.declare"
local exports = require "lm.spark.exports"
local lfs = require "lfs"
local load = require "lm.manifest.load"
local paths = require "lm.paths"
local protect = require "lm.export.protect"
local refusals = require "lm.spark.refusals"
local settings = require "lm.settings"
local system = require "lm.core.system"
local tables = require "lm.store.tables"

--- Several tasks share a machine, so none may take the half of it that a build does.
local TASK_MEMORY = 512 << 20

--- Plain data, which the driver and the tasks get as JSON.
---@class lm.SparkJob
---@field manifests string[]
---@field folder string The current one, from which messages show paths.
---@field chunk_rows integer Tasks share a source by batches, so all must cut it alike.
---@field memory integer The budget of each task.
---@field verbatim? boolean
---@field stages lm.SparkStage[] Each after its inputs.
---@field files table<string, string> The stamp of each file that is read.
---@field program? string

---@class lm.SparkStage
---@field kind string
---@field name string
---@field place string
---@field fingerprint string
---@field inputs integer[] The stages that it reads, each once.
---@field tasks integer
---@field why_one? string Why it is not split.
---@field table? lm.StoredTable What it makes, with no rows.
---@field max_rows? integer Of a join.
---@field is_folder? boolean Whether it exports a folder of parts.
---@field drafts? string The folder in which an export's tasks write.

---@class lm.SparkOptions: lm.RunOptions
---@field tasks integer How many a stage is split into.
---@field memory? integer

--- Whether a declaration has a function that may count on seeing every row, in order.
---@param value any
---@return boolean
local function may_keep_state(value)
  for _, inner in pairs(type(value) == "table" and not (value._as == "hook" and value.pure) and value or {}) do
    if type(inner) == "function" or may_keep_state(inner) then
      return true
    end
  end
  return false
end

--- One table cannot be dealt out by two keys.
---@param node lm.Node
---@return boolean
local function reads_a_table_twice(node)
  local seen, declaration = {}, node.declaration
  for _, side in ipairs(declaration.sources or { declaration.left, declaration.right }) do
    if seen[node.inputs[side.table]] then
      return true
    end
    seen[node.inputs[side.table]] = true
  end
  return false
end

---@param runner lm.SparkRunner
---@param node lm.Node
---@param stage lm.SparkStage
---@param job lm.SparkJob
local function plan_connector(runner, node, stage, job)
  local from = node.declaration.from
  for _, path in ipairs(declare.definition("source", from._kind).files(from)) do
    job.files[path] = system.stamp(path)
  end
  local flow <close>, read_whole = runner:land(node, error)
  stage.table = tables.describe(node.place, flow, {})
  stage.why_one = stage.why_one or read_whole and "its hooks look ahead to the last row" or nil
end

---@param runner lm.SparkRunner
---@param node lm.Node
---@param stage lm.SparkStage
---@param store lm.Store
local function plan_export(runner, node, stage, store)
  protect(store, runner.catalog, node.place)
  runner:request(node, {}):read():close()
  stage.is_folder = lfs.attributes(node.place, "mode") == "directory"
  stage.why_one = not stage.is_folder and "it writes one file" or nil
  if stage.is_folder then
    protect(store, runner.catalog, node.place .. "/" .. exports.part(node, 0))
  end
end

---@param runner lm.SparkRunner
---@param node lm.Node
---@param stage lm.SparkStage
local function plan_table(runner, node, stage)
  local made = runner:compute(node)
  stage.table = tables.describe(node.place, made --[[@as lm.Flow]], {})
  stage.max_rows = node.declaration.max_rows
  stage.why_one = stage.why_one or reads_a_table_twice(node) and "it reads one table twice" or nil
end

---@param store lm.Store It is only read.
---@param manifests string[]
---@param options lm.SparkOptions
---@param notify fun(message: string)
---@return lm.SparkJob
return function(store, manifests, options, notify)
  local declarations = load.given(manifests)
  refusals(declarations, store)
  local job = { manifests = {}, folder = lfs.currentdir(), stages = {}, files = {} }
  job.chunk_rows, job.memory, job.verbatim = settings.chunk_rows, options.memory or TASK_MEMORY, options.verbatim
  for i, path in ipairs(manifests) do
    job.manifests[i] = paths.absolute(path)
  end
  Runner.with(declarations, notify, function(runner)
    for number, node in ipairs(runner.nodes) do
      local stage = { kind = node.kind, name = node.name, place = node.place, fingerprint = node.fingerprint }
      stage.inputs, stage.why_one = {}, may_keep_state(node.declaration) and "it has a function that is not pure" or nil
      for earlier, input in ipairs(job.stages) do
        local reads = false
        for _, place in pairs(node.inputs) do
          reads = reads or place == input.place
        end
        stage.inputs[#stage.inputs + 1] = reads and earlier or nil
      end
      if node.kind == "connector" then
        plan_connector(runner, node, stage, job)
      elseif node.kind == "export" then
        plan_export(runner, node, stage, store)
      else
        plan_table(runner, node, stage)
      end
      stage.tasks = stage.why_one and 1 or options.tasks
      job.stages[number], runner.tables[node.place] = stage, stage.table
    end
  end)
  return job
end
