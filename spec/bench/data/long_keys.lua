--- Two sources whose keys are about 80 bytes long and share their first 50.
local make = require "spec.bench.make"

return function(folder, rows)
  local keys, kinds = {}, { "equipment", "equipment-spares", "vehicles" }
  for i = 1, rows do
    keys[i] = ("urn:example:asset-register:production:europe-west:%s:%020d"):format(make.pick(kinds), i * 7919)
  end
  make.sources(folder, { "a", "b" }, "id", keys)
end
