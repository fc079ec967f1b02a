--- The sink of the formats that a C step spells.
local steps = require "lm.core.step"

local drain = {}

--- Writes what `step` makes of each batch, until the rows end or nobody reads them.
---@param flow lm.Flow
---@param step lm.Step
---@param output lm.Output
---@param skip? integer How many bytes to leave out before the first row.
---@return integer rows
function drain.rows(flow, step, output, skip)
  local rows = 0
  flow:step(step)
  flow:step(steps.shed())
  for batch in flow:batches() do
    if not output:write(batch, rows == 0 and skip or 0) then
      break
    end
    rows = rows + batch:size()
  end
  return rows
end

return drain
