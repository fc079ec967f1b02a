--- A late page of a sorted table, without sorting the rows before it. A sample tells between which values
--- of the first column the page should lie, and the rows outside that band are only counted.
local filters = require "lm.core.filter"
local segments = require "lm.store.segments"
local settings = require "lm.settings"
local sort = require "lm.sort"
local steps = require "lm.core.step"
local top = require "lm.top"

local band = {}

--- One chunk in this many is sampled.
local STRIDE = 32

---@class lm.Band
---@field low? { value: any } With no value, it starts among the nulls.
---@field high? any

--- Gives every STRIDEth chunk.
---@param session lm.Session
---@param stored lm.StoredTable
---@return fun(): lm.Chunk?
function band.sample(session, stored)
  local next_chunk = segments.chunks(session, stored.segment)
  return function()
    local chunk = next_chunk()
    for _ = 2, STRIDE do
      next_chunk()
    end
    return chunk
  end
end

--- Whether a page is late enough, and short enough, to look for its band.
---@param offset integer
---@param limit? integer
---@return boolean
function band.pays(offset, limit)
  return offset > 4 * settings.chunk_rows and limit ~= nil and limit < offset // 4
end

--- The band that most likely holds a page. Its margins allow for chance, and for chunks of like rows.
---@param sample lm.Flow The rows of the sampled chunks.
---@param first string The first column of the order, as `sort` has it.
---@param offset integer
---@param limit integer
---@return lm.Band
function band.around(sample, first, offset, limit)
  local margin = settings.chunk_rows + math.floor(4 * math.sqrt(offset / STRIDE))
  local low, high, found, done = offset // STRIDE - margin, offset // STRIDE + limit // STRIDE + margin, {}, 0
  local parts = sort.parts(sample, { first }, "sort")
  sample.columns = { { name = "first", type = band.type(sample, parts[1]), slot = parts[1].slot } }
  local sorted = top(sample, parts)
  for batch in sorted:batches() do
    local slot, last = sorted.columns[1].slot, done + batch:size()
    found.low = low > done and last > done and { value = batch:get(slot, math.min(low, last) - done) } or found.low
    if high > done and high <= last then
      found.high = batch:get(slot, high - done)
    end
    done = last
  end
  return found
end

--- The type of what a flow is first sorted by.
---@param flow lm.Flow
---@param part lm.OrderPart
---@return lm.Type
function band.type(flow, part)
  for _, column in ipairs(flow.columns) do
    if column.slot == part.slot then
      return column.type
    end
  end
  return "text"
end

--- Leaves the rows of a band.
---@param flow lm.Flow
---@param part lm.OrderPart
---@param found lm.Band
---@return fun(offset: integer, limit: integer): integer? Once they are read, where a page is among them, if it is.
function band.keep(flow, part, found)
  local type, falling = band.type(flow, part), part.folding == "falling"
  local function bound(operator, value)
    return { slot = part.slot, operator = value == nil and "=" or operator, type = type, value = value }
  end
  local from = found.low and { bound(falling and "<=" or ">=", found.low.value), bound() } or {}
  if found.low then
    from[1].or_next = true
  end
  local before, within = filters.new(from), steps.count()
  flow:step(before)
  flow:step(filters.new { found.high ~= nil and bound(falling and ">=" or "<=", found.high) or nil })
  flow:step(within)
  return function(offset, limit)
    local rest = offset - before:counts()
    return rest >= 0 and (found.high == nil or limit <= within:counts() - rest) and rest or nil
  end
end

return band
