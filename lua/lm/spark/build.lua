--- The driver's side of `lm build --spark`: submits the job, and puts its exports in place.
local errors = require "lm.errors"
local exports = require "lm.spark.exports"
local names = require "lm.names"
local notes = require "lm.spark.notes"
local paths = require "lm.paths"
local plan = require "lm.spark.plan"
local spark = require "lm.core.spark"
local system = require "lm.core.system"
local write = require "lm.core.write"

local build = {}

local SCRIPT = assert(package.searchpath("lm.spark.build", package.path)):gsub("build%.lua$", "job.py")
local LOG_LINES = 5

--- The job as people read it, a line for each stage.
---@param hub lm.Hub
---@param manifests string[]
---@param options lm.SparkOptions
---@return string
function build.describe(hub, manifests, options)
  local lines = {}
  for number, stage in ipairs(plan(hub.store, manifests, options, hub.notify).stages) do
    local inputs = stage.inputs[1] and (" (from %s)"):format(table.concat(stage.inputs, ", ")) or ""
    local tasks = names.count(stage.tasks, "task") .. (stage.why_one and ", as " .. stage.why_one or "")
    lines[number] = write.display(("%d. %s %s%s: %s"):format(number, stage.kind, stage.name, inputs, tasks)) .. "\n"
  end
  return table.concat(lines)
end

--- What Spark said of a failure that was not lm's: the lines that name an error, or else the last.
---@param log string
---@return string
local function complaint(log)
  local lines, last = {}, "it printed nothing"
  for line in io.lines(log) do
    local names_error = line:find "^[%w.]*Error" or line:find "^[%w.: ]*Exception" or line:find " ERROR "
    lines[#lines + 1], last = names_error and #lines < LOG_LINES and line or nil, line
  end
  return lines[1] and table.concat(lines, "\n  ") or last
end

--- Adds up the reports of a stage's tasks, and raises the first failure among them.
---@param path string The job's.
---@param number integer
---@param stage lm.SparkStage
---@param notify fun(message: string)
---@return { rows: integer, guarded: integer, multiplied: integer }? totals Nil unless all have reported.
local function gather(path, number, stage, notify)
  local totals, reported = { rows = 0, guarded = 0, multiplied = 0 }, 0
  for task = 0, stage.tasks - 1 do
    local report = notes.read(notes.report_path(path, number, task)) ---@type lm.TaskReport?
    if report and report.failure then
      error(errors.new(report.failure.status, report.failure.message))
    elseif report then
      reported = reported + 1
      for name, total in pairs(totals) do
        totals[name] = total + (report[name] or 0)
      end
      for _, note in ipairs(report.notes) do
        notify(note)
      end
    end
  end
  return reported == stage.tasks and totals or nil
end

--- What one machine would have refused, and no task could see alone.
---@param stage lm.SparkStage
---@param totals { rows: integer, multiplied: integer }
---@param may_be_empty boolean
local function check_totals(stage, totals, may_be_empty)
  if totals.multiplied > (stage.max_rows or math.maxinteger) then
    local message = "join %s: many-to-many matches would give %s, more than the limit of %s\n  \z
      Add to the key, use the kind first or list, or raise max_rows."
    errors.raise(400, message, stage.name, names.count(totals.multiplied, "row"), names.count(stage.max_rows, "row"))
  elseif stage.kind == "connector" and totals.rows == 0 and not may_be_empty then
    local message = "connector %s gives no rows, and an export would be replaced; if that is meant, pass --allow-empty"
    errors.raise(409, message, stage.name)
  end
end

---@param home string
---@param master string
---@param path string The job's.
---@return string[]
local function command(home, master, path)
  local words = { home .. "/bin/spark-submit", "--master", master, "--conf", "spark.ui.enabled=false", SCRIPT, path }
  if master:find "^local" then
    table.insert(words, 2, "--conf=spark.driver.host=127.0.0.1")
  end
  return words
end

--- Runs the job, and returns what each stage did.
---@param job lm.SparkJob
---@param work string A folder that every machine has.
---@param options lm.SparkBuildOptions
---@param notify fun(message: string)
---@return lm.Outcome[]
local function submit(job, work, options, notify)
  local home, path, log = os.getenv "SPARK_HOME" or "", work .. "/job.json", work .. "/spark.log"
  local advice = "set SPARK_HOME to the folder that has bin/spark-submit"
  if home == "" then
    errors.raise(400, "--spark needs Spark; %s", advice)
  end
  notes.write(path, job)
  local succeeded, message = spark.run(command(home, options.master, path), log)
  if succeeded == nil then
    errors.raise(400, "cannot run %s; %s", message, advice)
  end
  local outcomes = {}
  for number, stage in ipairs(job.stages) do
    local totals = gather(path, number, stage, notify)
    if not totals then
      break
    end
    check_totals(stage, totals, options.allow_empty)
    outcomes[number] = { name = stage.name, kind = stage.kind, status = "built", rows = totals.rows, facts = {} }
    outcomes[number].stats = totals
  end
  if not succeeded or #outcomes < #job.stages then
    errors.raise(500, "Spark failed, and no export was changed:\n  %s", complaint(log))
  end
  return outcomes
end

---@class lm.SparkBuildOptions: lm.SparkOptions
---@field master string
---@field program string The path of lm, on every machine.

---@param hub lm.Hub Its store is only read.
---@param manifests string[]
---@param options lm.SparkBuildOptions
---@return lm.Summary
function build.run(hub, manifests, options)
  local started, said = system.clock(), {}
  local function notify(note)
    said[note] = said[note] or hub.notify(note) or true
  end
  local job = plan(hub.store, manifests, options, notify)
  job.program = options.program
  local pending <close> = setmetatable({}, {
    __close = function(list)
      for _, export in ipairs(list) do
        export:close()
      end
    end,
  })
  local replaces = false
  for _, stage in ipairs(job.stages) do
    if stage.kind == "export" then
      pending[#pending + 1] = exports.begin(stage)
      replaces = replaces or pending[#pending]:exists()
    end
  end
  options = setmetatable({ allow_empty = options.allow_empty or not replaces }, { __index = options })
  local outcomes = submit(job, pending[1].work, options, notify)
  for _, path in ipairs(names.sorted(job.files)) do
    if system.stamp(path) ~= job.files[path] then
      errors.raise(409, "%s changed while it was read; run again once it is complete", paths.show(path))
    end
  end
  for _, step in ipairs { "prepare", "commit" } do
    for _, export in ipairs(pending) do
      export[step](export)
    end
  end
  return { nodes = outcomes, seconds = system.clock() - started }
end

return build
