--- A window on a table: the rows from an offset, and how many meet the filter in all. It finds their
--- ids from the columns that decide, and only then reads whole rows, so every window costs the same.
local details = require "lm.view.details"
local errors = require "lm.errors"
local filter = require "lm.filter"
local json = require "lm.view.json"
local names = require "lm.names"
local query = require "lm.query"
local tables = require "lm.store.tables"

local window = {}

--- What someone reads, and all that they may see.
---@class lm.Viewing
---@field session lm.Session
---@field catalog lm.Catalog
---@field node lm.Node
---@field stored lm.StoredTable

---@class lm.Window
---@field rows table[] Spelled JSON.
---@field details? lm.RowDetails[] One for each row.

local MOST_MIB = 16

---@param session lm.Session
---@param catalog lm.Catalog
---@param name string
---@return lm.Viewing
function window.viewing(session, catalog, name)
  return { session = session, catalog = catalog, stored = catalog:table(name), node = catalog:find(name) }
end

--- The column that lists a table's disagreements, if it has one.
---@param stored lm.StoredTable
---@return lm.StoredColumn?
function window.conflicts(stored)
  local column = names.find(stored.columns, "_conflicts")
  return column and column.type == "conflicts" and column or nil
end

--- The names of the columns by which a row is known.
---@param stored lm.StoredTable
---@return string[]
function window.key(stored)
  local key = {}
  for i, part in ipairs(stored.identity or stored.key or {}) do
    key[i] = part.column or part
  end
  return key
end

--- The columns that were asked for; by default all but the disagreements.
---@param stored lm.StoredTable
---@param asked? string[]
---@return lm.StoredColumn[]
function window.columns(stored, asked)
  if asked and asked[1] then
    return query.columns(stored, asked)
  end
  local columns, conflicts = {}, window.conflicts(stored)
  for _, column in ipairs(stored.columns) do
    columns[#columns + 1] = column ~= conflicts and column or nil
  end
  return columns
end

--- Conditions that also ask for the rows with disagreements, or for those without.
---@param conditions? lm.Conditions
---@param disputed boolean
---@return lm.Conditions
function window.narrowed(conditions, disputed)
  local narrowed = {}
  for key, value in pairs(type(conditions) == "table" and conditions or { conditions }) do
    narrowed[key] = value
  end
  narrowed[#narrowed + 1] = disputed and "_conflicts!=" or "_conflicts="
  return narrowed
end

---@param viewing lm.Viewing
---@param asked lm.Query It has a limit.
---@return string[] ids
---@return integer total
function window.find(viewing, asked)
  local stored, offset, limit = viewing.stored, asked.offset or 0, asked.limit --[[@as integer]]
  local is_counted = filter.parse(asked.filter, stored.columns, "filter")[1] and not (asked.sort or {})[1]
  local cut = is_counted and {} or asked
  local flow <close> = query.ids(viewing.session, stored, {
    filter = asked.filter,
    sort = asked.sort,
    offset = cut.offset,
    limit = cut.limit,
    counted = true,
  })
  local ids, total, skip = {}, 0, is_counted and offset or 0
  for batch in flow:batches() do
    local size = batch:size()
    if skip < total + size and #ids < limit then
      batch:slice(math.max(skip - total, 0) + 1, limit - #ids)
      table.move(batch:values(flow.hidden.id), 1, batch:size(), #ids + 1, ids)
    end
    total = total + size
  end
  return ids, is_counted and total or flow.total or stored.rows
end

--- A function to tell of each piece that is kept. It raises a 413 once they are too much together.
---@return fun(bytes: integer)
function window.allowance()
  local bytes = 0
  return function(size)
    bytes = bytes + size
    if bytes > MOST_MIB << 20 then
      errors.raise(413, "these rows take more than %d MiB; ask for fewer rows or columns", MOST_MIB)
    end
  end
end

--- Reads the rows that have these ids, within one allowance.
---@param viewing lm.Viewing
---@param ids string[]
---@param columns lm.StoredColumn[]
---@param detailed? boolean
---@return lm.Window
function window.read(viewing, ids, columns, detailed)
  local spend, found, rows = window.allowance(), {}, {}
  local flow <close> = tables.read(viewing.session, viewing.stored, { columns = columns, hidden = { "id" }, ids = ids })
  json.rows(flow, flow.hidden.id, function(row, size, id)
    spend(size)
    found[id] = row
  end)
  for i, id in ipairs(ids) do
    rows[i] = found[id]
  end
  local conflicts = window.conflicts(viewing.stored)
  return { rows = rows, details = detailed and details(viewing, ids, columns, conflicts, spend) or nil }
end

return window
