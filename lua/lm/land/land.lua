--- Opens a connector's source and runs its hooks, accounting for every row.
local Rejects = require "lm.land.rejects"
local Stop = require "lm.land.stop"
local declare = require "lm.manifest.declare"
local rejects = require "lm.store.rejects"
local secrets = require "lm.land.secrets"
local steps = require "lm.core.step"

--- What a source or a hook is told about the run.
---@class lm.LandContext
---@field connector lm.Declaration
---@field seen table<string, any> What the last run noted of its inputs: plain data, by input name.
---@field saw table<string, any> The same for this run, for the source to fill.
---@field edited? boolean The table has edits that the same input, landed again, would undo.
---@field adds? boolean The rows join those of earlier runs, so if there are none their columns do not matter.
---@field is_cut? boolean Set then if a function of rows gave no row, and the hooks after it were left out.
---@field skipped integer Lines that are not rows (titles, blank lines), for the source to add to.
---@field notify fun(message: string) Tells the user something that is not a failure.
---@field reject fun(rejects: lm.Batch) Keeps what was set aside or emptied (lm.store.rejects).
---@field is_masked? fun(name: string): boolean For hooks: whether a column's values may not be shown.
---@field originals? lm.Column[] For hooks: the columns as the source gave them.
---@field choices? { all: integer, late: integer } For hooks: how many columns' readings they have had to find.
---@field settle? fun() For a hook that looks ahead or drops rows: first deals with the faults it has found.

--- A file in lm/connectors/. Its flow has the hidden slots `line` (bigint) and `file` (text), and
--- `raw` (the row as read) if the format has such a thing. A bad row is given as a fault. Without
--- `unchanged`, it always runs.
---@class lm.SourceDefinition: lm.Definition
---@field open fun(source: lm.Declaration, context: lm.LandContext): lm.Flow
---@field unchanged? fun(source: lm.Declaration, seen: table<string, any>, appends?: boolean): boolean
---@field files? fun(source: lm.Declaration): string[] The local files it would read.
---@field claims? fun(source: lm.Declaration, path: string): boolean Whether it would read a file put there.

---@alias lm.Tally fun(): integer, integer?

--- A file in lm/hooks/. `apply` adds its stages to the flow. If it changes the number of rows, it
--- returns a function that tells afterwards how many it filtered out and how many it added.
---@class lm.HookDefinition: lm.Definition
---@field apply fun(flow: lm.Flow, hook: lm.Declaration, context: lm.LandContext): lm.Tally?
---@field whole_rows? boolean Emptying mends none of its faults, so "empty" rejects the row.
---@field by_column? boolean It does the same to each `column`, and its `into`, as a hook for each would.
---@field hides? boolean It masks or drops its `column`s, so rows may have it twice rather than not at all.
---@field masks? boolean Its `column`s are secrets.
---@field moves? fun(hook: lm.Declaration): lm.ColumnMove[] Default: from its `column` to each `into`.
---@field opaque? fun(hook: lm.Declaration): boolean Whether it may move values between any columns.

--- read + added = landed + filtered + rejected
---@class lm.Account
---@field read integer
---@field added integer
---@field filtered integer
---@field rejected integer
---@field emptied integer
---@field skipped integer
---@field removed? integer By hub:remove, for which the rest counts the keys given.

--- The source or a hook, as the finder of faults.
---@class lm.Stage
---@field policy "stop"|"reject"|"empty"
---@field hook? lm.Declaration
---@field names table<integer, string> Of the columns it was given, by slot.
---@field column? string The column of a fault in any other slot.
---@field step lm.Step Signs its faults and drops their rows.

--- One run of a connector.
---@class lm.Landing
---@field flow lm.Flow
---@field context lm.LandContext
---@field rejects lm.Rejects
---@field stop lm.Stop
---@field stages lm.Stage[] By the tag of their faults.
---@field tallies lm.Tally[]
---@field emptied integer
local Landing = {}
Landing.__index = Landing

--- Returns the function that adds a step for the faults of the source, or of the hook to be applied next.
---@param policy "stop"|"reject"|"empty"
---@param hook? lm.Declaration
---@return fun()
function Landing:settler(policy, hook)
  local names = {}
  for _, column in ipairs(self.flow.columns) do
    names[column.slot] = column.name
  end
  local column = hook and type(hook.column) == "string" and hook.column or nil
  return function()
    local step = steps.settle(#self.stages + 1, policy ~= "empty")
    self.stages[#self.stages + 1] = { policy = policy, hook = hook, names = names, column = column, step = step }
    self.flow:step(step)
  end
end

---@param batch lm.Batch Of rejects.
function Landing:keep(batch)
  local _batch <close> = batch
  self.emptied = self.emptied + rejects.emptied(batch)
  self.context.reject(batch)
end

---@param faults lm.Fault[] Of one batch, stage by stage.
function Landing:take_faults(faults)
  local kept = {}
  for _, fault in ipairs(faults) do
    local stage = self.stages[fault.tag]
    local reject = self.rejects:describe(fault, stage)
    if stage.policy == "stop" then
      self.stop:note(reject)
    else
      kept[#kept + 1] = reject
    end
  end
  if kept[1] then
    self:keep(rejects.batch(kept))
  end
end

---@param flow lm.Flow
---@return boolean
local function has_rows(flow)
  local found = false
  flow:survey(function(batch)
    found = batch:size() > 0
    return found
  end)
  return found
end

function Landing:apply_hooks()
  local context, flow = self.context, self.flow
  for _, hook in ipairs(context.connector.hooks or {}) do
    local definition = declare.definition("hook", hook._kind)
    local policy = hook.on_error or context.connector.on_error
    local settle = self:settler(policy == "empty" and definition.whole_rows and "reject" or policy, hook)
    context.settle = settle
    -- lm.connector.carry fits some hooks to rows that have had others.
    self.tallies[#self.tallies + 1] = (hook._apply or definition.apply)(flow, hook, context)
    self.rejects:watch(flow.columns)
    settle()
    if context.adds and require("lm.land.hook").is_open(hook) and not has_rows(flow) then
      context.is_cut = true
      return
    end
  end
end

---@param read integer
---@return lm.Account
function Landing:account(read)
  local filtered, added, rejected = 0, 0, 0
  for _, stage in ipairs(self.stages) do
    rejected = rejected + stage.step:counts()
  end
  for _, tally in ipairs(self.tallies) do
    local left_out, made = tally()
    filtered, added = filtered + left_out, added + (made or 0)
  end
  return {
    read = read,
    added = added,
    filtered = filtered,
    rejected = rejected,
    emptied = self.emptied,
    skipped = self.context.skipped,
  }
end

--- The flow of a connector's rows after its hooks, and a function that gives the account once the
--- flow has been read.
---@param context lm.LandContext
---@param flow? lm.Flow Rows to use in place of the connector's source.
---@return lm.Flow
---@return fun(): lm.Account
return function(context, flow)
  local connector = context.connector
  flow = flow or declare.definition("source", connector.from._kind).open(connector.from, context)
  flow.zone = flow.zone or connector.zone
  local is_masked, stop, count = secrets(connector.hooks or {}, flow.columns), Stop.new(), steps.count()
  local landing = { flow = flow, context = context, stop = stop, stages = {}, tallies = {}, emptied = 0 }
  setmetatable(landing, Landing).rejects = Rejects.new(flow, is_masked)
  context.is_masked = is_masked or function()
    return false
  end
  context.originals = table.move(flow.columns, 1, #flow.columns, 1, {})
  function flow.before_faults(batch)
    local taken = landing.rejects:take(batch, landing.stages)
    if taken then
      landing:keep(taken)
    end
  end
  function flow.on_faults(faults)
    landing:take_faults(faults)
  end

  flow:step(count)
  landing:settler(connector.on_error)()
  local applied, failure = pcall(landing.apply_hooks, landing)
  if not applied then
    flow:close()
    stop:raise() -- A hook that looked ahead may have failed for want of the bad rows.
    error(failure, 0)
  end
  flow:wrap(function(pull)
    return stop:guard(pull)
  end)
  return flow, function()
    return landing:account(count:counts())
  end
end
