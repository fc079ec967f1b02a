--- Makes a join's rows: the left ones with their matches, and then the right-only ones.
---
--- A row's hidden `id` is its left row's, folded as a key's first part, and then its right row's, if it
--- has one and only one. A right-only row's is the byte 0xFF and then its own.
local Flow = require "lm.flow"
local joins = require "lm.core.join"
local settings = require "lm.settings"
local steps = require "lm.core.step"
local values = require "lm.core.value"

local DATED = { date = true, timestamp = true }

--- The two flows that the result is made of, and the slots that each gives to it.
---@class lm.Halves
---@field paired lm.Flow
---@field alone? lm.Flow The right-only rows, with the index's columns.
---@field zone? string
---@field slots { paired: integer[], alone: integer[] }
local Halves = {}
Halves.__index = Halves

--- Adds a slot to the result. It is null in a right-only row unless `alone` is given.
---@param type lm.Type
---@param paired integer
---@param alone? integer
---@return integer slot
function Halves:add(type, paired, alone)
  if not self.alone then
    return paired
  end
  table.insert(self.slots.paired, paired)
  table.insert(self.slots.alone, alone or self.alone:add((steps.constant(type, nil))))
  return #self.slots.paired
end

--- Adds a left column that, in a right-only row, holds a part of that row's key. A date stays a date.
---@param name string
---@param own lm.Column
---@param part? lm.Column
---@return lm.Column
function Halves:add_left(name, own, part)
  if not (self.alone and part) or part.blank then
    return { name = name, type = own.type, slot = self:add(own.type, own.slot) }
  end
  local type = own.blank and part.type
    or DATED[own.type] and DATED[part.type] and own.type
    or values.common_type(own.type, part.type)
  local paired = self.paired:add(steps.cast(own.slot, type, self.zone))
  return {
    name = name,
    type = type,
    slot = self:add(type, paired, self.alone:add(steps.cast(part.slot, type, self.zone))),
  }
end

--- Makes `paired` go on with the right-only rows. Those are known once all its own have passed.
function Halves:finish()
  local flow, alone = self.paired, self.alone
  if alone then
    flow:step(steps.select(self.slots.paired))
    alone:step(steps.select(self.slots.alone))
    local first, second = flow:pull(), flow:own(alone):pull()
    flow:continue(function()
      return first() or second()
    end)
    flow.width = #self.slots.paired
  end
end

---@param pairing lm.Pairing
---@param gather lm.Step
---@param counts lm.JoinStats
---@return lm.Flow
local function right_only(pairing, gather, counts)
  local done, batch = 0, nil
  local flow = Flow.new(pairing.plan.right.table.name, {}, function()
    batch, done = joins.unmet(gather, done, settings.chunk_rows)
    counts.right_only = counts.right_only + batch:size()
    return batch:size() > 0 and batch or batch:close()
  end)
  flow.width = pairing.width
  return flow
end

---@param halves lm.Halves
---@param left integer
---@param right? integer In the paired rows.
---@param own? integer In the right-only rows.
---@return integer slot
local function add_ids(halves, left, right, own)
  local alone = halves.alone
  local marked = alone and alone:add(steps.concat({ alone:add((steps.constant("bytes", "\xFF"))), own }, "bytes", ""))
  return halves:add("bytes", halves.paired:add(joins.ids(left, right)), marked)
end

--- Where the parts of a joined row are. `key` and the marks of presence are there only for `into`.
---@class lm.JoinLayout
---@field left lm.Column[]
---@field right lm.Column[]
---@field key lm.Column[]
---@field has_left? integer A slot that is null where the row has no left side.
---@field has_right? integer

--- The flow has the left's columns and the right's. The counts are whole once it has been read.
---@param pairing lm.Pairing
---@return lm.Flow
---@return lm.JoinStats
---@return lm.JoinLayout
return function(pairing)
  local plan, matched = pairing.plan, pairing:matched(pairing.plan.kind, true)
  local flow, counts, listed = matched.flow, matched.counts, plan.kind.reads == "all"
  local before, gather = pairing:gather(matched)
  local halves = setmetatable({ paired = flow, zone = plan.zone, slots = { paired = {}, alone = {} } }, Halves)
  halves.alone = plan.kind.right_only and right_only(pairing, gather, counts) or nil

  local layout, left_id = { left = {}, right = {}, key = {} }, flow.hidden.id
  for i, one in ipairs(plan.left.mapped) do
    layout.left[i] = halves:add_left(one.name, flow:column(one.column.name), pairing.parts[one.part])
  end
  for i, column in ipairs(pairing.held) do
    local type = column.type .. (listed and "[]" or "")
    layout.right[i] = { name = column.name, type = type, slot = halves:add(type, before + i, i) }
  end
  if plan.declaration.into then
    for i, part in ipairs(matched.parts) do
      layout.key[i] = halves:add_left(part.name, part, pairing.parts[i])
    end
    layout.has_left, layout.has_right = halves:add("bytes", left_id), halves:add("bytes", matched.matches, pairing.id)
  end
  local right_id = not listed and pairing.id and before + pairing.id or nil
  local id = left_id and add_ids(halves, left_id, right_id, pairing.id)
  halves:finish()
  flow.columns = table.move(layout.right, 1, #layout.right, #layout.left + 1, { table.unpack(layout.left) })
  flow.hidden = { id = id }
  return flow, counts, layout
end
