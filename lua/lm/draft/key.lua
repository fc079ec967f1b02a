--- Proposes the key: tries the likeliest columns on samples, and adds parts while rows repeat.
local candidates = require "lm.draft.candidates"
local pairing = require "lm.draft.pairing"
local take_samples = require "lm.draft.sample"

--- How many candidates are tried, each for one more reading of the files; and the most parts of a key.
local TRIES, PARTS = 3, 4

---@class lm.DraftKey: lm.Pairing
---@field key lm.DraftGroup[]
---@field samples lm.DraftSample[]
---@field unique number[] For each file, the share of its sample's rows that are the first with their key.
---@field shared number The least share of keys that a file has in common with the first.
---@field confirmed? boolean Whether rows with one key agree on anything else. Nil if there is nothing else.
---@field score number

---@param keys table<integer, string>
---@return table<string, boolean> set
---@return integer size
local function distinct(keys)
  local set, size = {}, 0
  for _, key in pairs(keys) do
    size, set[key] = size + (set[key] and 0 or 1), true
  end
  return set, size
end

---@param samples lm.DraftSample[]
---@param key lm.DraftGroup[]
---@return table measured `key`, `unique`, `shared` and a `score`.
local function measure(samples, key)
  local measured, first, first_size, sum = { key = key, unique = {}, shared = 1 }, {}, 0, 0
  for i, sample in ipairs(samples) do
    local set, size = distinct(pairing.keys(samples, key, i))
    local common = 0
    if i == 1 then
      first, first_size = set, size
    end
    for value in pairs(set) do
      common = common + (first[value] and 1 or 0)
    end
    measured.unique[i] = sample.rows > 0 and size / sample.rows or 1
    -- A sample is of the values of the file with the fewest, so the others' can only be smaller.
    local smaller = (sample.is_whole and math.min or math.max)(size, first_size)
    measured.shared = math.min(measured.shared, common / math.max(1, smaller))
    sum = sum + measured.unique[i]
  end
  measured.score = measured.shared * sum / #samples
  return measured
end

--- The groups that could be another part of the key: those in every file, by name or else by the
--- values that they hold, unless they are amounts.
---@param files lm.DraftFile[]
---@param groups lm.DraftGroup[]
---@param ranked lm.Candidate[]
---@return lm.DraftGroup[]
local function further_parts(files, groups, ranked)
  local parts = {}
  local function offer(columns)
    for i in ipairs(files) do
      if not columns[i] or candidates.is_amount(columns[i]) then
        return
      end
    end
    parts[#parts + 1] = { columns = table.move(columns, 1, #files, 1, {}), first = 1 }
  end
  for _, group in ipairs(groups) do
    offer(group.columns)
  end
  for _, candidate in ipairs(ranked) do
    offer(candidate)
  end
  return parts
end

---@param key lm.DraftGroup[]
---@param part lm.DraftGroup
---@return boolean
local function overlaps(key, part)
  for _, group in ipairs(key) do
    for i, column in ipairs(group.columns) do
      if part.columns[i] == column then
        return true
      end
    end
  end
  return false
end

--- Adds parts for as long as that clearly tells more rows apart. It is kept only if the key then
--- tells nearly all apart, and the files still share it: rows may repeat because they are duplicates.
---@param samples lm.DraftSample[]
---@param alone table
---@param parts lm.DraftGroup[]
---@return table measured
local function extend(samples, alone, parts)
  local best = alone
  while #best.key < PARTS and math.min(table.unpack(best.unique)) < 0.9 do
    local shorter = best
    for _, part in ipairs(parts) do
      local key = table.move(shorter.key, 1, #shorter.key, 1, {})
      key[#key + 1] = part
      local longer = not overlaps(shorter.key, part) and measure(samples, key)
      best = longer and longer.score > math.max(best.score, 1.1 * shorter.score) and longer or best
    end
    if best == shorter then
      break
    end
  end
  return math.min(table.unpack(best.unique)) >= 0.9 and best or alone
end

---@param files lm.DraftFile[]
---@param candidate lm.Candidate
---@param ranked lm.Candidate[]
---@return lm.DraftKey
local function try(files, candidate, ranked)
  local samples = take_samples(candidate)
  local key = { { columns = table.move(candidate, 1, #files, 1, {}), first = 1 } }
  local paired = pairing.pair(files, samples, key)
  local found = extend(samples, measure(samples, key), further_parts(files, paired.groups, ranked))
  paired = found.key == key and paired or pairing.pair(files, samples, found.key)
  found.samples, found.groups, found.paired, found.is_cut = samples, paired.groups, paired.paired, paired.is_cut
  for _, one in pairs(paired.paired) do
    local agreement = one.agreement
    if agreement.compared > 0 then
      found.confirmed = found.confirmed or agreement.strength > 0.2 or agreement.equal == agreement.compared
    end
  end
  return found
end

--- Whether a key needs no rival. A row number is shared and unique too, but its rows do not agree.
---@param found lm.DraftKey
---@return boolean
local function convinces(found)
  return found.score > 0.85 and (found.confirmed or #found.samples == 1)
end

---@param files lm.DraftFile[]
---@return lm.DraftKey
return function(files)
  local ranked, best, most = candidates.rank(files), nil, -1.0
  for i = 1, math.min(TRIES, #ranked) do
    local odds = (ranked[i].score / ranked[1].score) ^ 0.5
    if odds < most then
      break
    end
    local found = try(files, ranked[i], ranked)
    local worth = (found.score + 0.01) * (found.confirmed and 1 or 0.35) * odds
    if worth > most then
      best, most = found, worth
    end
    if convinces(found) then
      break
    end
  end
  return best --[[@as lm.DraftKey]]
end
