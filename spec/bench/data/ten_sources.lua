--- Ten sources, each with a quarter of the rows.
local make = require "spec.bench.make"

return function(folder, rows)
  make.sources(folder, { "a", "b", "c", "d", "e", "f", "g", "h", "i", "j" }, "id", make.keys(rows // 4))
end
