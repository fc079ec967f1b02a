--- The one way a stored table is read for someone: filtered, sorted, cut and projected.
local field = require "lm.manifest.field"
local filter = require "lm.filter"
local errors = require "lm.errors"
local names = require "lm.names"
local probe = require "lm.probe"
local segments = require "lm.store.segments"
local steps = require "lm.core.step"
local tables = require "lm.store.tables"

local query = {}

--- At most this many rows are fetched by their ids.
local MOST_FETCHED = 2048

---@class lm.Query
---@field filter? lm.Conditions
---@field sort? string[]
---@field columns? string[]
---@field limit? integer
---@field offset? integer
---@field counted? boolean From lm itself: it wants the `total` of what it finds.
---@field notify? fun(message: string) From lm itself: gets notes on the filter.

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

--- Gives the chunks from the one that holds row `offset` + 1, and how many rows of it to skip.
---@param session lm.Session
---@param stored lm.StoredTable
---@param offset integer
---@return fun(): lm.Chunk?
---@return integer
function query.chunks_from(session, stored, offset)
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
---@param is_sorted? boolean The flow comes straight from a sort, so the batches that are skipped need no order.
function query.cut(flow, offset, limit, is_sorted)
  local is_reached = not is_sorted
  flow:sift(function(batch)
    is_reached = is_reached or batch:size() > offset
    offset = is_reached and offset or offset - batch:size()
    return is_reached
  end)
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
  local most = stored.segment and spared >= probe.WORTH and math.min(MOST_FETCHED, stored.rows // 4) or -1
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

--- A query with its names looked up.
---@class lm.Reading: lm.Query
---@field session lm.Session
---@field stored lm.StoredTable
---@field conditions lm.Condition[]
---@field tested lm.StoredColumn[] By the filter.
---@field deciding lm.StoredColumn[] Those, and the sort's.
---@field read lm.StoredColumn[] Those that are shown, and then the other deciding ones.
---@field shown integer
---@field hidden? string[]

---@class lm.Found: lm.Flow
---@field total? integer If the rows are sorted and `counted`, how many meet the filter.

--- `note==1` asks for the text "=1" if some row has that. Otherwise it is taken for a slip.
---@param session lm.Session
---@param stored lm.StoredTable
---@param condition lm.Condition
local function check_foreign(session, stored, condition)
  local columns = columns_named(stored, { { "filter", { condition.column } } })
  if condition.operator ~= "<" and columns[1].type:find "^text" then
    local flow <close> = tables.read(session, stored, { columns = columns, bundled = true })
    filter.keep(flow, { condition }, "filter")
    if not flow:is_empty() then
      return
    end
  end
  filter.refuse_foreign(condition, "filter")
end

---@param session lm.Session
---@param stored lm.StoredTable
---@param asked lm.Query
---@param shown string[]
---@return lm.Reading
local function reading_of(session, stored, asked, shown)
  local conditions, filtered = filter.parse(asked.filter, stored.columns, "filter"), {}
  for i, condition in ipairs(conditions) do
    filtered[i] = condition.column
    if condition.foreign then
      check_foreign(session, stored, condition)
    end
  end
  filter.note_text_order(conditions, stored.columns, "filter", asked.notify)
  local lists = { { "columns", shown }, { "filter", filtered }, { "sort", asked.sort or {} } }
  return setmetatable({
    session = session,
    stored = stored,
    conditions = conditions,
    read = columns_named(stored, lists),
    shown = #columns_named(stored, { lists[1] }),
    tested = columns_named(stored, { lists[2] }),
    deciding = columns_named(stored, { lists[2], lists[3] }),
  }, { __index = asked }) --[[@as lm.Reading]]
end

--- Those of some rows that meet the filter.
---@param reading lm.Reading
---@param selection lm.Selection
---@return lm.Flow
local function meeting(reading, selection)
  local flow = tables.read(reading.session, reading.stored, selection)
  if reading.conditions[1] then
    local _, compiled = filter.keep(flow, reading.conditions, "filter")
    if flow.bundles then
      flow.bundles:expect(compiled)
    end
  end
  return flow
end

--- The rows that meet the filter, from as few chunks as can be told.
---@param reading lm.Reading
---@param offset integer
---@return lm.Flow
---@return integer offset How many of those to skip still.
local function open(reading, offset)
  local session, stored, chunks, probing = reading.session, reading.stored, nil, nil
  local id = stored.segment and id_sought(stored, reading.conditions)
  if id then
    local found = { segments.chunk_at(session, stored.segment, id) }
    chunks = function()
      return table.remove(found)
    end
  elseif stored.segment and reading.tested[1] and #reading.read - #reading.tested >= probe.WORTH then
    probing = meeting(reading, probe.selection(reading.tested))
    if offset > 0 then
      chunks, offset = probe.meeting_from(session, stored, probing, offset)
    else
      chunks = probe.meeting(session, stored, probing)
    end
  elseif stored.segment and not reading.deciding[1] then
    chunks, offset = query.chunks_from(session, stored, offset)
  end
  local flow = meeting(reading, { columns = reading.read, chunks = chunks, hidden = reading.hidden, bundled = true })
  flow:own(probing)
  return flow, offset
end

--- How many of the first rows reach to the end of a page.
---@param reading lm.Reading
---@param offset integer
---@return integer?
local function wanted_of(reading, offset)
  return reading.limit and offset + math.min(reading.limit, math.maxinteger - offset)
end

--- Sorts a flow now, for a page of its rows.
---@param reading lm.Reading
---@param flow lm.Flow
---@param offset integer
---@param around? lm.Band
---@return lm.Found
---@return integer? offset Of the page in the result; nil if the band has missed it.
local function sorted(reading, flow, offset, around)
  local parts, count, limit = require("lm.sort").parts(flow, reading.sort, "sort"), steps.count(), reading.limit
  flow:step(count)
  local place = around and require("lm.band").keep(flow, parts[1], around)
  local wanted = not around and wanted_of(reading, offset) or nil
  flow.columns = { table.unpack(flow.columns, 1, reading.shown) }
  local found = require "lm.top"(flow, parts, wanted, reading.hidden and { id = "bytes" }) --[[@as lm.Found]]
  found.total = count:counts()
  return found, not place and offset or place and place(offset, limit --[[@as integer]])
end

--- The rows of the chunks that may hold the first in order, if few do, and how many rows meet the filter.
---@param reading lm.Reading
---@param first lm.StoredColumn Of the order.
---@param wanted? integer
---@return lm.Flow?
---@return integer? total
local function leading(reading, first, wanted)
  if not probe.can_lead(reading.stored, wanted) then
    return nil
  end
  local columns = { first }
  for _, column in ipairs(reading.tested) do
    columns[#columns + 1] = column ~= first and column or nil
  end
  local flow, count = meeting(reading, probe.selection(columns)), steps.count()
  local part = require("lm.sort").parts(flow, { reading.sort[1] }, "sort")[1]
  local is_counted = reading.counted and reading.conditions[1]
  flow:step(count)
  flow.bundles = not is_counted and flow.bundles or nil -- The order then spares no chunk its count.
  local chunks = probe.leading(reading.session, reading.stored, flow, part, wanted --[[@as integer]])
  return chunks and meeting(reading, { columns = reading.read, chunks = chunks, hidden = reading.hidden }),
    is_counted and count:counts() or reading.stored.rows
end

--- The sorted rows from some before an offset on, and that offset among them.
---@param reading lm.Reading
---@param offset integer
---@return lm.Found
---@return integer offset
local function sorted_from(reading, offset)
  local band, session, stored = require "lm.band", reading.session, reading.stored
  local first = columns_named(stored, { { "sort", reading.sort } })[1]
  if stored.segment and first.type ~= "conflicts" and band.pays(offset, reading.limit) then
    local sample = meeting(reading, { columns = reading.deciding, chunks = band.sample(session, stored) })
    local around = band.around(sample, reading.sort[1], offset, reading.limit)
    local flow, place = sorted(reading, open(reading, 0), offset, around)
    if place then
      return flow, place
    end
    flow:close()
  end
  local few, total = leading(reading, first, wanted_of(reading, offset))
  local found = sorted(reading, few or open(reading, 0), offset)
  found.total = reading.counted and (few and total or found.total) or nil
  return found, offset
end

---@param reading lm.Reading
---@return lm.Found
local function read(reading)
  local offset, limit = reading.offset or 0, reading.limit
  local is_sorted = reading.sort ~= nil and reading.sort[1] ~= nil
  local flow
  if not is_sorted then
    flow, offset = open(reading, offset)
  elseif query.is_fetched(reading.stored, limit, #reading.read - #reading.deciding) then
    local first = query.ids(reading.session, reading.stored, reading)
    local ids = query.ids_in(first, first.hidden.id, limit --[[@as integer]])
    flow, offset = sorted(reading, meeting(reading, { columns = reading.read, ids = ids }), 0), 0
  else
    flow, offset = sorted_from(reading, offset)
  end
  if limit or offset > 0 then
    query.cut(flow, offset, limit or math.maxinteger, is_sorted)
  end
  flow.columns = { table.unpack(flow.columns, 1, reading.shown) }
  return flow --[[@as lm.Found]]
end

---@param session lm.Session
---@param stored lm.StoredTable
---@param asked lm.Query
---@return lm.Flow
function query.run(session, stored, asked)
  local shown = asked.columns and asked.columns[1] and asked.columns or names.of(stored.columns)
  return read(reading_of(session, stored, asked, shown))
end

--- The same rows with no columns, only their hidden `id`.
---@param session lm.Session
---@param stored lm.StoredTable
---@param asked lm.Query
---@return lm.Found
function query.ids(session, stored, asked)
  local reading = reading_of(session, stored, asked, {})
  reading.hidden = { "id" }
  return read(reading)
end

--- The table's columns of these names, each once.
---@param stored lm.StoredTable
---@param asked string[]
---@return lm.StoredColumn[]
function query.columns(stored, asked)
  return columns_named(stored, { { "columns", asked } })
end

return query
