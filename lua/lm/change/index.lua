--- A stored index finds a table's rows by a key. It belongs to the node that needs it, which alone
--- knows how the key is folded, and is a table of ids only: each a key, then a row's id.
local batches = require "lm.core.batch"
local keys = require "lm.core.key"
local patch = require "lm.change.patch"
local sort = require "lm.sort"
local steps = require "lm.core.step"
local subset = require "lm.change.subset"
local tables = require "lm.store.tables"

--- Reads some rows of the indexed table, with their ids, and adds their keys.
---@alias lm.Keyer fun(rows: lm.StoredTable): lm.Flow, integer

---@class lm.StoredIndex
---@field table lm.StoredTable What it indexes.
---@field entries lm.StoredTable
---@field private session lm.Session
---@field private keyer lm.Keyer
local Index = {}
Index.__index = Index

---@param key integer
---@param id integer
---@return lm.Step
local function entry_of(key, id)
  return keys.step { parts = { { slot = key, folding = "number" }, { slot = id, folding = "number" } } }
end

--- A flow whose hidden `id` is the entry of each row that has a key.
---@param rows lm.StoredTable
---@return lm.Flow
function Index:entries_of(rows)
  local flow, key = self.keyer(rows)
  local entry = flow:add(entry_of(key, flow.hidden.id))
  flow:step(steps.select { entry })
  flow:step(require("lm.core.filter").new { { slot = 1, operator = "!=", type = "bytes" } })
  flow.columns, flow.hidden, flow.width = {}, { id = 1 }, 1
  return flow
end

---@param session lm.Session
---@param stored lm.StoredTable
---@param keyer lm.Keyer
---@param entries lm.StoredTable
---@return lm.StoredIndex
function Index.open(session, stored, keyer, entries)
  return setmetatable({ session = session, table = stored, keyer = keyer, entries = entries }, Index)
end

--- Fills an index that has no entries yet.
function Index:build()
  local flow = sort.by_key(self:entries_of(self.table), 1)
  flow.hidden.id = flow.hidden.key
  tables.append(self.session, self.entries, flow)
end

--- Follows a change of the table.
---@param delta lm.Delta
function Index:follow(delta)
  local old, new = self:entries_of(delta.old), self:entries_of(delta.new)
  patch.write(self.session, self.entries, patch.between(subset.of(self.entries, old), subset.of(self.entries, new)))
end

--- Adds the keys of some rows of the table to a list.
---@param rows lm.StoredTable
---@param list? string[]
---@return string[] list
function Index:keys_of(rows, list)
  local flow, key = self.keyer(rows)
  return subset.values(flow, key, list)
end

--- Adds the ids of the rows that have any of these keys to a list.
---@param wanted string[]
---@param list? string[]
---@param most? integer
---@return string[]? list Nil when it would grow past `most`.
function Index:ids(wanted, list, most)
  -- An entry is its key as a part that can be told where it ends, one mark, and the id as it is.
  local probe <close> = batches.new(#wanted):add(wanted, "bytes"):run(steps.constant("bytes", "?"))
  local prefixes = probe:run(entry_of(1, 2)):values(3)
  for i, prefix in ipairs(prefixes) do
    prefixes[i] = prefix:sub(1, -2)
  end
  list = list or {}
  for batch in tables.read_whole(self.session, self.entries, { ids = prefixes, prefixes = true }):batches() do
    for _, entry in ipairs(batch:values(1)) do
      list[#list + 1] = entry:sub(entry:find("\0", 1, true) + 2)
    end
    if most and #list > most then
      return nil
    end
  end
  return list
end

--- The rows that have any of these keys.
---@param wanted string[]
---@return lm.StoredTable
function Index:fetch(wanted)
  return subset.fetch(self.session, self.table, self:ids(wanted) --[[@as string[] ]])
end

return Index
