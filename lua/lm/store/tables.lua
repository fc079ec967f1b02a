--- Tables in the store: flows in, flows out. A row is its id, its columns, then its hidden parts.
local Flow = require "lm.flow"
local segments = require "lm.store.segments"
local settings = require "lm.settings"
local steps = require "lm.core.step"

local tables = {}

---@class lm.StoredColumn
---@field name string
---@field type lm.Type
---@field label? string
---@field description? string
---@field blank? boolean A formula gave it no value, and so no type; it can stand for any.
---@field parts? string[] Hidden parts that are read as the rest of this column.

---@alias lm.StoredKeyPart { column: string, folding: lm.Folding, loose: string[]? }

---@class lm.StoredTable
---@field name string
---@field segment? integer Absent in a table that is only planned, and has no rows.
---@field batch? lm.Batch In place of a segment: some of its rows, held in memory.
---@field open? fun(): lm.Flow In place of a segment: gives its rows, with the slots of a chunk.
---@field rows integer
---@field columns lm.StoredColumn[]
---@field hidden string[]
---@field zone? string
---@field origins? table<string, true> The tables that its rows were made from, directly or not.
---@field identity? string[] The columns by which a row is known, if they are not its `key`.
---@field key? lm.StoredKeyPart[] The ids are the folded values of these columns.
---@field null_keys? boolean A null in those is a value like any other.

---@class lm.Selection
---@field columns? lm.StoredColumn[] Default: all.
---@field hidden? string[] Which parts to bring along; "id" is one.
---@field chunks? fun(): lm.Chunk? Default: all.
---@field bundled? boolean A batch may hold several chunks, which is quicker for few columns of all rows.
---@field named? boolean With `bundled`, the hidden `chunk` has the id under which a row's chunk is listed.
---@field ids? string[] Only the rows with these ids...
---@field prefixes? boolean ...or whose ids start with these.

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
    slots[#slots + 1] = assert(flow.hidden[role], role)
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

--- A table with the columns of `stored` and other rows: those of a batch, or none.
---@param stored lm.StoredTable
---@param batch? lm.Batch
---@return lm.StoredTable
function tables.like(stored, batch)
  local like = require "lm.copy"(stored)
  like.segment, like.batch, like.rows = nil, batch, batch and batch:size() or 0
  return like
end

--- The columns by which a row is known, and how they are folded.
---@param stored lm.StoredTable
---@return lm.StoredKeyPart[]
function tables.identity(stored)
  local parts = {}
  for i, name in ipairs(stored.identity or {}) do
    parts[i] = { column = name, folding = "number" }
  end
  return stored.key or parts
end

--- The most rows that are quicker to change one by one than by writing the table anew.
---@param stored lm.StoredTable
---@return integer
function tables.few(stored)
  return math.max(settings.few_rows, stored.rows // 64)
end

--- Gives a batch's rows a chunk's worth at a time.
---@param batch? lm.Batch
---@return lm.Pull
function tables.slices(batch)
  local done, rows = 0, batch and batch:size() or 0
  return function()
    local slice = batch and done < rows and batch:copy() or nil
    if slice then
      slice:slice(done + 1, settings.chunk_rows)
      done = done + slice:size()
    end
    return slice
  end
end

--- Has `flow` read a segment's chunks, as `fetch` gives them.
---@param session lm.Session
---@param segment integer
---@param fetch lm.Pull
---@param flow lm.Flow
local function feed(session, segment, fetch, flow)
  local fetched, taken = {}, 0
  local function finish()
    session.readers[finish] = nil
    for batch in fetch do
      fetched[#fetched + 1] = batch
    end
  end
  session.readers[finish] = segment
  flow:own {
    close = function()
      session.readers[finish] = nil
    end,
  }
  flow:continue(function()
    if session.readers[finish] then
      return fetch()
    end
    taken = taken + 1
    return fetched[taken]
  end)
end

--- Makes `flow` give some of a table's slots, by their positions in a chunk.
---@param session lm.Session
---@param stored lm.StoredTable
---@param selection lm.Selection
---@param wanted integer[]
---@param flow lm.Flow
local function open(session, stored, selection, wanted, flow)
  local segment, ids, identified = stored.segment, selection.ids, table.move(wanted, 1, #wanted, 2, { 1 })
  if stored.open then
    flow:continue(flow:own(stored.open()):pull())
  end
  if not segment then
    flow:step(steps.select(wanted), #wanted - flow.width)
    return
  end
  local step, next_chunk = nil, selection.chunks
  if ids then
    step, ids = require("lm.core.change").decode_among(wanted, ids, selection.prefixes)
    next_chunk = segments.chunks_among(session, segment, ids, selection.prefixes)
    flow.sparse = #ids <= settings.few_rows
  elseif not (next_chunk or selection.bundled) then
    next_chunk = segments.chunks(session, segment)
  end
  local bundles = not next_chunk and require("lm.store.bundles").new(session, segment, identified, flow.columns) or nil
  flow.bundles = bundles
  feed(session, segment, function()
    if bundles then
      return bundles:next(flow.widest)
    end
    local chunk = next_chunk and next_chunk()
    local patched = chunk ~= nil and chunk.patched > 0
    return chunk and session.database:chunk(chunk.body, (patched or ids) and identified or wanted, patched)
  end, flow)
  flow:step(step or steps.decode(wanted, selection.named), #wanted - flow.width + (selection.named and 1 or 0))
  if selection.named then
    flow.hidden.chunk = flow.width
  end
end

--- Where each column and hidden part is in a chunk.
---@param stored lm.StoredTable
---@return table<lm.StoredColumn|string, integer>
function tables.positions(stored)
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
  local columns, positions, wanted = selection.columns or stored.columns, tables.positions(stored), {}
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

  local flow = Flow.new(stored.name, columns, tables.slices(stored.batch), selection.hidden)
  flow.zone = stored.zone
  open(session, stored, selection, wanted, flow)
  for i, slots in pairs(merged) do
    flow.columns[i].slot = flow:add(steps.concat(slots, columns[i].type, ""))
  end
  return flow
end

--- A table's rows exactly as it stores them: every slot, with no column made of parts.
---@param session lm.Session
---@param stored lm.StoredTable
---@param selection? lm.Selection Which rows.
---@return lm.Flow
function tables.read_whole(session, stored, selection)
  local flow, wanted = Flow.new(stored.name, {}, tables.slices(stored.batch)), {}
  for what, position in pairs(tables.positions(stored)) do
    wanted[position] = position
    if type(what) == "string" then
      flow.hidden[what] = position
    else
      flow.columns[position - 1] = { name = what.name, type = what.type, slot = position }
    end
  end
  flow.zone = stored.zone
  open(session, stored, selection or {}, wanted, flow)
  return flow
end

return tables
