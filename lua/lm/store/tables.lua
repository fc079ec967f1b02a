--- Tables in the store: flows in, flows out. A row is its id, its columns, then its hidden parts.
local Flow = require "lm.flow"
local segments = require "lm.store.segments"
local steps = require "lm.core.step"

local tables = {}

---@class lm.StoredColumn
---@field name string
---@field type lm.Type
---@field parts? string[] Hidden parts that are read as the rest of this column.

---@class lm.StoredTable
---@field name string
---@field segment? integer Absent in a table that is only planned, and has no rows.
---@field rows integer
---@field columns lm.StoredColumn[]
---@field hidden string[]
---@field zone? string
---@field key? { column: string, folding: lm.Folding }[] The ids are the folded values of these columns.

---@class lm.Selection
---@field columns? lm.StoredColumn[] Default: all.
---@field hidden? string[] Which parts to bring along; "id" is one.
---@field chunks? fun(): lm.Chunk? Default: all.

--- What `flow` would be stored as.
---@param name string
---@param flow lm.Flow
---@param hidden string[]
---@return lm.StoredTable
function tables.describe(name, flow, hidden)
  local columns = {}
  for i, column in ipairs(flow.columns) do
    columns[i] = { name = column.name, type = column.type }
  end
  return { name = name, rows = 0, columns = columns, hidden = hidden, zone = flow.zone }
end

--- The slots of `flow` that a table stores, in order.
---@param stored lm.StoredTable
---@param flow lm.Flow
---@return integer[]
function tables.slots(stored, flow)
  local slots = Flow.slots(flow.columns)
  table.insert(slots, 1, flow.hidden.id)
  for _, role in ipairs(stored.hidden) do
    slots[#slots + 1] = flow.hidden[role]
  end
  return slots
end

--- Adds the rows of `flow`, whose hidden `id` rises and follows that of any row already there.
---@param session lm.Session
---@param stored lm.StoredTable
---@param flow lm.Flow
---@param progress? fun(rows: integer)
function tables.append(session, stored, flow, progress)
  stored.segment = stored.segment or segments.new(session, stored.name)
  stored.rows = stored.rows + segments.append(session, stored.segment, flow, tables.slots(stored, flow), progress)
end

--- Where each column and hidden part is in a chunk.
---@param stored lm.StoredTable
---@return table<lm.StoredColumn|string, integer>
local function positions_of(stored)
  local positions = { id = 1 }
  for i, column in ipairs(stored.columns) do
    positions[column] = 1 + i
  end
  for i, role in ipairs(stored.hidden) do
    positions[role] = 1 + #stored.columns + i
  end
  return positions
end

---@param session lm.Session
---@param stored lm.StoredTable
---@param selection? lm.Selection
---@return lm.Flow
function tables.read(session, stored, selection)
  selection = selection or {}
  local columns, positions, wanted = selection.columns or stored.columns, positions_of(stored), {}
  local function want(what)
    wanted[#wanted + 1] = positions[what]
    return #wanted
  end
  for _, list in ipairs { columns, selection.hidden or {} } do
    for _, what in ipairs(list) do
      want(what)
    end
  end
  local merged = {}
  for i, column in ipairs(columns) do
    for _, role in ipairs(column.parts or {}) do
      merged[i] = merged[i] or { i }
      table.insert(merged[i], want(role))
    end
  end

  local next_chunk = stored.segment and (selection.chunks or segments.chunks(session, stored.segment))
  local in_order = table.move(wanted, 1, #wanted, 1, {})
  table.sort(in_order)
  local flow = Flow.new(stored.name, columns, function()
    local chunk = next_chunk and next_chunk()
    return chunk and session.database:chunk(chunk.body, in_order)
  end, selection.hidden)
  flow.zone = stored.zone
  flow:step(steps.decode(wanted), #wanted - flow.width)
  for i, slots in pairs(merged) do
    flow.columns[i].slot = flow:add(steps.concat(slots, columns[i].type, ""))
  end
  return flow
end

return tables
