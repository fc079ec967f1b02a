local lm = require "lm"

local function whole(column)
  return lm.hooks.parse_number { column = column, whole = true }
end

local postings = lm.connector { name = "postings", from = lm.csv "postings.csv", hooks = { whole "account" } }
local groups = lm.connector { name = "groups", from = lm.csv "groups.csv", hooks = { whole "first", whole "last" } }

return lm.join {
  name = "Grouped",
  left = { table = postings },
  right = { table = groups, map = { "group" } },
  range = { value = "account", low = "first", high = "last" },
}
