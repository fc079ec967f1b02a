--- All the rows of a flow, in a list that prints as a table.
---@param flow lm.Flow
---@return table[]
return function(flow)
  return setmetatable(flow:list(), require "lm.printing"(flow.columns))
end
