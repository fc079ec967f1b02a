--- Sorts any number of rows within the memory budget. A heap that fills up is written to a temporary
--- file as a run of blocks in key order. The runs are then read back a range of keys at a time, each
--- range small enough to be sorted in memory like any other rows.
local Flow = require "lm.flow"
local budget = require "lm.spill.budget"
local heaps = require "lm.core.heap"
local settings = require "lm.settings"

---@class lm.Block
---@field first string Its least key. No other block of its run has that key.
---@field start integer
---@field stop integer

---@class lm.Sorting
---@field private model lm.Heap
---@field private heap? lm.Heap The one that is being filled.
---@field private rows integer About how many a batch has.
---@field private runs lm.Block[][] In the order in which their rows came.
---@field private file? lm.SpillFile
---@field private next_heap? fun(): lm.Heap?
---@field private sorter? lm.Sorter
local Sorting = {}
Sorting.__index = Sorting

--- A range takes this share of the budget for rows. The next is read while it is still in use.
local RANGE_SHARE = 4

--- Past this many batches, they are made twice as large. A table that is stored from them is then quicker to scan, and
--- a change to one chunk still costs little beside the whole.
local MANY_BATCHES = 2048

--- How many runs are read side by side. Each costs about a block for every range.
local FAN_IN = 64

---@param model lm.Heap
---@param rows integer
---@return lm.Sorting
function Sorting.new(model, rows)
  return setmetatable({ model = model:like(), heap = model:like(), rows = rows, runs = {} }, Sorting)
end

--- Writes a heap to the end of a run, and closes it.
---@param heap lm.Heap
---@param run lm.Block[]
---@private
function Sorting:write(heap, run)
  local block_bytes = math.min(settings.chunk_bytes, budget.for_rows() // RANGE_SHARE // FAN_IN + 1)
  local sorter <close> = heap:sort(self.rows, block_bytes)
  heap:close()
  local blocks = Flow.new("a run", {}, function()
    return sorter:next()
  end)
  blocks:step(heaps.sorted_block())
  self.file = self.file or require("lm.core.spill").open()
  for batch in blocks:batches() do
    if batch:size() > 0 then
      local start, stop = self.file:put(batch)
      run[#run + 1] = { first = batch:get(1, 1) or "", start = start, stop = stop }
    end
  end
end

---@param batch lm.Batch With its rows packed.
function Sorting:add(batch)
  local heap = self.heap --[[@as lm.Heap]]
  heap:adopt(batch)
  if budget.is_full(heap) then
    self.heap, self.runs[#self.runs + 1] = self.model:like(), {}
    self:write(heap, self.runs[#self.runs])
  end
end

--- Keys that cut the runs into ranges of about the size that may be read at once.
---@param runs lm.Block[][]
---@return string[]
local function bounds_of(runs)
  local blocks, bounds, bytes = {}, {}, 0
  for _, run in ipairs(runs) do
    table.move(run, 1, #run, #blocks + 1, blocks)
  end
  table.sort(blocks, function(a, b)
    return heaps.precedes(a.first, b.first)
  end)
  for _, block in ipairs(blocks) do
    if bytes > budget.for_rows() // RANGE_SHARE and block.first ~= (bounds[#bounds] or "") then
      bounds[#bounds + 1], bytes = block.first, 0
    end
    bytes = bytes + block.stop - block.start
  end
  return bounds
end

--- Gives the rows of some runs as heaps, each with keys above those of the one before.
---@param runs lm.Block[][]
---@return fun(): lm.Heap?
---@private
function Sorting:ranges(runs)
  local bounds, at, cursors = bounds_of(runs), 0, {}
  return function()
    at = at + 1
    local low, high, heap = bounds[at - 1], bounds[at], at <= #bounds + 1 and self.model:like() or nil
    for i, run in ipairs(heap and runs or {}) do
      local first = cursors[i] or 1
      for number = first, #run do
        local block = run[number]
        if high and not heaps.precedes(block.first, high) then
          break
        end
        local batch <close> = self.file:get(block.start, block.stop)
        ---@cast heap lm.Heap
        heap:add(batch, low, high)
        cursors[i] = number
      end
      if cursors[i] then
        self.file:forget(run[first].start, run[cursors[i]].start)
      end
    end
    return heap
  end
end

--- Merges neighbouring runs until few enough are left to be read side by side.
---@private
function Sorting:thin_out()
  while #self.runs > FAN_IN do
    local merged = {}
    for first = 1, #self.runs, FAN_IN do
      merged[#merged + 1] = {}
      for heap in self:ranges { table.unpack(self.runs, first, math.min(#self.runs, first + FAN_IN - 1)) } do
        self:write(heap, merged[#merged])
      end
    end
    self.runs = merged
  end
end

--- Ends the adding, and returns what gives the heaps to sort.
---@return fun(): lm.Heap?
---@private
function Sorting:heaps()
  local last = { self.heap }
  self.heap = nil
  if #self.runs == 0 then
    return function()
      return table.remove(last)
    end
  end
  self.runs[#self.runs + 1] = {}
  self:write(last[1], self.runs[#self.runs])
  self:thin_out()
  return self:ranges(self.runs)
end

--- The next batch, for `heaps.sorted_rows` to fill.
---@return lm.Batch?
function Sorting:next()
  self.next_heap = self.next_heap or self:heaps()
  local batch = self.sorter and self.sorter:next()
  while not batch do
    self.sorter = self.sorter and self.sorter:close()
    local heap <close> = self.next_heap()
    if not heap then
      self:close()
      return nil
    end
    self.sorter = heap:sort(self.rows * (heap:size() > MANY_BATCHES * self.rows and 2 or 1), settings.chunk_bytes)
    batch = self.sorter:next()
  end
  return batch
end

function Sorting:close()
  for _, part in pairs { self.model, self.heap, self.sorter, self.file } do
    part:close()
  end
end

return Sorting
