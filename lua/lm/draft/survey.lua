--- Reads a whole file once, and notes what each of its columns is like.
local files = require "lm.direct.files"
local find_formats = require "lm.parse.find_formats"
local mixed = require "lm.parse.mixed"
local parse = require "lm.core.parse"
local profiles = require "lm.core.profile"
local text_slot = require "lm.parse.text_slot"

---@alias lm.DraftKind "number"|"date"

--- How a column fares when read as numbers, or as dates.
---@class lm.Trial
---@field fitting integer How many cells some reading fits.
---@field witnesses string[] A cell for each verdict. They alone decide what a parse hook does.
---@field misfit? string The first cell that no reading fits.
---@field seen table<integer, boolean> The verdicts.
---@field slot integer

---@class lm.DraftColumn
---@field name string
---@field type lm.Type As the file gives it.
---@field met? lm.Met
---@field file lm.DraftFile
---@field position integer
---@field facts lm.ColumnFacts
---@field trials table<lm.DraftKind, lm.Trial> Those that its first cells did not rule out.
---@field reading lm.DraftReading

---@class lm.DraftFile
---@field name string Its connector's.
---@field source lm.Declaration
---@field rows integer
---@field columns lm.DraftColumn[]

--- The bits of a verdict that say which readings fit, as in core/parse/steps.h.
local FITS = 7

--- How many first rows tell whether a column is worth a trial.
local GLIMPSE = 200

--- A file's samples hold about this many values together, and each of them between the other two.
local SAMPLED_IN_ALL, FEWEST, MOST = 1 << 17, 64, 2048

local JUDGES = {
  number = function(column)
    return parse.judge_numbers(column.slot, false, mixed.stored_numbers(column.met or {}))
  end,
  date = function(column)
    return parse.judge_dates(column.slot, find_formats.readings(), 69)
  end,
}

--- Counts a batch's verdicts on the text in `slot`.
---@param trial lm.Trial
---@param batch lm.Batch
---@param slot integer
---@param filled integer How many cells are not null, so far.
local function note(trial, batch, slot, filled)
  for _, found in ipairs(parse.tally(batch, trial.slot)) do
    if found.verdict & FITS ~= 0 then
      trial.fitting = trial.fitting + found.count
      trial.witnesses[#trial.witnesses + 1] = not trial.seen[found.verdict] and batch:get(slot, found.row) or nil
      trial.seen[found.verdict] = true
    end
  end
  for row = 1, not trial.misfit and trial.fitting < filled and batch:size() or 0 do
    trial.misfit = trial.misfit or (batch:get(trial.slot, row) or 0) & FITS == 0 and batch:get(slot, row) or nil
  end
end

--- Whether at least a fifth of the batch's cells in `slot` fit; the others may stand for null.
---@param batch lm.Batch
---@param slot integer
---@param judge lm.Step
---@return boolean
local function is_promising(batch, slot, judge)
  local judged <close> = batch:copy():run(judge)
  local verdicts, lead = judged:values(select(2, judged:size())), 0
  for row in pairs(judged:values(slot)) do
    lead = lead + (verdicts[row] & FITS ~= 0 and 4 or -1)
  end
  return lead >= 0
end

--- Adds the steps that judge each column of text, by the kinds that its first rows allow.
---@param file lm.DraftFile
---@param flow lm.Flow
local function start_trials(file, flow)
  local first ---@type lm.Batch?
  flow:survey(function(batch)
    first = batch:copy()
    first:slice(1, GLIMPSE)
    return first:size() > 0
  end)
  for i, column in ipairs(first and flow.columns or {}) do
    for kind, judge in pairs(column.type == "text" and JUDGES or {}) do
      local step = judge(column)
      if
        is_promising(first --[[@as lm.Batch]], column.slot, step)
      then
        file.columns[i].trials[kind] = { fitting = 0, witnesses = {}, seen = {}, slot = flow:add(step) }
      else
        step:close()
      end
    end
  end
end

---@param name string
---@param source lm.Declaration
---@param notify fun(message: string)
---@return lm.DraftFile
return function(name, source, notify)
  local flow <close> = files.land({ from = source }, notify)
  local file, most, kept, slots = { name = name, source = source, rows = 0, columns = {} }, MOST, {}, {}
  while most > FEWEST and most * #flow.columns > SAMPLED_IN_ALL do
    most = most // 2
  end
  for i, column in ipairs(flow.columns) do
    file.columns[i] =
      { name = column.name, type = column.type, met = column.met, file = file, position = i, trials = {} }
    kept[i], slots[i] = profiles.new(most), text_slot(flow, column)
  end
  start_trials(file, flow)
  for batch in flow:batches() do
    file.rows = file.rows + batch:size()
    for i, column in ipairs(file.columns) do
      local filled = kept[i]:add(batch, slots[i])
      for _, trial in pairs(column.trials) do
        note(trial, batch, slots[i], filled)
      end
    end
  end
  for i, column in ipairs(file.columns) do
    column.facts = kept[i]:facts()
    kept[i]:close()
  end
  return file
end
