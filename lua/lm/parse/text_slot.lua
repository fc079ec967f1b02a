local steps = require "lm.core.step"

--- The slot that holds a column as text, which is what the parse steps read.
---@param flow lm.Flow
---@param column lm.Column
---@return integer
return function(flow, column)
  return column.type == "text" and column.slot or flow:add(steps.cast(column.slot, "text"))
end
