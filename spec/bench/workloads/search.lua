--- A search of the orders' entity: the first, which writes its index, and a later one.
local SEARCH = "lm search --table Order 2026-07-04 shipped -o csv > out.csv"

local function search(name, setup)
  return { name = name, data = "orders", folder = "orders", { name = "lm", setup = setup, command = SEARCH } }
end

return { search("search_first", "lm build job.lua"), search("search", "lm build job.lua && " .. SEARCH) }
