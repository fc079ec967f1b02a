--- The whole-column rule: one reading is chosen for a column, and only if no other reading that fits
--- gives other values. A cell that no reading fits has no say; it becomes a bad cell later.
local Flow = require "lm.flow"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local parse = require "lm.core.parse"
local paths = require "lm.paths"
local settings = require "lm.settings"
local steps = require "lm.core.step"

---@class lm.Readings
---@field name string The column's.
---@field slot integer Of its text.
---@field count integer How many readings there are.
---@field judge lm.Step Adds each cell's verdict on them.
---@field option fun(reading: integer, value: string): string What a user writes to read a value that way.
---@field awaits_time? boolean Whether one cell with a time would change the column's type.
---@field reader fun(reading: integer, has_time: boolean, alone: boolean): lm.Step, lm.Type Adds the values.
--- `alone`: some cell fits no other reading.

--- The cells that got one verdict, and the first of them.
---@class lm.Witness
---@field verdict integer
---@field count integer
---@field value string
---@field place string "file:line: ", if the flow knows it.

--- The bits of a verdict, as in core/parse/steps.h.
local FITS, HAS_TIME = 7, 64

--- Stages that threads share keep batches in motion for each thread. So a column's are shared only if the
--- budget has this many bytes a thread for it, and few columns before it have the extra ones of a late choice.
local SHARED_BYTES, MOST_LATE = 32 << 20, 4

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

--- What is known of a column so far.
---@class lm.Search
---@field readings lm.Readings
---@field strict boolean A bad cell stops the run.
---@field slots { verdict: integer, file: integer?, line: integer? }
---@field witnesses lm.Witness[]
---@field by_verdict table<integer, lm.Witness>
---@field left integer The readings that fit all of those.
---@field has_time boolean
---@field matters boolean Whether the choice bears on some cell's value, or on why it is bad.

---@param slots { file: integer?, line: integer? }
---@param batch lm.Batch
---@param row integer
---@return string
local function place(slots, batch, row)
  local file, line = slots.file and batch:get(slots.file, row), slots.line and batch:get(slots.line, row)
  return file and line and ("%s:%d: "):format(paths.show(file), line) or ""
end

---@param search lm.Search
---@return boolean
local function knows_type(search)
  return search.has_time or not search.readings.awaits_time
end

--- Where a bad cell stops the run, the search ends at the cell that leaves one reading: a later one
--- can only agree or stop the run. It ends at that very cell, wherever the batches end.
---@param search lm.Search
---@param batch lm.Batch
---@return boolean ended
local function note(search, batch)
  for _, found in ipairs(parse.tally(batch, search.slots.verdict)) do
    local verdict, known = found.verdict, search.by_verdict[found.verdict]
    search.matters = search.matters or verdict & ~HAS_TIME ~= (1 << search.readings.count) - 1
    if known then
      known.count = known.count + found.count
    elseif verdict & FITS ~= 0 then
      local value, where = batch:get(search.readings.slot, found.row), place(search.slots, batch, found.row)
      search.by_verdict[verdict] = { verdict = verdict, count = found.count, value = value, place = where }
      table.insert(search.witnesses, search.by_verdict[verdict])
      local left = search.left & verdict
      search.left, search.has_time = left, search.has_time or verdict & HAS_TIME ~= 0
      if search.strict and (left == 0 or left & (left - 1) == 0 and knows_type(search)) then
        return true
      end
    end
  end
  return false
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

--- The step that reads the column, by what has been seen of it. Raises if that leaves a doubt.
---@param search lm.Search
---@param hook lm.Declaration
---@param context lm.LandContext
---@return lm.Step
---@return lm.Type
local function decide(search, hook, context)
  local readings, witnesses, strict = search.readings, search.witnesses, search.strict
  local name, option = readings.name, readings.option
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
  return readings.reader(best, search.has_time, alone)
end

--- A flow within a stage of `flow`. Its faults stay on their batches.
---@param flow lm.Flow
---@param source lm.Pull
---@param is_shared boolean Among threads.
---@return lm.Flow
local function inner(flow, source, is_shared)
  local part = flow:own(Flow.new(flow.name, {}, source))
  part.sparse = not is_shared
  function part.on_faults() end
  return part
end

--- Gives the batches on which the choice does not bear, as whole numbers or ISO times, without
--- holding them back. From the first on which it does, the search goes on ahead.
---@param flow lm.Flow
---@param search lm.Search
---@param step lm.Step Any reading.
---@param choose fun(): lm.Step
---@param is_shared boolean
local function choose_late(flow, search, step, choose, is_shared)
  local pull, held, ended = flow:pull(true), nil, false
  local alike = inner(flow, function()
    local batch = pull()
    ended = batch ~= nil and note(search, batch)
    held = search.matters and flow:own(batch) or nil
    return not held and batch or nil
  end, is_shared)
  alike:step(step)
  local current = alike:pull()
  flow:continue(function()
    local batch = current()
    if batch or not held then
      return batch
    end
    local noted = true -- The first of the rest is.
    local rest = inner(flow, function()
      local first = held
      held = nil
      return first or pull()
    end, is_shared)
    rest:survey(function(later)
      ended, noted = ended or not noted and note(search, later), false
      return ended
    end)
    rest:step(choose())
    current = rest:pull()
    return current()
  end)
  flow.width = flow.width + 1
end

--- Adds a slot with the column's values. A doubt is raised now, or else while the flow is read.
---@param flow lm.Flow
---@param hook lm.Declaration
---@param context lm.LandContext
---@param readings lm.Readings
---@return integer slot
---@return lm.Type
return function(flow, hook, context, readings)
  ---@type lm.Search
  local search = {
    readings = readings,
    strict = (hook.on_error or context.connector.on_error or "stop") == "stop",
    slots = { verdict = flow:add(readings.judge), file = flow.hidden.file, line = flow.hidden.line },
    witnesses = {},
    by_verdict = {},
    left = FITS,
    has_time = false,
    matters = false,
  }
  local choices, late = context.choices or { all = 0, late = 0 }, false
  context.choices, choices.all = choices, choices.all + 1
  local has_room = settings.memory == 0 or settings.memory >= choices.all * steps.threads() * SHARED_BYTES
  local is_shared = has_room and choices.late < MOST_LATE
  flow:survey(function(batch)
    local ended = note(search, batch)
    late = not search.matters and knows_type(search)
    return ended or late
  end, not is_shared and choices.all > 1)
  local step, type = decide(search, hook, context)
  if late then
    choices.late = choices.late + 1
    choose_late(flow, search, step, function()
      return (decide(search, hook, context))
    end, is_shared)
  else
    flow:add(step)
  end
  return flow.width, type
end
