--- Gathers a source whose columns and types are known only after its last row (core/read/loose.h),
--- and then gives it as a flow. The rows wait in a spool meanwhile.
local Flow = require "lm.flow"
local Spool = require "lm.spill.spool"
local core = require "lm.core.loose"
local errors = require "lm.errors"
local mixed = require "lm.parse.mixed"
local steps = require "lm.core.step"
local values = require "lm.core.value"

local LINE, RAW = 1, 2
local FAULT = "I4I4s2" -- Row, slot or 0, reason.

---@class lm.GatheredColumn
---@field name string
---@field type? lm.Type Absent while it has no value.
---@field met lm.Met
---@field dropped? boolean Whether the flow leaves it out.

--- What is remembered of one spooled batch.
---@class lm.LoosePart
---@field slots table<lm.GatheredColumn, integer>
---@field faults string Packed.

---@class lm.Loose
---@field name string What messages call the source.
---@field columns lm.GatheredColumn[] In the order met.
---@field private named table<string, lm.GatheredColumn>
---@field private parts lm.LoosePart[]
---@field private spool? lm.Spool
local Loose = {}
Loose.__index = Loose

--- `local loose <close> = Loose.new(name)`
---@param name string
---@return lm.Loose
function Loose.new(name)
  return setmetatable({ name = name, columns = {}, named = {}, parts = {}, spool = Spool.new() }, Loose)
end

function Loose:__close()
  if self.spool then
    self.spool:close()
  end
end

--- Forgets all that was put.
function Loose:clear()
  self.spool:close()
  self.columns, self.named, self.parts, self.spool = {}, {}, {}, Spool.new()
end

--- The column of that name, which is added after the others if it is new.
---@param name string
---@return lm.GatheredColumn
function Loose:column(name)
  if not self.named[name] then
    if #self.columns == core.max_columns then
      errors.raise(400, "%s has more than the %d columns that a table may have", self.name, core.max_columns)
    end
    self.named[name] = { name = name, met = {} }
    table.insert(self.columns, self.named[name])
  end
  return self.named[name]
end

--- Takes over a loose batch.
---@param batch lm.Batch
---@param columns lm.LooseColumn[]
---@param faults lm.LooseFault[]
function Loose:put(batch, columns, faults)
  local slots, packed = {}, {}
  for _, found in ipairs(columns) do
    local column = self:column(found.name)
    slots[column] = found.slot
    mixed.add(column.met, found.met)
    local type = found.type
    if type then
      column.type = values.common_type(column.type or type, type)
    end
  end
  for i, fault in ipairs(faults) do
    packed[i] = FAULT:pack(fault.row, fault.slot or 0, fault.reason)
  end
  self.parts[#self.parts + 1] = { slots = slots, faults = table.concat(packed) }
  self.spool:put(batch)
end

--- Takes over all the loose batches that a reader in C gives.
---@param pull lm.Pull
function Loose:drain(pull)
  for batch in pull do
    self:put(batch, core.found(batch))
  end
end

--- Lays a spooled batch out as the flow has it, and gives it back its faults.
---@param batch lm.Batch
---@param part lm.LoosePart
---@param columns lm.GatheredColumn[]
---@return lm.Batch
local function arrange(batch, part, columns)
  local slots, moved, nulls = {}, {}, select(2, batch:size()) + 1
  for i, column in ipairs(columns) do
    slots[i] = part.slots[column] or nulls
    moved[slots[i]] = i
  end
  slots[#columns + 1], slots[#columns + 2] = LINE, RAW
  batch:run((steps.constant("text", nil))):run(steps.select(slots))
  local at = 1
  while at <= #part.faults do
    local row, slot, reason
    row, slot, reason, at = FAULT:unpack(part.faults, at)
    batch:fault(row, moved[slot], reason)
  end
  return batch
end

--- All that was put, typed, with the hidden slots `line` and `raw`. The flow takes over the spool.
---@param zones lm.Zones
---@param is_normal? boolean The reader has put all text in NFC.
---@return lm.Flow
function Loose:flow(zones, is_normal)
  local spool, kept, columns, done = assert(self.spool), {}, {}, 0
  for _, column in ipairs(self.columns) do
    if not column.dropped then
      kept[#kept + 1], columns[#kept + 1] = column, { name = column.name, type = column.type or "text" }
    end
  end
  local flow = Flow.new(self.name, columns, function()
    local batch = spool:take()
    done = done + 1
    return batch and arrange(batch, self.parts[done], kept)
  end, { "line", "raw" })
  for i, column in ipairs(kept) do
    flow.columns[i].blank, flow.columns[i].met = not column.type or nil, column.met
  end
  self.spool = nil
  flow:own(spool)
  flow:step(core.typing(columns, zones, is_normal))
  return flow
end

return Loose
