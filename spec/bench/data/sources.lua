--- Four sources with a short key.
local make = require "spec.bench.make"

return function(folder, rows)
  make.sources(folder, { "a", "b", "c", "d" }, "id", make.keys(rows))
end
