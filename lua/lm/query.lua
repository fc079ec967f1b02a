--- The one way a stored table is read for someone: filtered, sorted, cut and projected.
local field = require "lm.manifest.field"
local filter = require "lm.filter"
local errors = require "lm.errors"
local names = require "lm.names"
local segments = require "lm.store.segments"
local tables = require "lm.store.tables"

local query = {}

--- Reading some columns first, to learn which rows are wanted, pays if it spares this many others.
query.WORTH_PROBING = 3

--- At most this many rows are fetched by their ids.
local MOST_FETCHED = 2048

---@class lm.Query
---@field filter? lm.Conditions
---@field sort? string[]
---@field columns? string[]
---@field limit? integer
---@field offset? integer

query.conditions = field.shape('conditions such as { status = "open" } or { "amount>=10" }', function(value)
  return type(value) == "string" or type(value) == "table"
end)

---@type lm.Field[]
query.fields = {
  { "filter", query.conditions, "Only the rows that meet every condition." },
  { "sort", field.list(field.column, 0), "Order by these columns; `-amount` is largest first." },
  { "columns", field.list(field.column, 0), "Only these columns, in this order." },
  { "limit", field.integer(0), "At most this many rows." },
  { "offset", field.integer(0), "Skip this many rows first." },
}

--- The table's columns of those names, each once.
---@param stored lm.StoredTable
---@param lists { [1]: string, [2]: string[] }[] What asks for them, and their names.
---@return lm.StoredColumn[]
local function columns_named(stored, lists)
  local columns, seen, find = {}, {}, names.finder(stored.columns)
  for _, list in ipairs(lists) do
    for _, name in ipairs(list[2]) do
      local column = find(name) or list[1] == "sort" and find((name:gsub("^%-", "")))
      if not column then
        errors.raise(400, "%s: %s", list[1], names.no_column(stored.columns, name, stored.name))
      end
      ---@cast column lm.StoredColumn
      columns[#columns + 1] = not seen[column] and column or nil
      seen[column] = true
    end
  end
  return columns
end

--- The id of the only row that can meet the conditions, if they give its whole key.
---@param stored lm.StoredTable
---@param conditions lm.Condition[]
---@return string?
local function id_sought(stored, conditions)
  local batch <close> = require("lm.core.batch").new(1)
  local parts = {}
  for i, part in ipairs(stored.key or {}) do
    local column = names.find(stored.columns, part.column) --[[@as lm.StoredColumn]]
    for _, condition in ipairs(conditions) do
      if not parts[i] and condition.operator == "=" and names.find(stored.columns, condition.column) == column then
        local type = filter.type(column, condition)
        if part.folding == "day" or part.folding == "number" and type == column.type then
          batch:add({ condition.value }, type, stored.zone)
          parts[i] = { slot = i, folding = part.folding, loose = part.loose }
        end
      end
    end
    if not parts[i] then
      return nil
    end
  end
  return parts[1] and batch:run(require("lm.core.key").step { parts = parts, zone = stored.zone }):get(#parts + 1, 1)
end

--- Gives the chunks of which a flow leaves any row.
---@param session lm.Session
---@param stored lm.StoredTable
---@param filtered fun(chunks: fun(): lm.Chunk?): lm.Flow Gives one batch for each chunk.
---@return fun(): lm.Chunk?
---@return lm.Flow probe For the caller to close.
function query.chunks_meeting(session, stored, filtered)
  local next_chunk, probed = segments.chunks(session, stored.segment), {}
  local probe = filtered(function()
    local chunk = next_chunk()
    probed[#probed + 1] = chunk
    return chunk
  end)
  local next_batch = probe:batches()
  return function()
    for batch in next_batch do
      local chunk = table.remove(probed, 1)
      if batch:size() > 0 then
        return chunk
      end
    end
  end,
    probe
end

--- Gives the chunks from the one that holds row `offset` + 1, and how many rows of it to skip.
---@param session lm.Session
---@param stored lm.StoredTable
---@param offset integer
---@return fun(): lm.Chunk?
---@return integer
local function chunks_from(session, stored, offset)
  local after
  after, offset = segments.skip(session, stored.segment, offset)
  local next_chunk = segments.chunks(session, stored.segment, after)
  local first = next_chunk()
  while first and first.rows <= offset do
    offset, first = offset - first.rows, next_chunk()
  end
  return function()
    local chunk = first or next_chunk()
    first = nil
    return chunk
  end, offset
end

--- Skips `offset` rows, and ends the flow after `limit` more.
---@param flow lm.Flow
---@param offset integer
---@param limit integer
function query.cut(flow, offset, limit)
  local pull = flow:pull()
  flow:continue(function()
    local batch = limit > 0 and pull() or nil
    if batch then
      local rows = batch:size()
      batch:slice(offset < rows and offset + 1 or rows + 1, limit)
      offset, limit = math.max(0, offset - rows), limit - batch:size()
    end
    return batch
  end)
end

--- Whether the first rows in some order are best found by their ids, and then fetched.
---@param stored lm.StoredTable
---@param wanted? integer How many.
---@param spared integer How many columns need not be read to find them.
---@return boolean
function query.is_fetched(stored, wanted, spared)
  local most = stored.segment and spared >= query.WORTH_PROBING and math.min(MOST_FETCHED, stored.rows // 4) or -1
  return wanted ~= nil and wanted <= most
end

--- The ids of a flow's first rows.
---@param flow lm.Flow
---@param slot integer
---@param count integer
---@return string[]
function query.ids_in(flow, slot, count)
  local ids = {}
  query.cut(flow, 0, count)
  for batch in flow:batches() do
    table.move(batch:values(slot), 1, batch:size(), #ids + 1, ids)
  end
  return ids
end

---@param session lm.Session
---@param stored lm.StoredTable
---@param asked lm.Query
---@param shown string[]
---@param with_ids? boolean
---@return lm.Flow
local function read(session, stored, asked, shown, with_ids)
  local conditions, filtered = filter.parse(asked.filter, stored.columns, "filter"), {}
  for i, condition in ipairs(conditions) do
    filtered[i] = condition.column
  end
  local order, offset = asked.sort or {}, asked.offset or 0
  local columns = columns_named(stored, { { "columns", shown }, { "filter", filtered }, { "sort", order } })
  local shown_count = #columns_named(stored, { { "columns", shown } })

  local tested = columns_named(stored, { { "filter", filtered } })
  local spared = #columns - #columns_named(stored, { { "filter", filtered }, { "sort", order } })
  local wanted = asked.limit and offset + math.min(asked.limit, math.maxinteger - offset)

  local chunks, probe, ids
  local id = stored.segment and id_sought(stored, conditions)
  if id then
    local found = { segments.chunk_at(session, stored.segment, id) }
    chunks = function()
      return table.remove(found)
    end
  elseif #order > 0 and query.is_fetched(stored, wanted, spared) then
    local first = read(session, stored, { filter = asked.filter, sort = order, limit = wanted }, {}, true)
    ids = query.ids_in(first, first.hidden.id, math.maxinteger)
  elseif stored.segment and #conditions > 0 and #columns - #tested >= query.WORTH_PROBING then
    chunks, probe = query.chunks_meeting(session, stored, function(all)
      local flow = tables.read(session, stored, { columns = tested, chunks = all })
      filter.apply(flow, asked.filter, "filter")
      return flow
    end)
  elseif stored.segment and #conditions + #order == 0 then
    chunks, offset = chunks_from(session, stored, offset)
  end

  local flow = tables.read(
    session,
    stored,
    { columns = columns, chunks = chunks, ids = ids, hidden = with_ids and { "id" } or nil }
  )
  if #conditions > 0 then
    flow:own(probe)
    filter.apply(flow, asked.filter, "filter")
  end
  if #order > 0 then
    local parts = require("lm.sort").parts(flow, order, "sort")
    flow.columns = { table.unpack(flow.columns, 1, shown_count) }
    flow = require "lm.top"(flow, parts, wanted, with_ids and { id = "bytes" } or nil)
  end
  if asked.limit or offset > 0 then
    query.cut(flow, offset, asked.limit or math.maxinteger)
  end
  flow.columns = { table.unpack(flow.columns, 1, shown_count) }
  return flow
end

---@param session lm.Session
---@param stored lm.StoredTable
---@param asked lm.Query
---@return lm.Flow
function query.run(session, stored, asked)
  return read(session, stored, asked, asked.columns and asked.columns[1] and asked.columns or names.of(stored.columns))
end

--- The same rows with no columns, only their hidden `id`.
---@param session lm.Session
---@param stored lm.StoredTable
---@param asked lm.Query
---@return lm.Flow
function query.ids(session, stored, asked)
  return read(session, stored, asked, {}, true)
end

--- The table's columns of these names, each once.
---@param stored lm.StoredTable
---@param asked string[]
---@return lm.StoredColumn[]
function query.columns(stored, asked)
  return columns_named(stored, { { "columns", asked } })
end

return query
