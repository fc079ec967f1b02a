--- A seeded generator of its own, so that one spec's draws never shift another's.
local Random = {}
Random.__index = Random

--- From `low` to `high`.
function Random:integer(low, high)
  self.state = self.state * 6364136223846793005 + 1442695040888963407
  return low + (self.state >> 33) % (high - low + 1)
end

function Random:chance(percent)
  return self:integer(1, 100) <= percent
end

function Random:pick(list)
  return list[self:integer(1, #list)]
end

--- One of the list, or nil `percent` times in a hundred.
function Random:maybe(list, percent)
  return not self:chance(percent or 15) and self:pick(list) or nil
end

return function(seed)
  return setmetatable({ state = seed * 7919 + 17 }, Random)
end
