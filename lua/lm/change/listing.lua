--- What a table's last update changed, for people and for Lua.
local Flow = require "lm.flow"
local compare = require "lm.change.compare"
local core = require "lm.core.change"
local derive = require "lm.core.derive"
local names = require "lm.names"
local tables = require "lm.store.tables"

local listing = {}

---@class lm.Change
---@field key? string The key's values, joined by commas.
---@field change "added"|"removed"|"changed"
---@field columns string[] Those whose values differ, for a row that changed.
---@field old? table The row as it was.
---@field new? table The row as it is.
---@field opened string[] The columns that came into conflict.
---@field closed string[] Those that no longer are.

--- The slots of core/change/describe.h, and those of them that hold lists.
local FIELDS = { "key", "change", "columns", "old", "new", "opened", "closed" }
local LISTS = { columns = 3, opened = 6, closed = 7 }

---@param stored lm.StoredTable
---@return { name: string, type: lm.Type }[]
local function shown_columns(stored)
  local shown = {}
  for i = 1, #FIELDS - (stored.columns[#stored.columns].type == "conflicts" and 0 or 2) do
    shown[i] = { name = FIELDS[i], type = "text" }
  end
  return shown
end

--- The changes as text.
---@param session lm.Session
---@param catalog lm.Catalog
---@param name any
---@return lm.Flow
---@return lm.Column[] old The columns of the rows as they were...
---@return lm.Column[] new ...and as they are.
function listing.flow(session, catalog, name)
  local stored, kept = catalog:table(name), catalog:find(name).state.history
  if not (kept and (kept.whole or kept.log)) then
    return Flow.of_rows(stored.name, shown_columns(stored), {}), {}, {}
  end
  local flow, identity, old, new = compare.run(session, stored, kept), {}, {}, {}
  local columns = flow.columns
  for i, part in ipairs(tables.identity(stored)) do
    identity[i] = flow:column(part.column).slot
  end
  local key, state, conflicts = flow.hidden.key, flow.hidden.state, names.find(columns, "_conflicts") or {}
  local disputes = conflicts.type == "conflicts" and conflicts.slot or nil
  flow:step(core.describe(key, state, Flow.slots(columns), names.of(columns), identity, disputes))
  for i, column in ipairs(columns) do
    old[i] = { name = column.name, type = column.type, slot = #FIELDS + i }
    new[i] = { name = column.name, type = column.type, slot = #FIELDS + #columns + i }
  end
  flow.columns, flow.hidden, flow.width, flow.zone = {}, {}, #FIELDS + 2 * #columns, nil
  for slot, column in ipairs(shown_columns(stored)) do
    flow:put(column.name, "text", LISTS[column.name] and flow:add(derive.join(slot, ",")) or slot)
  end
  return flow, old, new
end

--- The list prints as the command's table does.
---@param session lm.Session
---@param catalog lm.Catalog
---@param name any
---@return lm.Change[]
function listing.list(session, catalog, name)
  local flow, old, new = listing.flow(session, catalog, name)
  local changes, texts = {}, {}
  for batch in flow:batches() do
    local olds, news = batch:records(old), batch:records(new)
    for row, text in ipairs(batch:records(flow.columns)) do
      local change =
        { key = text.key, change = text.change, old = text.old and olds[row], new = text.new and news[row] }
      for list, slot in pairs(LISTS) do
        change[list] = batch:get(slot, row) or {}
      end
      changes[#changes + 1], texts[change] = change, text
    end
  end
  return setmetatable(changes, {
    __tostring = function()
      local rows = {}
      for i, change in ipairs(changes) do
        rows[i] = texts[change] or {}
      end
      return require("lm.write.table").render_rows(flow.columns, rows)
    end,
  })
end

return listing
