--- What a summary says of a resolution.
local names = require "lm.names"

---@param stats lm.ResolutionStats
---@return string
return function(stats)
  local parts = {}
  for i, links in ipairs(stats.links) do
    parts[i] = names.count(links.count, "link") .. " by " .. links.rule
  end
  parts[#parts + 1] = stats.ambiguous > 0 and names.count(stats.ambiguous, "ambiguous row") or nil
  return table.concat(parts, ", ")
end
