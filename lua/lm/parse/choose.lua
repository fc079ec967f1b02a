--- The whole-column rule: one reading is chosen for a column, and only if no other reading that fits
--- gives other values. A cell that no reading fits has no say; it becomes a bad cell later.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local parse = require "lm.core.parse"
local paths = require "lm.paths"

---@class lm.Readings
---@field column lm.Column Of text.
---@field count integer How many readings there are.
---@field judge lm.Step Adds each cell's verdict on them.
---@field option fun(reading: integer, value: string): string What a user writes to read a value that way.
---@field awaits_time? boolean Whether one cell with a time would change the column's type.

--- The cells that got one verdict, and the first of them.
---@class lm.Witness
---@field verdict integer
---@field count integer
---@field value string
---@field place string "file:line: ", if the flow knows it.

--- The bits of a verdict, as in core/parse/steps.h.
local FITS, HAS_TIME = 7, 64

---@param witness lm.Witness
---@param reading integer
---@return boolean
local function fits(witness, reading)
  return witness.verdict >> (reading - 1) & 1 == 1
end

---@param witnesses lm.Witness[]
---@param a integer
---@param b integer
---@return lm.Witness? witness The first that reads differently in `a` and in `b`.
local function differing(witnesses, a, b)
  for _, witness in ipairs(witnesses) do
    if witness.verdict >> (a + b) & 1 == 1 then
      return witness
    end
  end
end

---@param witnesses lm.Witness[]
---@param a integer
---@param b integer
---@return lm.Witness? witness The first that `a` fits and `b` does not.
local function only(witnesses, a, b)
  for _, witness in ipairs(witnesses) do
    if fits(witness, a) and not fits(witness, b) then
      return witness
    end
  end
end

---@param flow lm.Flow
---@param batch lm.Batch
---@param row integer
---@return string
local function place(flow, batch, row)
  local file = flow.hidden.file and batch:get(flow.hidden.file, row)
  local line = flow.hidden.line and batch:get(flow.hidden.line, row)
  return file and line and ("%s:%d: "):format(paths.show(file), line) or ""
end

--- Where a bad cell stops the run, the search ends at the cell that leaves one reading: a later one
--- can only agree or stop the run. It ends at that very cell, wherever the batches end.
---@param flow lm.Flow
---@param readings lm.Readings
---@param strict boolean
---@return lm.Witness[]
---@return boolean has_time
local function gather(flow, readings, strict)
  local slot, witnesses, by_verdict = flow:add(readings.judge), {}, {}
  local left, has_time = FITS, false
  flow:survey(function(batch)
    for _, found in ipairs(parse.tally(batch, slot)) do
      local verdict, row = found.verdict, found.row
      if by_verdict[verdict] then
        by_verdict[verdict].count = by_verdict[verdict].count + found.count
      elseif verdict & FITS ~= 0 then
        local value = batch:get(readings.column.slot, row)
        by_verdict[verdict] = { verdict = verdict, count = found.count, value = value, place = place(flow, batch, row) }
        witnesses[#witnesses + 1] = by_verdict[verdict]
        left, has_time = left & verdict, has_time or verdict & HAS_TIME ~= 0
        if strict and (left == 0 or left & (left - 1) == 0 and (has_time or not readings.awaits_time)) then
          return true
        end
      end
    end
  end)
  return witnesses, has_time
end

---@param witnesses lm.Witness[]
---@param count integer
---@param strict boolean Counts each verdict once: a search that ends early has no true totals.
---@return integer best The reading that fits most cells.
---@return integer[] scores How many each fits.
local function rank(witnesses, count, strict)
  local scores, best = {}, 1
  for reading = 1, count do
    scores[reading] = 0
    for _, witness in ipairs(witnesses) do
      scores[reading] = scores[reading] + (fits(witness, reading) and (strict and 1 or witness.count) or 0)
    end
    best = scores[reading] > scores[best] and reading or best
  end
  return best, scores
end

--- Surveys the column, and returns its reading or raises.
---@param flow lm.Flow
---@param hook lm.Declaration
---@param context lm.LandContext
---@param readings lm.Readings
---@return integer reading
---@return boolean has_time
---@return boolean alone Whether some cell fits no other.
return function(flow, hook, context, readings)
  local name, option = readings.column.name, readings.option
  local strict = (hook.on_error or context.connector.on_error or "stop") == "stop"
  local witnesses, has_time = gather(flow, readings, strict)
  local masked = context.is_masked and context.is_masked(name)
  local function cell(witness)
    return ("%s%s: %s"):format(witness.place, name, masked and "the value" or errors.show(witness.value))
  end

  local best, scores = rank(witnesses, readings.count, strict)
  local alone = false
  for other = 1, readings.count do
    local ours, theirs = only(witnesses, best, other), only(witnesses, other, best)
    local unsure = other ~= best and differing(witnesses, best, other)
    if ours and theirs and (strict or unsure or scores[other] == scores[best]) then
      local needs = "%s needs %s\n  %s needs %s\n  A column is read one way; add the right option to %s"
      local one, two = option(best, ours.value), option(other, theirs.value)
      errors.raise_with({ readings = { one, two } }, needs, cell(ours), one, cell(theirs), two, declare.where(hook))
    elseif unsure and not ours then
      local either = "%s can be read two ways, and no other value tells which\n  Add %s or %s to %s"
      local one, two = option(best, unsure.value), option(other, unsure.value)
      local fields = { readings = { one, two }, doubt = not masked and unsure.value or nil }
      errors.raise_with(fields, either, cell(unsure), one, two, declare.where(hook))
    end
    alone = alone or ours ~= nil
  end
  return best, has_time, alone
end
