--- Four sources with a short key.
local make = require "spec.bench.make"

return function(folder, rows)
  local keys = {}
  for i = 1, rows do
    keys[i] = "A" .. i * 7
  end
  make.sources(folder, { "a", "b", "c", "d" }, "id", keys)
end
