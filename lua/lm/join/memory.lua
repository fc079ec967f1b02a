--- A table held in memory, and searched with Lua values.
local Flow = require "lm.flow"
local errors = require "lm.errors"
local indexes = require "lm.core.index"
local keys = require "lm.core.key"
local lookup = require "lm.join.lookup"
local match = require "lm.match"
local names = require "lm.names"
local printing = require "lm.printing"
local ranges = require "lm.join.ranges"
local settings = require "lm.settings"
local steps = require "lm.core.step"
local values = require "lm.core.value"

---@class lm.MemoryFinder: lm.Finder
---@field private name string
---@field private columns lm.StoredColumn[]
---@field private key lm.StoredColumn[]
---@field private ranges lm.Range[]
---@field private zone? string
---@field private index lm.HashIndex The first that was made. It holds the columns.
---@field private timed integer[] The parts of the key that are times.
---@field private is_split boolean Whether some range is held as two.
---@field private getters table<string, function> By the parts at which a date is to meet times.
---@field private owned { close: function }[]
local Memory = {}
Memory.__index = Memory

--- Indexes `flow` for searches whose key has these types, and returns the function that makes one.
---@param flow lm.Flow
---@param types lm.Type[]
---@return function
---@private
function Memory:getter(flow, types)
  local rules, parts, slots = {}, {}, {}
  for i, column in ipairs(self.key) do
    rules[i] = match.rule(column.type, types[i])
    parts[i] = { slot = i, folding = rules[i].folding }
  end
  for i, range in ipairs(self.ranges) do
    slots[i], types[#self.key + i] = #self.key + i, range.type
  end
  local key = match.key(flow, match.columns(flow, self.key), rules, self.zone)
  local index = match.index(flow, key, flow.columns, ranges.bounds(flow, self.ranges))
  local fold = parts[1] and keys.step { parts = parts, zone = self.zone } or match.same_key()
  local find = index:find(#types + 1, slots)
  table.move({ index, find }, 1, 2, #self.owned + 1, self.owned)
  self.index = self.index or index
  return indexes.getter(fold, find, types, self.zone, names.of(self.columns))
end

--- The types that a key's values are converted to. All but dates and times fold as their text does.
---@param days string The positions, each between spaces, at which a date is to meet times.
---@return lm.Type[]
---@private
function Memory:key_types(days)
  local types = {}
  for i, column in ipairs(self.key) do
    local dated = column.type == "date" or column.type == "timestamp"
    types[i] = days:find(" " .. i .. " ") and "date" or dated and column.type or "text"
  end
  return types
end

--- The rows again, to be indexed another way.
---@return lm.Flow
---@private
function Memory:rows()
  local done, count = 0, self.index:size()
  local flow = Flow.new(self.name, self.columns, function()
    local numbers = {}
    for i = 1, math.min(settings.chunk_rows, count - done) do
      numbers[i] = done + i
    end
    done = done + #numbers
    return numbers[1] and self.index:rows(numbers)
  end)
  flow:step(steps.select(Flow.slots(flow.columns)))
  return flow
end

--- Reads `flow` now.
---@param flow lm.Flow
---@param options lm.IndexOptions
---@return lm.MemoryFinder
function Memory.new(flow, options)
  local self, mistakes = setmetatable({ name = flow.name, columns = flow.columns, timed = {}, owned = {} }, Memory), {}
  local function report(path, message)
    mistakes[#mistakes + 1] = ("index: %s: %s"):format(path, message)
  end
  self.key, self.zone = lookup.find_all(flow, options.key, "key", report), options.zone or flow.zone
  self.ranges = ranges.plan(options.range, nil, flow, report)
  errors.raise_all(mistakes)
  for i, column in ipairs(self.key) do
    self.timed[#self.timed + 1] = column.type == "timestamp" and i or nil
  end
  self.printing = printing(self.columns)
  self.is_split = #self.ranges > #(options.range or {})
  self.getters = { [""] = self:getter(flow, self:key_types "") }
  return self
end

--- A date matches every time of its day, which takes an index of the days.
---@param ... any
---@return function
---@private
function Memory:getter_for(...)
  local days = ""
  for _, position in ipairs(self.timed) do
    local value = select(position, ...)
    if values.type(value) ~= "timestamp" and values.convert(value, "date") then
      days = ("%s %d "):format(days, position)
    end
  end
  self.getters[days] = self.getters[days] or self:getter(self:rows(), self:key_types(days))
  return self.getters[days]
end

--- The arguments, with a range's value once for each part that the range was split in.
---@param ... any
---@return any ...
---@private
function Memory:repeated(...)
  local given, all = { ... }, { ... }
  for i, range in ipairs(self.ranges) do
    all[#self.key + i] = given[#self.key + range.number]
  end
  return table.unpack(all, 1, #self.key + #self.ranges)
end

---@param ... any
---@return table[]
function Memory:get(...)
  local getter = self.timed[1] and self:getter_for(...) or self.getters[""]
  local rows, at, reason
  if self.is_split then
    rows, at, reason = getter(self:repeated(...))
  else
    rows, at, reason = getter(...)
  end
  if not rows then
    local range = self.ranges[at - #self.key]
    local column = self.key[at] or range.low or range.high
    errors.raise(400, "index:get: %s: %s %s", column.name, errors.show((select(at, self:repeated(...)))), reason)
  end
  return rows
end

function Memory:close()
  for _, object in ipairs(self.owned) do
    object:close()
  end
end

return Memory
