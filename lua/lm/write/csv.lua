--- CSV: a header, LF line ends, and quotes only where needed.
local Flow = require "lm.flow"
local batches = require "lm.core.batch"
local drain = require "lm.write.drain"
local write = require "lm.core.write"

--- Names come from users' files as cells do, so the header is spelled like any row of text.
---@param columns lm.Column[]
---@param output lm.Output
---@param verbatim? boolean
---@return integer guarded
local function write_header(columns, output, verbatim)
  local header <close> = batches.new(1)
  local slots = {}
  for slot, column in ipairs(columns) do
    header:add({ column.name }, "text")
    slots[slot] = slot
  end
  local step = write.csv(slots, verbatim)
  output:write(header:run(step))
  return step:counts()
end

---@type lm.Format
return {
  extensions = { "csv" },
  write = function(flow, output, options)
    local guarded = write_header(flow.columns, output, options.verbatim)
    local step = write.csv(Flow.slots(flow.columns), options.verbatim)
    local rows = drain.rows(flow, step, output)
    return { rows = rows, guarded = guarded + step:counts() }
  end,
}
