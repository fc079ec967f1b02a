--- Ranks the columns that may be the key, or its first part, by what the survey noted.
local words = require "lm.draft.words"

local candidates = {}

--- How many columns of a file are considered.
local WIDTH = 24

--- A column of each file.
---@class lm.Candidate
---@field [integer] lm.DraftColumn
---@field score number

--- About how many of the file's rows have a value of their own, from 0 to 1.
---@param column lm.DraftColumn
---@return number
local function uniqueness(column)
  local facts, values, cells, rows = column.facts, 0, 0, math.max(column.file.rows, 1)
  for _, count in pairs(facts.sample) do
    values, cells = values + 1, cells + count
  end
  -- The sample can miss one value that fills many rows, which the estimated number of values shows.
  local estimate = values * (math.maxinteger / facts.limit)
  return math.min(values / math.max(cells, 1) * facts.filled / rows, 1.2 * estimate / rows)
end

---@param column lm.DraftColumn
---@return boolean
function candidates.is_amount(column)
  return column.reading.kind == "number" and column.facts.fractions > 0 or words.hint(column.name, "measure")
end

--- How much a column looks like a key, taken alone: amounts and times differ by chance.
---@param column lm.DraftColumn
---@return number
local function merit(column)
  local kind, is_measure, is_key = column.reading.kind, candidates.is_amount(column), words.hint(column.name, "key")
  local weight = is_key and 1 or is_measure and 0.1 or kind == "date" and 0.4 or kind and 0.5 or 0.7
  return (0.01 + uniqueness(column)) ^ 0.5 * weight * (1 - 0.1 * column.position / (column.position + 3))
end

--- The share of the values of the column with fewer that the other has too. Where the samples are too
--- small to tell, it leans on `expected`.
---@param a lm.ColumnFacts
---@param b lm.ColumnFacts
---@param expected number
---@return number
local function overlap(a, b, expected)
  local limit, ours, theirs, shared = math.min(a.limit, b.limit), 0, 0, 0
  for hash in pairs(a.sample) do
    ours, shared = ours + (hash <= limit and 1 or 0), shared + (b.sample[hash] and 1 or 0)
  end
  for hash in pairs(b.sample) do
    theirs = theirs + (hash <= limit and 1 or 0)
  end
  return (shared + expected) / (math.min(ours, theirs) + 1)
end

--- How likely two columns are to hold the same thing.
---@param a lm.DraftColumn
---@param b lm.DraftColumn
---@return number
local function affinity(a, b)
  local ours, theirs = (a.facts.bytes + 1) / (a.facts.filled + 1), (b.facts.bytes + 1) / (b.facts.filled + 1)
  local shared = overlap(a.facts, b.facts, 0.3 * math.min(ours / theirs, theirs / ours))
  if a.reading.kind == "date" and b.reading.kind == "date" then
    shared = math.max(shared, 0.3) -- Two spellings of a date do not hash alike.
  end
  return (shared + 0.01) * (1 + 0.3 * words.likeness(a.name, b.name))
end

---@param list { score: number, [1]: lm.DraftColumn }[]
---@return lm.Candidate[]
local function best_first(list)
  table.sort(list, function(a, b)
    return a.score > b.score or a.score == b.score and a[1].position < b[1].position
  end)
  return table.move(list, 1, WIDTH, 1, {})
end

--- At least one, the likeliest first.
---@param files lm.DraftFile[]
---@return lm.Candidate[]
function candidates.rank(files)
  local own = {}
  for i, file in ipairs(files) do
    own[i] = {}
    for at, column in ipairs(file.columns) do
      own[i][at] = { column, score = merit(column) }
    end
    own[i] = best_first(own[i])
  end
  for _, candidate in ipairs(own[1]) do
    for i = 2, #files do
      local best = -1.0
      for _, other in ipairs(own[i]) do
        local score = affinity(candidate[1], other[1]) * other.score
        if score > best then
          best, candidate[i] = score, other[1]
        end
      end
      candidate.score = candidate.score * best ^ (1 / (#files - 1))
    end
  end
  return best_first(own[1])
end

return candidates
