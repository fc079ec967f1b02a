--- Two sources with a tenth of the rows, whose values are about 400 bytes long and differ from key to key.
local make = require "spec.bench.make"

return function(folder, rows)
  local values = {}
  for i = 1, 3000 do
    values[i] = table.concat(make.names(40), " ")
  end
  make.sources(folder, { "a", "b" }, "id", make.keys(rows // 10), { values = values, unique = true })
end
