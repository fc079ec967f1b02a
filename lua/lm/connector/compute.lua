--- Runs a connector: lands its source, and keeps the rows, the rejects and the account.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local land = require "lm.land.land"
local landing = require "lm.connector.landing"
local log = require "lm.store.log"
local names = require "lm.names"
local rejects = require "lm.store.rejects"
local system = require "lm.core.system"

--- A dry run looks at local files, which is harmless, but asks no server and runs no program.
---@param source lm.SourceDefinition
---@param from lm.Declaration
---@return boolean
local function can_preview(source, from)
  local listed, files = pcall(source.files or error, from)
  local first = listed and files and files[1]
  return first and require("lfs").attributes(first, "mode") == "file" or false
end

--- Nor does a dry run have the rows that a hook looks up.
---@param job lm.Job
---@return boolean
local function looks_up(job)
  for _, hook in ipairs(job.declaration.hooks or {}) do
    if hook._kind == "lookup" then
      return true
    end
  end
  return next(job.node.inputs) ~= nil
end

--- Whether the run's rows are to be the whole table. Where rows accumulate, they are only if a
--- changed declaration can be given every row that ever came: the files read are all still there,
--- and no row of one has replaced another's.
---@param job lm.Job
---@param source lm.SourceDefinition
---@return boolean
local function starts_afresh(job, source)
  local state, in_files = job.state, 0
  if job.dry or job.declaration.mode == "replace" or not state.table then
    return true
  end
  for _, note in pairs(job.redeclared and state.seen or {}) do
    in_files = in_files + (type(note) == "table" and note.rows or 0)
  end
  return job.redeclared
    and in_files == state.read_in_all
    and not state.overlaps
    and source.unchanged ~= nil
    and source.unchanged(job.declaration.from, state.seen)
end

---@param job lm.Job
---@param flow lm.Flow
local function replace(job, flow)
  local had = job.state.table and job.state.table.rows or 0
  local stored = landing.write(job, flow)
  if stored.rows == 0 and had > 0 and not (job.dry or job.options.allow_empty) then
    local message = "%s gives no rows, which would empty %s of its %s; if that is meant, pass --allow-empty"
    errors.raise(409, message, flow.name, stored.name, names.count(had, "row"))
  elseif job.declaration.key and require("lm.connector.keyed").check(job, stored, true) then
    require("lm.connector.merge").write_latest(job, require("lm.connector.retype").read(job, stored, stored.columns))
  end
  if job.dry then
    return
  elseif job.state.gathers and job.declaration.mode == "replace" and stored.rows < had then
    local note = '%s had gathered %s over its runs; its mode is now "replace", which leaves the %s of this one'
    job.notify(note:format(stored.name, names.count(had, "row"), names.count(stored.rows, "row")))
  elseif job.state.edited then
    local note = '%s is replaced, edits from hub:upsert and hub:remove included; mode = "upsert" keeps such edits'
    job.notify(note:format(stored.name))
  end
end

--- Refuses an upsert from an input that lacks one of the columns that the source had.
---@param job lm.Job
---@param context lm.LandContext
---@param columns lm.StoredColumn[] The source's in this run.
local function expect_columns(job, context, columns)
  local function expect(name, given)
    for _, column in ipairs(job.state.source_columns) do
      if not names.find(given, column.name) then
        local message = "%s lacks the column %s, and would blank it in the rows of %s that it replaces; add it"
        errors.raise(400, message, name, errors.show(column.name), job.node.place)
      end
    end
  end
  for _, key in ipairs(names.sorted(context.saw)) do
    local note = context.saw[key]
    if note ~= context.seen[key] and type(note) == "table" and note.rows > 0 then
      expect(require("lm.paths").show(key), note.columns)
    end
  end
  expect("the source", columns)
end

---@param connector lm.Declaration
---@return boolean
local function has_mask(connector)
  for _, hook in ipairs(connector.hooks or {}) do
    if declare.definition("hook", hook._kind).masks then
      return true
    end
  end
  return false
end

--- Any change to a connector with a mask may hide more, which `lm changes` and `lm run list` must then not show.
---@param job lm.Job
---@param turns lm.Turn[] Those that its rows are to have.
local function forget_unmasked(job, turns)
  log.clear_messages(job.session, job.node.name)
  if job.state.table then
    local is_new = require("lm.connector.passed").adds_mask(turns, job.state.hooks or {})
    require("lm.hub.forget").unmasked(job.run, job.node.place, is_new)
  end
end

--- Lands the source's rows in the table, and notes what they came from.
---@param job lm.Job
---@param source lm.SourceDefinition
---@param afresh boolean
---@return lm.Account?
local function bring(job, source, afresh)
  local connector, state = job.declaration, job.state
  local context = landing.context(job, connector, not afresh and state.seen or {})
  context.edited, context.adds = job.redeclared and state.edited, not afresh
  local rows = source.open(connector.from, context)
  local columns = require("lm.store.tables").describe("", rows, {}).columns
  local flow <close>, account = land(context, rows)
  local overlaps = false
  if afresh then
    replace(job, flow)
  else
    overlaps = require("lm.connector.merge").bring(job, flow, columns, context.is_cut) or state.overlaps
  end
  if job.dry then
    return nil
  end

  flow:close()
  local totals = account()
  if totals.read > 0 and connector.mode == "upsert" and not (afresh or job.redeclared) then
    expect_columns(job, context, columns)
  end
  if afresh or job.redeclared or totals.read > 0 then
    state.source_columns = columns
  end
  state.seen, state.read_in_all = context.saw, totals.read + (afresh and 0 or state.read_in_all)
  state.gathers = connector.mode ~= "replace" or nil
  state.overlaps, state.edited = overlaps or nil, not afresh and totals.read == 0 and state.edited or nil
  return totals
end

---@param job lm.Job
---@return lm.Account?
return function(job)
  local connector = job.declaration
  local source = declare.definition("source", connector.from._kind) --[[@as lm.SourceDefinition]]
  if job.dry and (looks_up(job) or not can_preview(source, connector.from)) then
    return nil
  end
  local started, now = system.clock(), os.date "!%Y-%m-%dT%H:%M:%SZ" --[[@as string]]
  local run = { connector = connector.name, started = now }
  job:on_failure(function(session, message)
    -- In a file that has lost its header, the columns' names are a row's values.
    message = has_mask(connector) and message:gsub("(has no column .-); [^\n]*", "%1") or message
    log.add_run(session, { connector = run.connector, started = run.started, status = "Failed", message = message })
  end)
  local afresh = starts_afresh(job, source)
  local hooks, is_changed = job.state.hooks or {}, job.redeclared and not job.dry
  -- A function may change its upvalues as it runs, so this comes first.
  hooks = is_changed and require("lm.connector.passed").after(connector, afresh and {} or hooks) or hooks
  local forgets = is_changed and has_mask(connector)
  if forgets then
    forget_unmasked(job, hooks)
  end
  if not job.dry and (afresh or connector.mode == "upsert" or forgets) then
    rejects.clear(job.session, job.node.place)
  end
  local totals = bring(job, source, afresh)
  if totals then
    job.state.hooks = hooks
    if is_changed then
      local lineage = require "lm.connector.lineage"
      local new = lineage.after({}, connector.hooks or {})
      job.state.lineage = afresh and new or lineage.merged(job.state.lineage or {}, new)
    end
    run.status, run.milliseconds = "Completed", math.floor((system.clock() - started) * 1000)
    run.read, run.filtered, run.rejected = totals.read, totals.filtered, totals.rejected
    run.landed = totals.read + totals.added - totals.filtered - totals.rejected
    log.add_run(job.session, run)
  end
  return totals
end
