--- One task of a Spark job: takes its records, computes its share of a node, and sends the rows on.
local Runner = require "lm.spark.runner"
local budget = require "lm.spill.budget"
local errors = require "lm.errors"
local exports = require "lm.spark.exports"
local fusion = require "lm.entity.fusion"
local json = require "lm.store.json"
local lfs = require "lfs"
local load = require "lm.manifest.load"
local map = require "lm.manifest.map"
local match = require "lm.match"
local names = require "lm.names"
local notes = require "lm.spark.notes"
local records = require "lm.spark.records"
local settings = require "lm.settings"
local sides = require "lm.join.sides"
local steps = require "lm.core.step"
local tables = require "lm.store.tables"
local write = require "lm.core.write"

--- The most that every memory budget allows, so that all machines cut a source at the same rows.
local CHUNK_BYTES = 256 << 10

--- What a task leaves for the driver.
---@class lm.TaskReport
---@field rows integer
---@field notes string[]
---@field guarded? integer
---@field multiplied? integer
---@field failure? lm.Error

---@param what string
local function differs(what)
  local message = "%s is not the same in a task as when the job was planned; \z
    keep it unchanged during a build, and the same on every machine"
  errors.raise(409, message, what)
end

--- By kind of node: adds the key that it wants a table's rows dealt by. Nil if each task needs them all.
---@type table<string, fun(node: lm.Node, input: (fun(name: string): lm.StoredTable), flow: lm.Flow): integer?>
local KEYS = {}

function KEYS.entity(node, input, flow)
  local plan = require "lm.entity.plan"(node.declaration, input)
  for number, source in ipairs(plan.sources) do
    if source.table.name == flow.name then
      local all = flow.columns
      flow.columns = match.columns(flow, map.columns(source.mapped))
      local key = fusion.key(plan, number, flow, fusion.conform(plan, source, flow))
      flow.columns = all
      return key
    end
  end
end

function KEYS.join(node, input, flow)
  local join = node.declaration
  local setting = { where = node.name, left = input(join.left.table), right = input(join.right.table) }
  local plan = require "lm.join.plan"(join, setting)
  local side = plan.left.table.name == flow.name and plan.left or plan.right
  local rules = sides.rules(plan, plan.left.key, plan.right.key)
  return sides.key(plan, flow, match.columns(flow, side.key), rules[side.role])
end

function KEYS.export(_, _, flow)
  return flow.hidden.id
end

--- Sends a stage's rows to each stage that reads them.
---@param runner lm.SparkRunner
---@param job lm.SparkJob
---@param from integer
---@param made lm.StoredTable
---@param output lm.Output
local function send(runner, job, from, made, output)
  for to, stage in ipairs(job.stages) do
    local node = runner.nodes[to]
    local function input(name)
      return runner.tables[node.inputs[name]]
    end
    for _, source in ipairs(stage.inputs) do
      if source == from then
        local flow = tables.read(runner.session, made, { hidden = { "id" } })
        local key = stage.tasks > 1 and KEYS[node.kind](node, input, flow) or nil
        records.send(flow, { from = from, to = to, tasks = stage.tasks, key = key }, output)
      end
    end
  end
end

--- Lands a task's share of a source. The bad cells to show are the source's first, whoever has them.
---@param runner lm.SparkRunner
---@param node lm.Node
---@param task integer
---@param tasks integer
---@return lm.StoredTable
local function land(runner, node, task, tasks)
  local function share(own, count)
    local flow = runner:land(node, function(number)
      return number % count == own
    end)
    return flow
  end
  local landed, result = xpcall(Runner.hold, errors.traced, node, share(task, tasks))
  if not landed and tasks > 1 and errors.is(result) then
    share(0, 1):finish()
  end
  return landed and result or error(result, 0)
end

---@class lm.Task
---@field path string Of the job.
---@field stage integer
---@field task integer From 0.
---@field records string The path to write records to.

---@param runner lm.SparkRunner
---@param job lm.SparkJob
---@param task lm.Task
---@param report lm.TaskReport
local function work(runner, job, task, report)
  local stage, node, inputs = job.stages[task.stage], runner.nodes[task.stage], {}
  for number, planned in ipairs(job.stages) do
    if (runner.nodes[number] or {}).fingerprint ~= planned.fingerprint then
      differs(("the declaration of %s %s"):format(planned.kind, planned.name))
    end
    runner.tables[planned.place] = planned.table
  end
  for _, number in ipairs(stage.inputs) do
    inputs[number] = job.stages[number].table
  end
  records.receive(io.stdin, inputs)

  if node.kind == "export" then
    local to, verbatim = stage.drafts .. "/" .. exports.part(node, task.task), job.verbatim or nil
    local pending <close> = runner:request(node, { to = to, force = true, verbatim = verbatim }):prepare()
    pending.commit()
    report.rows, report.guarded = pending.rows, pending.guarded
    return
  end
  local made
  if node.kind == "connector" then
    made = land(runner, node, task.task, stage.tasks)
  else
    if node.kind == "join" then
      -- With no size to go by, a join counts its many-to-many matches, which the driver adds up.
      runner.tables[node.inputs[node.declaration.left.table]].rows = nil
    end
    made, report.multiplied = runner:compute(node)
  end
  if
    json.encode(tables.describe("", made --[[@as lm.Flow]], {}).columns) ~= json.encode(stage.table.columns)
  then
    differs(("the list of the columns of %s (%s)"):format(node.name, table.concat(names.of(made.columns), ", ")))
  end
  local file <close> = assert(io.open(task.records, "wb"))
  local output <close> = write.stream(file, "the task's output")
  send(runner, job, task.stage, made, output)
  report.rows = made.rows
end

--- Reads records from standard input. The outcome goes in a report beside the job.
---@param task lm.Task
return function(task)
  local job = notes.read(task.path) or errors.raise(404, "this machine cannot read the job %s", task.path)
  local report = { rows = 0, notes = {} }
  local done, failure = xpcall(function()
    -- Spark gives a task one core.
    steps.threads(1)
    budget.set(job.memory)
    settings.chunk_rows, settings.chunk_bytes = job.chunk_rows, CHUNK_BYTES
    assert(lfs.chdir(job.folder))
    Runner.with(load.given(job.manifests), function(note)
      table.insert(report.notes, note)
    end, function(runner)
      work(runner, job, task, report)
    end)
  end, errors.traced)
  report.failure = not done and (errors.is(failure) and failure or errors.new(500, tostring(failure))) or nil
  if failure ~= records.CUT_SHORT then
    notes.write(notes.report_path(task.path, task.stage, task.task), report)
  end
  if not done then
    error(failure, 0)
  end
end
