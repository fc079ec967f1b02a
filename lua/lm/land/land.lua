--- Opens a connector's source and runs its hooks, accounting for every row.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local paths = require "lm.paths"
local steps = require "lm.core.step"

--- What a source or a hook is told about the run.
---@class lm.LandContext
---@field connector lm.Declaration
---@field seen table<string, any> What the last run noted of its inputs: plain data, by input name.
---@field saw table<string, any> The same for this run, for the source to fill.
---@field skipped integer Lines that are not rows (titles, blank lines), for the source to add to.
---@field notify fun(message: string) Tells the user something that is not a failure.
---@field reject fun(reject: lm.Reject) Keeps what was set aside or emptied.

--- A file in lm/connectors/. Its flow has the hidden slots `line` (bigint) and `file` (text), and
--- `raw` (the row as read) if the format has such a thing. A bad row is given as a fault.
---@class lm.SourceDefinition: lm.Definition
---@field open fun(source: lm.Declaration, context: lm.LandContext): lm.Flow
---@field unchanged? fun(source: lm.Declaration, seen: table<string, any>): boolean Absent: it always runs.
---@field files? fun(source: lm.Declaration): string[] The local files it would read.
---@field claims? fun(source: lm.Declaration, path: string): boolean Whether it would read a file put there.

--- A file in lm/hooks/. `apply` adds its stages to the flow. If it changes the number of rows, it
--- returns a function that tells afterwards how many it filtered out and how many it added.
---@class lm.HookDefinition: lm.Definition
---@field apply fun(flow: lm.Flow, hook: lm.Declaration, context: lm.LandContext): (fun(): integer, integer?)?

---@class lm.Reject
---@field file? string
---@field line? integer
---@field action "rejected"|"emptied"
---@field column? string
---@field value? string
---@field reason string
---@field raw? string

--- read + added = landed + filtered + rejected
---@class lm.Account
---@field read integer
---@field added integer
---@field filtered integer
---@field rejected integer
---@field emptied integer
---@field skipped integer

local SHOWN = 5

---@param rejects lm.Reject[]
local function stop(rejects)
  table.sort(rejects, function(a, b)
    return (a.line or 0) < (b.line or 0)
  end)
  local lines = {}
  for i = 1, math.min(#rejects, SHOWN) do
    local bad = rejects[i]
    local subject = bad.column and ("%s: %s"):format(bad.column, errors.show(bad.value)) or "the row"
    lines[i] = ("%s:%s: %s %s"):format(paths.show(bad.file or "?"), bad.line, subject, bad.reason)
  end
  errors.raise(400, "%s", table.concat(lines, "\n  "))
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
  local account = { read = 0, added = 0, filtered = 0, rejected = 0, emptied = 0, skipped = 0 }
  local stages, tallies = {}, {}

  local function settle(policy, columns)
    local step = steps.settle(#stages + 1, policy ~= "empty")
    stages[#stages + 1] = { policy = policy, columns = columns, step = step, hidden = flow.hidden }
    flow:step(step)
  end

  function flow.on_faults(faults)
    local fatal = {}
    for _, fault in ipairs(faults) do
      local stage = stages[fault.tag]
      local reject = {
        file = fault.cells[stage.hidden.file],
        line = tonumber(fault.cells[stage.hidden.line]),
        action = stage.policy == "empty" and "emptied" or "rejected",
        value = fault.cells[fault.slot],
        reason = fault.reason,
        raw = fault.cells[stage.hidden.raw],
      }
      for _, column in ipairs(stage.columns) do
        reject.column = column.slot == fault.slot and column.name or reject.column
      end
      if stage.policy == "stop" then
        fatal[#fatal + 1] = reject
      else
        account.emptied = account.emptied + (stage.policy == "empty" and 1 or 0)
        context.reject(reject)
      end
    end
    if #fatal > 0 then
      stop(fatal)
    end
  end

  local count = steps.count()
  flow:step(count)
  settle(connector.on_error == "stop" and "stop" or "reject", table.move(flow.columns, 1, #flow.columns, 1, {}))
  for _, hook in ipairs(connector.hooks or {}) do
    local before = table.move(flow.columns, 1, #flow.columns, 1, {})
    tallies[#tallies + 1] = declare.definition("hook", hook._kind).apply(flow, hook, context)
    settle(hook.on_error or connector.on_error, before)
  end

  return flow,
    function()
      account.read, account.skipped = count:counts(), context.skipped
      for _, stage in ipairs(stages) do
        account.rejected = account.rejected + stage.step:counts()
      end
      for _, tally in ipairs(tallies) do
        local filtered, added = tally()
        account.filtered, account.added = account.filtered + filtered, account.added + (added or 0)
      end
      return account
    end
end
