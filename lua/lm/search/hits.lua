--- The rows of any table that hold some words, as one flow.
local Flow = require "lm.flow"
local errors = require "lm.errors"
local index = require "lm.search.index"
local names = require "lm.names"
local phrases_of = require "lm.search.phrases"
local schema = require "lm.store.schema"
local search = require "lm.core.search"
local steps = require "lm.core.step"

---@class lm.SearchOptions
---@field scope? string
---@field table? string
---@field limit? integer
---@field offset? integer

---@class lm.Hits: lm.Flow
---@field total integer How many rows were found, whatever the limit and the offset.

local COLUMNS = {
  { name = "table", type = "text" },
  { name = "row", type = "bigint" },
  { name = "key", type = "text" },
  { name = "columns", type = "text[]" },
  { name = "values", type = "text" },
}

--- The tables to search: those that are computed, then those that connectors fill.
---@param catalog lm.Catalog
---@param options lm.SearchOptions
---@return lm.StoredTable[]
local function tables_of(catalog, options)
  local computed, landed, within = {}, {}, {}
  for _, described in ipairs(schema(catalog, options.scope)) do
    within[described.table] = true
    table.insert(described.kind == "connector" and landed or computed, catalog:table(described.table))
  end
  if not options.table then
    return table.move(landed, 1, #landed, #computed + 1, computed)
  elseif not options.scope then
    return { catalog:table(options.table) }
  end
  local node = catalog:lookup(options.table, function(candidate)
    return within[candidate.place]
  end) or errors.raise(404, "scope %s has no table called %s", options.scope, errors.show(options.table))
  return { catalog:table(assert(node).place) }
end

--- Adds a column with the values of some others, as text.
---@param flow lm.Flow
---@param columns lm.Column[]
---@param separator string
---@return integer slot
local function joined(flow, columns, separator)
  local slots = {}
  for _, column in ipairs(columns) do
    slots[#slots + 1] = column.type ~= "conflicts" and flow:add(steps.cast(column.slot, "text")) or nil
  end
  return flow:add(slots[1] and steps.concat(slots, "text", separator) or steps.constant("text", nil))
end

--- The rows found in some chunks of one table.
---@param session lm.Session
---@param stored lm.StoredTable
---@param chunks lm.SearchedChunk[]
---@param phrases string[]
---@return lm.Flow
local function describe(session, stored, chunks, phrases)
  local flow, at, key = index.read(session, stored, chunks), 0, {}
  local position = flow:each(function(batch)
    at = at + 1
    local found, rows, positions = chunks[at].found or "", {}, {}
    for i = 1, #found // 4 do
      rows[i] = string.unpack("I4", found, i * 4 - 3)
      positions[i] = chunks[at].before + rows[i]
    end
    batch:take(rows)
    batch:add(positions, "bigint")
  end, 1)
  for i, part in ipairs(stored.identity or stored.key or {}) do
    key[i] = flow:column(part.column or part)
  end
  flow:step(steps.select {
    flow:add(steps.constant("text", stored.name)),
    position,
    joined(flow, key, ","),
    flow:add(search.find_words(Flow.slots(flow.columns), stored.zone, names.of(flow.columns), phrases)),
    joined(flow, flow.columns, " | "),
  })
  return flow
end

---@param searching lm.Searching
---@param catalog lm.Catalog
---@param text string
---@param options lm.SearchOptions
---@return lm.Hits
return function(searching, catalog, text, options)
  phrases_of(text)
  local skip, room, total, parts = options.offset or 0, options.limit or math.maxinteger, 0, {}
  for _, stored in ipairs(tables_of(catalog, options)) do
    local query, phrases = phrases_of(text, stored.zone)
    local shown = {}
    for _, chunk in ipairs(stored.rows > 0 and index.find(searching, stored, query) or {}) do
      local count = #(chunk.found or "") // 4
      local skipped = math.min(skip, count)
      local taken = math.min(room, count - skipped)
      if taken > 0 then
        shown[#shown + 1], chunk.found = chunk, chunk.found:sub(skipped * 4 + 1, (skipped + taken) * 4)
      end
      skip, room, total = skip - skipped, room - taken, total + count
    end
    parts[#parts + 1] = shown[1] and { stored, shown, phrases }
  end
  local hits = Flow.new("search", COLUMNS, function() end) --[[@as lm.Hits]]
  for _, part in ipairs(parts) do
    hits:follow(describe(searching.session, table.unpack(part)))
  end
  hits.total = total
  return hits
end
