--- Pairs the columns of several files: by name, and by their values in rows that have the same key.
local words = require "lm.draft.words"

local pairing = {}

--- The columns that become one of the entity's, by their file's number.
---@class lm.DraftGroup
---@field columns table<integer, lm.DraftColumn>
---@field first integer The first file that has one.
---@field name? string The entity's.

--- How two columns compare in the rows where both have a value.
---@class lm.Agreement
---@field compared integer
---@field equal integer
---@field strength number 0 is what chance would give, and 1 is every row.

--- How a column came to be in its group, or why it is in none.
---@class lm.Paired
---@field by "name"|"values"|"nothing"
---@field with lm.DraftColumn What it is paired with, or else might be.
---@field agreement lm.Agreement

--- The strength from which values pair two columns, and from which they are worth a mention.
local CLEAR, FAINT = 0.5, 0.2

--- How many pairs of columns are compared by value, at the most, for each file.
local MOST_PAIRS = 2500

--- Each row's key in one file's sample; none if a part is null.
---@param samples lm.DraftSample[]
---@param key lm.DraftGroup[]
---@param number integer
---@return table<integer, string>
function pairing.keys(samples, key, number)
  local sample, lists, keys = samples[number], {}, {}
  for part, group in ipairs(key) do
    local spelling = sample.values
    for i, column in ipairs(group.columns) do
      spelling = samples[i].values[column] and column.reading.kind == "date" and spelling or sample.texts
    end
    lists[part] = spelling[group.columns[number]]
  end
  for row = 1, sample.rows do
    local parts = {}
    for _, list in ipairs(lists) do
      parts[#parts + 1] = list[row]
    end
    keys[row] = #parts == #lists and table.concat(parts, "\0") or nil
  end
  return keys
end

--- For each row of sample `b`, the first of sample `a` that has its key.
---@param samples lm.DraftSample[]
---@param key lm.DraftGroup[]
---@param a integer
---@param b integer
---@return table<integer, integer>
function pairing.twins(samples, key, a, b)
  local first, twins = {}, {}
  for row, value in pairs(pairing.keys(samples, key, a)) do
    first[value] = math.min(row, first[value] or row)
  end
  for row, value in pairs(pairing.keys(samples, key, b)) do
    twins[row] = first[value]
  end
  return twins
end

--- Measures agreement as Cohen's kappa does, so that two columns of mostly "no" are not one.
---@param ours table<integer, string>
---@param theirs table<integer, string>
---@param twins table<integer, integer>
---@return lm.Agreement
local function agreement(ours, theirs, twins)
  local compared, equal, chance, left, right = 0, 0, 0, {}, {}
  for row, twin in pairs(twins) do
    local a, b = ours[twin], theirs[row]
    if a and b then
      compared, equal = compared + 1, equal + (a == b and 1 or 0)
      left[a], right[b] = (left[a] or 0) + 1, (right[b] or 0) + 1
    end
  end
  for value, count in pairs(left) do
    chance = chance + count * (right[value] or 0)
  end
  -- Chance is how often rows that are not twins agree.
  local others = compared - 1
  local beyond = compared * others - (chance - equal)
  local strength = beyond > 0 and (equal * others - (chance - equal)) / beyond or 0
  return { compared = compared, equal = equal, strength = strength }
end

---@class lm.Pairing
---@field groups lm.DraftGroup[] The key's first.
---@field paired table<lm.DraftColumn, lm.Paired>
---@field is_cut? boolean Some columns were not compared.

---@alias lm.Compare fun(group: lm.DraftGroup, column: lm.DraftColumn): lm.Agreement

---@param result lm.Pairing
---@param number integer
---@param columns lm.DraftColumn[]
---@param compare lm.Compare
---@return lm.DraftColumn[] rest
local function pair_by_name(result, number, columns, compare)
  for _, form in ipairs { tostring, words.plain } do
    local free, rest = {}, {}
    for _, group in ipairs(result.groups) do
      local name = form(group.columns[group.first].name)
      free[name] = free[name] or not group.columns[number] and group
    end
    for _, column in ipairs(columns) do
      local group = free[form(column.name)]
      if group then
        group.columns[number], free[form(column.name)] = column, nil
        result.paired[column] = { by = "name", with = group.columns[group.first], agreement = compare(group, column) }
      else
        rest[#rest + 1] = column
      end
    end
    columns = rest
  end
  return columns
end

--- The pairs of a free group and a column that have anything in common, the likeliest first.
---@param result lm.Pairing
---@param number integer
---@param columns lm.DraftColumn[]
---@param compare lm.Compare
---@return table[]
local function offers_for(result, number, columns, compare)
  local offers, tried = {}, 0
  for _, group in ipairs(result.groups) do
    if tried >= MOST_PAIRS and not group.columns[number] then
      result.is_cut = true
      break
    end
    for _, column in ipairs(not group.columns[number] and columns or {}) do
      local found, with = compare(group, column), group.columns[group.first]
      local likeness = words.likeness(with.name, column.name)
      local score = found.strength + likeness * (found.strength > 0 and 0.5 or FAINT / 0.5)
      tried = tried + 1
      offers[#offers + 1] = score >= FAINT
          and { group = group, column = column, with = with, agreement = found, score = score, order = tried }
        or nil
    end
  end
  table.sort(offers, function(a, b)
    return a.score > b.score or a.score == b.score and a.order < b.order
  end)
  return offers
end

---@param result lm.Pairing
---@param number integer
---@param offers table[]
local function pair_by_values(result, number, offers)
  local function is_open(offer)
    return offer and not offer.group.columns[number] and not result.paired[offer.column]
  end
  for i, offer in ipairs(offers) do
    local at = i + 1
    while is_open(offer) and offers[at] and offers[at].score == offer.score do
      local rival = offers[at]
      if is_open(rival) and (rival.group == offer.group or rival.column == offer.column) then
        offer.is_tied, rival.is_tied = true, true
      end
      at = at + 1
    end
    if is_open(offer) then
      local is_clear = offer.score >= CLEAR and offer.agreement.equal > 1 and not offer.is_tied
      offer.group.columns[number] = is_clear and offer.column or nil
      result.paired[offer.column] =
        { by = is_clear and "values" or "nothing", with = offer.with, agreement = offer.agreement }
    end
  end
end

---@param files lm.DraftFile[]
---@param samples lm.DraftSample[]
---@param key lm.DraftGroup[] Each has a column of every file.
---@return lm.Pairing
function pairing.pair(files, samples, key)
  local result = { groups = table.move(key, 1, #key, 1, {}), paired = {} }
  for number, file in ipairs(files) do
    local twins, is_key, rest = {}, {}, {}
    local function compare(group, column)
      twins[group.first] = twins[group.first] or pairing.twins(samples, key, group.first, number)
      local ours, theirs, with = samples[group.first], samples[number], group.columns[group.first]
      local spelling = ours.values[with] and theirs.values[column] and "values" or "texts"
      return agreement(ours[spelling][with], theirs[spelling][column], twins[group.first])
    end
    for _, group in ipairs(key) do
      is_key[group.columns[number]] = true
    end
    for _, column in ipairs(file.columns) do
      rest[#rest + 1] = not is_key[column] and column or nil
    end
    rest = pair_by_name(result, number, rest, compare)
    pair_by_values(result, number, offers_for(result, number, rest, compare))
    for _, column in ipairs(rest) do
      if (result.paired[column] or {}).by ~= "values" then
        table.insert(result.groups, { columns = { [number] = column }, first = number })
      end
    end
  end
  return result
end

return pairing
