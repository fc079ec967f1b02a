--- Gathers a source whose columns and types are known only after its last row (core/read/loose.h),
--- and then gives it as a flow. The rows wait in a spool meanwhile.
local Flow = require "lm.flow"
local Spool = require "lm.spool"
local core = require "lm.core.loose"
local errors = require "lm.errors"
local paths = require "lm.paths"
local steps = require "lm.core.step"

local LINE, RAW = 1, 2
local FAULT = "I4I4s2" -- Row, column or 0, reason.

---@class lm.GatheredColumn
---@field name string
---@field type? lm.Type
---@field default? lm.Type Its type if it has no value.
---@field position integer

--- What is remembered of one spooled batch.
---@class lm.LoosePart
---@field file string
---@field slots table<integer, integer> By column.
---@field faults string Packed.

---@class lm.Loose
---@field private columns lm.GatheredColumn[]
---@field private named table<string, lm.GatheredColumn> By each spelling met.
---@field private parts lm.LoosePart[]
---@field private spool? lm.Spool
local Loose = {}
Loose.__index = Loose

--- `local loose <close> = Loose.new()`
---@return lm.Loose
function Loose.new()
  return setmetatable({ columns = {}, named = {}, parts = {}, spool = Spool.new() }, Loose)
end

function Loose:__close()
  if self.spool then
    self.spool:close()
  end
end

--- The column of that name, which is added after the others if it is new.
---@param name string
---@param file string Where it was met.
---@return lm.GatheredColumn
function Loose:column(name, file)
  if not self.named[name] then
    if #self.columns == core.max_columns then
      errors.raise(400, "%s has more than the %d columns that a table may have", paths.show(file), core.max_columns)
    end
    self.named[name] = { name = name, position = #self.columns + 1 }
    table.insert(self.columns, self.named[name])
  end
  return self.named[name]
end

--- Takes over a loose batch.
---@param batch lm.Batch
---@param file string
---@param columns lm.LooseColumn[]
---@param faults lm.LooseFault[]
function Loose:put(batch, file, columns, faults)
  local slots, positions, packed = {}, {}, {}
  for _, found in ipairs(columns) do
    local column = self:column(found.name, file)
    slots[column.position], positions[found.slot] = found.slot, column.position
    if found.type and found.type ~= column.type then
      column.type = require("lm.core.value").common_type(column.type or found.type, found.type)
    end
  end
  for i, fault in ipairs(faults) do
    packed[i] = FAULT:pack(fault.row, positions[fault.slot] or 0, fault.reason)
  end
  self.parts[#self.parts + 1] = { file = file, slots = slots, faults = table.concat(packed) }
  self.spool:put(batch)
end

--- Takes over all the loose batches that a reader in C gives.
---@param file string
---@param pull lm.Pull
function Loose:drain(file, pull)
  for batch in pull do
    self:put(batch, file, core.found(batch))
  end
end

--- Lays a spooled batch out as the flow has it, and gives it back its faults.
---@param batch lm.Batch
---@param part lm.LoosePart
---@param width integer
---@return lm.Batch
local function arrange(batch, part, width)
  local slots, nulls = {}, select(2, batch:size()) + 1
  batch:run(steps.constant("text", nil)):run((assert(steps.constant("text", part.file))))
  for position = 1, width do
    slots[position] = part.slots[position] or nulls
  end
  batch:run(steps.select(table.move({ LINE, nulls + 1, RAW }, 1, 3, width + 1, slots)))
  local at = 1
  while at <= #part.faults do
    local row, position, reason
    row, position, reason, at = FAULT:unpack(part.faults, at)
    batch:fault(row, position > 0 and position or nil, reason)
  end
  return batch
end

--- All that was put, typed. The flow takes over the spool.
---@param name string
---@param zone? string Where times without an offset were written.
---@return lm.Flow
function Loose:flow(name, zone)
  local spool, columns, done = assert(self.spool), {}, 0
  for i, column in ipairs(self.columns) do
    columns[i] = { name = column.name, type = column.type or column.default or "text" }
  end
  local flow = Flow.new(name, columns, function()
    local batch = spool:take()
    done = done + 1
    return batch and arrange(batch, self.parts[done], #columns)
  end, { "line", "file", "raw" })
  flow:own(spool)
  self.spool = nil
  flow:step(core.typing(columns, zone))
  return flow
end

return Loose
