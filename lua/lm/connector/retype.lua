--- Brings the rows that a connector has gathered, and those that now join them, to the same columns.
local errors = require "lm.errors"
local land = require "lm.land.land"
local landing = require "lm.connector.landing"
local names = require "lm.names"
local steps = require "lm.core.step"
local values = require "lm.core.value"

local retype = {}

local WHOLE = { "id", "file", "line" }

--- The table's rows after the hooks that were added since they landed. A slip in one of those must not cost rows.
---@param job lm.Job
---@param source_columns lm.StoredColumn[] In this run. The rows are null in those that are new, for hooks to find.
---@return lm.StoredTable rows The table itself, or staged rows that the caller drops.
function retype.carry(job, source_columns)
  local connector, stored = job.declaration, job.state.table --[[@as lm.StoredTable]]
  local added, same = require("lm.connector.passed").lacking(connector, job.state.hooks or {})
  local rows = names.count(stored.rows, "row")
  if not same then
    local note = "%s keeps %s from earlier runs, which cannot be read again: only added hooks apply to them"
    job.notify(note:format(stored.name, rows))
  end
  if #added == 0 then
    return stored
  end
  local context = landing.context(job, setmetatable({ hooks = added }, { __index = connector }), {})
  local earlier = job:read(stored, { hidden = WHOLE })
  for _, column in ipairs(source_columns) do
    if not (names.find(job.state.source_columns, column.name) or names.find(stored.columns, column.name)) then
      earlier:put(column.name, column.type, earlier:add(steps.constant(column.type, nil)))
    end
  end
  local flow <close>, account = land(context, earlier)
  local staged = landing.stage(job, flow)
  local lost = staged.rows == 0 and stored.rows or account().filtered
  if lost > 0 and not job.options.allow_empty then
    local message = "%s: the added hooks would drop %d of its %s for good; if that is meant, pass --allow-empty"
    errors.raise(409, message, stored.name, lost, rows)
  end
  return staged
end

---@param job lm.Job
---@param rows lm.StoredTable
---@param column lm.StoredColumn
---@return boolean
local function has_values(job, rows, column)
  for batch in job:read(rows, { columns = { column } }):batches() do
    if select(2, batch:type(1)) then
      return true
    end
  end
  return false
end

--- Columns that hold both the old rows and the new. After a change of declaration the new rows say
--- what each type is; otherwise a type only widens.
---@param job lm.Job
---@param old lm.StoredTable
---@param new lm.StoredTable
---@return lm.StoredColumn[]
---@return boolean same Whether they are those of `old`.
function retype.columns(job, old, new)
  local columns, same = {}, true
  local find, find_new = names.finder(columns), names.finder(new.columns)
  for i, column in ipairs(old.columns) do
    local other, type = find_new(column.name), column.type
    if other and other.type ~= type and has_values(job, new, other) then
      type = values.common_type(type, other.type)
      type = type == "text" and (job.redeclared or not has_values(job, old, column)) and other.type or type
    end
    columns[i], same = { name = column.name, type = type }, same and type == column.type
  end
  for _, column in ipairs(new.rows > 0 and new.columns or {}) do
    if not find(column.name) then
      columns[#columns + 1], same = column, false
    end
  end
  return columns, same
end

--- Reads rows as if they had these columns, with all their hidden slots.
---@param job lm.Job
---@param rows lm.StoredTable
---@param columns lm.StoredColumn[]
---@return lm.Flow
function retype.read(job, rows, columns)
  local flow = job:read(rows, { hidden = WHOLE })
  flow:conform(columns)
  flow:narrow(WHOLE)
  return flow
end

return retype
