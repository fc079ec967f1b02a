--- Two sources that are in key order already.
local make = require "spec.bench.make"

return function(folder, rows)
  local keys = make.keys(rows)
  table.sort(keys)
  make.sources(folder, { "a", "b" }, "id", keys, { in_order = true })
end
