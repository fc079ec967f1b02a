--- Two sources that disagree on about half of their shared rows.
local make = require "spec.bench.make"

return function(folder, rows)
  make.sources(folder, { "a", "b" }, "id", make.keys(rows), { astray = 12 })
end
