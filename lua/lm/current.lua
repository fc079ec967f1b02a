--- The job whose node is being computed, for the lookups that users' functions make meanwhile, and for notes.
local current = {}

---@type lm.Job?
current.job = nil

--- What a job has looked up.
---@class lm.Job
---@field lookups table<any, { close: function }> Closed when it ends.
---@field lookup_failure? any It ends the job, whatever a hook's `on_error` says: no row is to blame.
---@field noted table<string, true>

--- Calls `work` with `job` as the current one.
---@generic T
---@param job lm.Job
---@param work fun(job: lm.Job): T
---@return T
function current.during(job, work)
  local outer = current.job
  current.job, job.lookups, job.noted = job, {}, {}
  if job.redeclared then
    job.state.looked_up, job.state.asks_database = nil, nil
  end
  local _end <close> = setmetatable({}, {
    __close = function()
      current.job = outer
      for _, lookup in pairs(job.lookups) do
        lookup:close()
      end
      if job.lookup_failure then
        error(job.lookup_failure, 0)
      end
    end,
  })
  return (work(job))
end

--- Tells the user of a likely slip in the declaration that is being computed, once. With no job it does nothing.
---@param message string
function current.note(message)
  local job = current.job
  if job and not job.noted[message] then
    job.noted[message] = true
    job.notify(message)
  end
end

--- Calls `fn`, whose failure is the current job's too. It is not tried again in that job.
---@generic T
---@param fn fun(...): T
---@param ... any
---@return T
function current.essential(fn, ...)
  local job = current.job
  if not job then
    return fn(...)
  elseif not job.lookup_failure then
    local done, result = pcall(fn, ...)
    if done then
      return result
    end
    job.lookup_failure = result
  end
  error(job.lookup_failure, 0)
end

--- Makes a table an input of the job's node, so that the node is computed again when it changes.
---@param job lm.Job
---@param name string
---@return lm.Node
function current.depend(job, name)
  local catalog, node = job.run.catalog, job.node
  local input = catalog:find(name)
  catalog:table(name)
  job.state.looked_up = job.state.looked_up or {}
  job.state.looked_up[input.place] = true
  for _, place in pairs(node.inputs) do
    if place == input.place then
      return input
    end
  end
  node.inputs[input.place], job.run.out_of_order = input.place, true
  require("lm.store.graph").with_ancestors(catalog, { node })
  return input
end

--- Has every build compute the job's node, since a database does not say when it changes.
---@param job lm.Job
function current.depend_on_database(job)
  job.state.asks_database = (job.declaration.mode or "replace") == "replace" or nil
end

return current
