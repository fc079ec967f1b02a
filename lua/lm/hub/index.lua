--- A table held in memory and looked up by key, from Lua.
local batches = require "lm.core.batch"
local errors = require "lm.errors"
local keys = require "lm.core.key"
local match = require "lm.match"
local values = require "lm.core.value"

---@class lm.Index
---@field private index? lm.HashIndex
---@field private columns lm.Column[]
---@field private key lm.Column[]
---@field private fold lm.Step
---@field private zone? string
local Index = {}
Index.__index = Index

--- Reads `flow` now.
---@param flow lm.Flow
---@param key string[]
---@return lm.Index
function Index.new(flow, key)
  local self, rules, parts = { key = {}, columns = {}, zone = flow.zone }, {}, {}
  for i, name in ipairs(key) do
    self.key[i] = flow:column(name, "key")
    rules[i] = match.rule(self.key[i].type, self.key[i].type)
    parts[i] = { slot = i, folding = rules[i].folding }
  end
  for i, column in ipairs(flow.columns) do
    self.columns[i] = { name = column.name, type = column.type, slot = i }
  end
  self.index = match.index(flow, match.key(flow, self.key, rules, flow.zone), flow.columns)
  self.fold = keys.step { parts = parts }
  return setmetatable(self, Index)
end

--- The rows that have this key: one value for each of its columns.
---@param ... any
---@return table[]
function Index:get(...)
  if not self.index then
    errors.raise(409, "this index was released; make another with hub:index")
  elseif select("#", ...) ~= #self.key then
    errors.raise(400, "got %d values; this index's key has %d", select("#", ...), #self.key)
  end
  local probe <close> = batches.new(1)
  for i, column in ipairs(self.key) do
    local value = select(i, ...)
    local dated = column.type == "date" or column.type == "timestamp"
    probe:add({ dated and values.convert(value, column.type, self.zone) or value }, not dated and "text" or nil)
  end
  local found <close> = self.index:matches(probe:run(self.fold):get(#self.key + 1, 1))
  return found:records(self.columns)
end

--- Frees its memory.
function Index:close()
  self.index = self.index and self.index:close()
end
Index.__close = Index.close

return Index
