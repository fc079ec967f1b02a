--- Two sources of 200 columns, with a twentieth of the rows.
local make = require "spec.bench.make"

return function(folder, rows)
  make.sources(folder, { "a", "b" }, "id", make.keys(rows // 20), { columns = 200 })
end
