--- Two sources whose keys are random UUIDs.
local make = require "spec.bench.make"

return function(folder, rows)
  local keys, random = {}, math.random
  for i = 1, rows do
    local parts =
      { random(0, 0xFFFFFFFF), random(0, 0xFFFF), random(0, 0xFFF), random(0, 0xFFF), random(0, 0xFFFFFFFFFFFF) }
    keys[i] = ("%08x-%04x-4%03x-a%03x-%012x"):format(table.unpack(parts))
  end
  make.sources(folder, { "a", "b" }, "id", keys)
end
