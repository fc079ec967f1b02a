--- Runs a connector: lands its source, and keeps the rows, the rejects and the account.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local keys = require "lm.core.key"
local land = require "lm.land.land"
local log = require "lm.store.log"
local names = require "lm.names"
local system = require "lm.core.system"

--- A dry run looks at local files, which is harmless, but asks no server and runs no program.
---@param from lm.Declaration
---@return boolean
local function can_preview(from)
  local source = declare.definition("source", from._kind) --[[@as lm.SourceDefinition]]
  local listed, files = pcall(source.files or error, from)
  return listed and files[1] ~= nil and require("lfs").attributes(files[1], "mode") == "file"
end

---@param job lm.Job
---@return lm.Account?
return function(job)
  local connector, state, place = job.declaration, job.state, job.node.place
  if job.dry and not can_preview(connector.from) then
    return nil
  end
  local started, run = system.clock(), { connector = connector.name, started = os.date "!%Y-%m-%dT%H:%M:%SZ" }
  local context = { connector = connector, seen = state.seen or {}, saw = {}, skipped = 0, notify = job.notify }
  function context.reject(reject)
    if not job.dry then
      log.add_reject(job.session, place, reject)
    end
  end
  if not job.dry then
    job:on_failure(function(session, message)
      log.add_run(session, { connector = run.connector, started = run.started, status = "Failed", message = message })
    end)
    log.clear_rejects(job.session, place)
  end

  local flow <close>, account = land(context)
  local had = state.table and state.table.rows or 0
  local number_rows = keys.number_rows(0)
  flow.hidden.id, flow.zone = flow:add(number_rows), connector.zone
  local stored = job:write(flow, { "file", "line" })
  if job.dry then
    return nil
  elseif stored.rows == 0 and had > 0 and not job.options.allow_empty then
    local message = "%s gives no rows, which would empty %s of its %s; if that is meant, pass --allow-empty"
    errors.raise(409, message, flow.name, place, names.count(had, "row"))
  end
  state.seen, state.next_batch = context.saw, number_rows:counts()

  local totals = account()
  run.status, run.milliseconds = "Completed", math.floor((system.clock() - started) * 1000)
  run.read, run.landed, run.filtered, run.rejected = totals.read, stored.rows, totals.filtered, totals.rejected
  log.add_run(job.session, run)
  return totals
end
