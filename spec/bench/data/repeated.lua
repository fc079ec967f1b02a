--- Two sources that list each key about twenty times.
local make = require "spec.bench.make"

return function(folder, rows)
  make.sources(folder, { "a", "b" }, "id", make.keys(rows // 20), { repeats = 20 })
end
