--- The key of a connector that has one.
local change = require "lm.core.change"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local match = require "lm.match"
local names = require "lm.names"
local paths = require "lm.paths"
local sort = require "lm.sort"

local keyed = {}

--- Adds the rows' keys to a flow of the connector's columns.
---@param job lm.Job
---@param flow lm.Flow
---@return integer slot
function keyed.key(job, flow)
  local columns, rules = {}, {}
  for i, name in ipairs(job.declaration.key) do
    columns[i] = flow:column(name, declare.where(job.declaration) .. ".key")
    rules[i] = match.rule(columns[i].type, columns[i].type)
  end
  return match.key(flow, columns, rules)
end

--- Reads the key's columns of some rows, and adds their keys.
---@param job lm.Job
---@param rows lm.StoredTable
---@param hidden string[]
---@return lm.Flow
---@return integer slot
local function read_keys(job, rows, hidden)
  local columns = {}
  for i, name in ipairs(job.declaration.key) do
    columns[i] = names.find(rows.columns, name)
      or errors.raise(400, "%s.key: %s", declare.where(job.declaration), names.no_column(rows.columns, name, rows.name))
  end
  local flow = job:read(rows, { columns = columns, hidden = hidden })
  return flow, keyed.key(job, flow)
end

---@param job lm.Job
---@return lm.StoredIndex
function keyed.index(job)
  return job:index("key", job.state.table, function(rows)
    return read_keys(job, rows, { "id" })
  end)
end

--- Refuses rows among which a key is null or repeated.
---@param job lm.Job
---@param rows lm.StoredTable
function keyed.check(job, rows)
  local unsorted, key = read_keys(job, rows, { "file", "line" })
  local flow = sort.by_key(unsorted, key, { file = "text", line = "bigint" })
  flow:step(change.repeats())
  for batch in flow:batches() do
    local function where(row)
      local file, line = batch:get(flow.hidden.file, row), batch:get(flow.hidden.line, row)
      return file and line and ("%s:%d"):format(paths.show(file), line) or ("row %s"):format(line or "?")
    end
    local columns, shown = table.concat(names.of(flow.columns), ", "), {}
    for i, column in ipairs(batch:size() > 0 and flow.columns or {}) do
      shown[i] = errors.show(batch:printed(column.slot)[1])
    end
    if shown[1] and batch:get(flow.hidden.key, 1) then
      local message = "%s: the key (%s) is %s, as it is at %s; %s takes one row for each key, so nothing was changed"
      errors.raise(400, message, where(2), columns, table.concat(shown, ", "), where(1), job.node.name)
    elseif shown[1] then
      local message = "%s: the key (%s) has a null; %s needs a key in every row, so nothing was changed"
      errors.raise(400, message, where(1), columns, job.node.name)
    end
  end
end

return keyed
