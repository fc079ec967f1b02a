--- Two sources whose rows share ten keys, and never disagree.
local make = require "spec.bench.make"

return function(folder, rows)
  make.sources(folder, { "a", "b" }, "id", make.keys(10), { repeats = rows // 10, astray = 0 })
end
