--- What a draft says of its key, and what it asks the reader to check there.
local errors = require "lm.errors"
local fold = require("lm.core.key").fold
local names = require "lm.names"
local pairing = require "lm.draft.pairing"

--- Rounded down, so that 100% means all.
---@param share number
---@return string
local function percent(share)
  return ("%d%%"):format(math.floor(share * 100 + 1e-9))
end

--- Two spellings of one key that differ in case or leading zeros, if the samples have any.
---@param found lm.DraftKey
---@param number integer
---@return string?, string?
local function near_miss(found, number)
  local ours, theirs, twins =
    found.samples[1], found.samples[number], pairing.twins(found.samples, found.key, 1, number)
  for _, group in ipairs(found.key) do
    local a, b, written = group.columns[1], group.columns[number], {}
    for _, cell in pairs(ours.cells[a]) do
      written[fold(cell)] = true
    end
    for _, row in ipairs(a.reading.kind ~= "date" and names.sorted(twins) or {}) do
      if not written[fold(theirs.cells[b][row])] then
        return ours.cells[a][twins[row]], theirs.cells[b][row]
      end
    end
  end
end

---@param files lm.DraftFile[]
---@param found lm.DraftKey
---@return string[] sentences
return function(files, found)
  local said, scope = {}, found.samples[1].is_whole and "" or ", judging by a sample"
  local function say(format, ...)
    said[#said + 1] = format:format(...)
  end
  if #files > 1 and found.shared < 0.3 then
    say(
      "CHECK: no column looks like a key that the files share; this one matches %s of the rows.",
      percent(found.shared)
    )
    say "Name the key, or replace `match` by `resolution` to link rows that only look alike."
  elseif #files > 1 then
    say("The files share %s of the smaller one's keys%s.", percent(found.shared), scope)
  end
  if found.confirmed == false and found.shared >= 0.3 and found.unique[1] > 0.9 then
    say "CHECK: rows with the same key agree on little else, so it may only number them."
  end
  for i, file in ipairs(files) do
    if found.unique[i] < 1 then
      local rows = found.samples[i].rows
      local count = names.count(math.floor(rows * (1 - found.unique[i]) + 0.5), "row")
      say(
        "CHECK: in %s the key is repeated or empty in %s of %d%s.",
        file.name,
        count,
        rows,
        scope ~= "" and " sampled" or ""
      )
    end
    if i > 1 and found.unique[1] < 0.5 and found.unique[i] == 1 then
      say("If %s is a table to look up, move it from `sources` to `joins`.", file.name)
    end
    local ours, theirs = near_miss(found, i)
    if ours then
      local advice = 'If they are one key, add loose = { "case", "zeros" }.'
      say("CHECK: %s and %s do not match. %s", errors.show(ours), errors.show(theirs), advice)
    end
  end
  return said
end
