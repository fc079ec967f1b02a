--- Brings the rows that a connector has gathered, and those that now join them, to the same columns.
local names = require "lm.names"
local values = require "lm.core.value"

local retype = {}

local WHOLE = { "id", "file", "line" }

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
