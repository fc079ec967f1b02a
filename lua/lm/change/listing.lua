--- What a table's last update changed, for people and for Lua.
local Flow = require "lm.flow"
local compare = require "lm.change.compare"
local names = require "lm.names"
local tables = require "lm.store.tables"
local write = require "lm.core.write"

local listing = {}

---@class lm.Change
---@field key? string The key's values, joined by commas.
---@field change "added"|"removed"|"changed"
---@field columns string[] Those whose values differ, for a row that changed.
---@field old? table The row as it was.
---@field new? table The row as it is.
---@field opened string[] The columns that came into conflict.
---@field closed string[] Those that no longer are.

--- One state of a row.
---@class lm.RowState
---@field values table
---@field printed table<string, string>

---@param stored lm.StoredTable
---@param columns lm.Column[]
---@param old? lm.RowState
---@param new? lm.RowState
---@return lm.Change
local function describe(stored, columns, old, new)
  local change = { columns = {}, opened = {}, closed = {}, old = old and old.values, new = new and new.values }
  local key, any = {}, old and new and "changed" or new and "added" or "removed"
  for i, part in ipairs(tables.identity(stored)) do
    key[i] = (new or old or {}).printed[names.find(columns, part.column).name] or ""
  end
  change.change, change.key = any, table.concat(key) ~= "" and table.concat(key, ",") or nil
  local was, is = old and old.values._conflicts, new and new.values._conflicts
  was, is = type(was) == "table" and was or {}, type(is) == "table" and is or {}
  for _, column in ipairs(columns) do
    local name = column.name
    if old and new and old.printed[name] ~= new.printed[name] then
      table.insert(change.columns, name)
    end
    if (was[name] == nil) ~= (is[name] == nil) then
      table.insert(is[name] and change.opened or change.closed, name)
    end
  end
  return change
end

---@param batch lm.Batch
---@param columns lm.Column[]
---@return lm.RowState[]
local function states_in(batch, columns)
  local states = {}
  for row, values in ipairs(batch:records(columns)) do
    states[row] = { values = values, printed = {} }
  end
  for _, column in ipairs(columns) do
    for row, text in pairs(batch:printed(column.slot)) do
      states[row].printed[column.name] = text
    end
  end
  return states
end

--- Calls `take` for each change in a batch, pairing the old and new rows of a key in order.
---@param stored lm.StoredTable
---@param flow lm.Flow
---@param batch lm.Batch
---@param take fun(change: lm.Change, old: lm.RowState?, new: lm.RowState?)
local function each_change(stored, flow, batch, take)
  local keys, sides, group = batch:values(flow.hidden.key), batch:values(flow.hidden.state), { {}, {} }
  for row, state in ipairs(states_in(batch, flow.columns)) do
    table.insert(group[sides[row]], state)
    if keys[row + 1] ~= keys[row] then
      for i = 1, math.max(#group[1], #group[2]) do
        take(describe(stored, flow.columns, group[1][i], group[2][i]), group[1][i], group[2][i])
      end
      group = { {}, {} }
    end
  end
end

---@param session lm.Session
---@param catalog lm.Catalog
---@param name any
---@return lm.StoredTable
---@return lm.Flow
local function differences(session, catalog, name)
  local stored, kept = catalog:table(name), catalog:find(name).state.history
  return stored, kept and (kept.whole or kept.log) and compare.run(session, stored, kept) or Flow.of_rows(name, {}, {})
end

--- The values of some columns, as a JSON object.
---@param state? lm.RowState
---@param columns string[]
---@return string?
local function object(state, columns)
  local members = {}
  for i, name in ipairs(state and columns or {}) do
    local text = state and state.printed[name]
    local is_json = state and name == "_conflicts" and type(state.values[name]) == "table"
    members[i] = write.json_string(name) .. ": " .. (is_json and text or text and write.json_string(text) or "null")
  end
  return state and "{" .. table.concat(members, ", ") .. "}"
end

---@param stored lm.StoredTable
---@return { name: string, type: lm.Type }[]
local function shown_columns(stored)
  local shown = {}
  local has_conflicts = stored.columns[#stored.columns].type == "conflicts"
  for name in ("key change columns old new" .. (has_conflicts and " opened closed" or "")):gmatch "%a+" do
    shown[#shown + 1] = { name = name, type = "text" }
  end
  return shown
end

--- A change as text: its old and new values are those that differ.
---@param flow lm.Flow
---@param change lm.Change
---@param old? lm.RowState
---@param new? lm.RowState
---@return table<string, string>
local function as_text(flow, change, old, new)
  local columns = old and new and change.columns or names.of(flow.columns)
  local row = { key = change.key, change = change.change, old = object(old, columns), new = object(new, columns) }
  for _, list in ipairs { "columns", "opened", "closed" } do
    row[list] = table.concat(change[list], ",")
  end
  return row
end

---@param session lm.Session
---@param catalog lm.Catalog
---@param name any
---@return lm.Flow
function listing.flow(session, catalog, name)
  local stored, differing = differences(session, catalog, name)
  local columns, next_batch = shown_columns(stored), differing:batches()
  local flow = Flow.new(stored.name, columns, function()
    local batch, rows = next_batch(), {}
    if batch then
      each_change(stored, differing, batch, function(change, old, new)
        rows[#rows + 1] = as_text(differing, change, old, new)
      end)
    end
    return batch and Flow.batch_of(columns, rows)
  end)
  flow:own(differing)
  return flow
end

--- The list prints as the command's table does.
---@param session lm.Session
---@param catalog lm.Catalog
---@param name any
---@return lm.Change[]
function listing.list(session, catalog, name)
  local stored, differing = differences(session, catalog, name)
  local changes, states = {}, {}
  for batch in differing:batches() do
    each_change(stored, differing, batch, function(change, old, new)
      changes[#changes + 1], states[change] = change, { old, new }
    end)
  end
  return setmetatable(changes, {
    __tostring = function()
      local rows = {}
      for i, change in ipairs(changes) do
        rows[i] = as_text(differing, change, table.unpack(states[change] or {}, 1, 2))
      end
      return require("lm.write.table").render_rows(shown_columns(stored), rows)
    end,
  })
end

return listing
