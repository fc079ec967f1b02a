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
---@param by_file? boolean Each file has keys of its own.
---@return integer slot
function keyed.key(job, flow, by_file)
  local columns, rules = {}, {}
  for i, name in ipairs(job.declaration.key) do
    columns[i] = flow:column(name, declare.where(job.declaration) .. ".key")
    rules[i] = match.rule(columns[i].type, columns[i].type)
  end
  if by_file then
    table.insert(columns, { name = "file", type = "text", slot = flow.hidden.file })
    table.insert(rules, match.rule("text", "text", true))
  end
  return match.key(flow, columns, rules)
end

--- Reads the key's columns of some rows, and adds their keys.
---@param job lm.Job
---@param rows lm.StoredTable
---@param hidden string[]
---@param by_file? boolean
---@return lm.Flow
---@return integer slot
local function read_keys(job, rows, hidden, by_file)
  local columns = {}
  for i, name in ipairs(job.declaration.key) do
    columns[i] = names.find(rows.columns, name)
      or errors.raise(400, "%s.key: %s", declare.where(job.declaration), names.no_column(rows.columns, name, rows.name))
  end
  local flow = job:read(rows, { columns = columns, hidden = hidden })
  return flow, keyed.key(job, flow, by_file)
end

---@param job lm.Job
---@return lm.StoredIndex
function keyed.index(job)
  return job:index("key", job.state.table, function(rows)
    return read_keys(job, rows, { "id" })
  end)
end

--- What is wrong with the first key that is null or repeated.
---@param job lm.Job
---@param rows lm.StoredTable
---@param by_file? boolean
---@return string? message
---@return boolean? is_across It is repeated in another file.
local function first_fault(job, rows, by_file)
  local unsorted, key = read_keys(job, rows, { "file", "line" }, by_file)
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
      local message = "%s: the key (%s) is %s, as it is at %s; %s takes one row for each key"
      return message:format(where(2), columns, table.concat(shown, ", "), where(1), job.node.name),
        batch:get(flow.hidden.file, 1) ~= batch:get(flow.hidden.file, 2)
    elseif shown[1] then
      return ("%s: the key (%s) has a null; %s needs a key in every row"):format(where(1), columns, job.node.name)
    end
  end
end

--- Refuses rows among which a key is null or repeated.
---@param job lm.Job
---@param rows lm.StoredTable
---@param are_new? boolean They have just been read, so in an upsert each file is a delivery of its own.
---@return boolean overlap Whether several such files have one key.
function keyed.check(job, rows, are_new)
  local fault, is_across = first_fault(job, rows)
  if is_across and are_new and job.declaration.mode == "upsert" then
    fault = first_fault(job, rows, true)
  end
  if fault then
    errors.raise(400, "%s, so nothing was changed", fault)
  end
  return is_across == true
end

return keyed
