--- Rows on their way between tasks. A record is a header, and then a chunk of ids and columns.
local Flow = require "lm.flow"
local Held = require "lm.spark.held"
local batches = require "lm.core.batch"
local errors = require "lm.errors"
local filters = require "lm.core.filter"
local keys = require "lm.core.key"
local sort = require "lm.sort"
local spark = require "lm.core.spark"
local steps = require "lm.core.step"

local records = {}

--- The stage it comes from, the stage and task it goes to, and the chunk's size and rows. job.py knows it too.
local HEADER = "<I4I4I4I4I4"

--- Raised unless the records end in a header of zeros: Spark has given this task up.
records.CUT_SHORT = errors.new(500, "the task's input was cut short")

---@class lm.SparkRoute
---@field from integer
---@field to integer
---@field tasks integer How many that stage has.
---@field key? integer The slot that picks a row's task. Without it, every task gets every row.

--- Writes the rows of a flow with a hidden `id`.
---@param flow lm.Flow
---@param route lm.SparkRoute
---@param output lm.Output
function records.send(flow, route, output)
  local shares, slots = {}, { flow.hidden.id, table.unpack(Flow.slots(flow.columns)) }
  if route.key then
    -- Rows with a null key match nothing, so their ids spread them.
    local key = keys.step { parts = { { slot = route.key, folding = "number" } }, id = flow.hidden.id, source = 1 }
    local dealt = flow:add(spark.deal(flow:add(key), route.tasks))
    for task = 0, route.tasks - 1 do
      shares[task] = filters.new { { slot = dealt, operator = "=", type = "bigint", value = task } }
    end
  end
  local select, encode = steps.select(slots), steps.encode()
  for batch in flow:batches() do
    for task = 0, route.tasks - 1 do
      local share <close> = batch:copy()
      local rows = (shares[task] and share:run(shares[task]) or share):size()
      if rows > 0 then
        local chunk = share:run(select):run(encode):bytes()
        output:write(HEADER:pack(route.from, route.to, task, #chunk, rows) .. chunk)
      end
    end
  end
end

--- Gives a table the rows that arrive for it. They come in any order, and are read in that of their ids.
---@param stored lm.StoredTable
---@return lm.Held
local function await(stored)
  local held, source, types = Held.new(), { key = 1, slots = {}, columns = {} }, {}
  local sorted_slots = { 1 }
  for i, column in ipairs(stored.columns) do
    types[i], source.slots[i], source.columns[i], sorted_slots[1 + i] = column.type, 1 + i, i, 2 + i
  end
  function stored.open()
    source.flow = held:read()
    local flow = sort.merge(stored.name, types, { source })
    flow:step(steps.select(sorted_slots))
    return flow
  end
  return held
end

--- Reads all the records of a file into tables.
---@param input file*
---@param tables table<integer, lm.StoredTable> By the stage that makes each. They have no rows yet.
function records.receive(input, tables)
  local held = {}
  for from, stored in pairs(tables) do
    held[from] = await(stored)
  end
  local function take(size)
    local bytes = input:read(size) or ""
    return #bytes == size and bytes or error(records.CUT_SHORT)
  end
  while true do
    local from, _, _, size, rows = HEADER:unpack(take(HEADER:packsize()))
    if from == 0 then
      return
    end
    local batch <close> = batches.of_bytes(take(size))
    held[from]:put(batch)
    tables[from].rows = tables[from].rows + rows
  end
end

return records
