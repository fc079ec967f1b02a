--- Two tables of people, with half of the rows each and four in five of them in both: in full, and
--- at a tenth of the size; each also with one surname on a fifth of the rows. And the main job's files.
local make = require "spec.bench.make"
local people = require "spec.support.people"

local function write(stem, rows, crowd)
  local tables = { people.tables(require "spec.support.random"(1), rows, rows * 4 // 5, crowd) }
  for i, side in ipairs { "a", "b" } do
    local lines = {}
    for at, row in ipairs(tables[i]) do
      lines[at] = table.concat(row, ",")
    end
    make.file(("%s-%s.csv"):format(stem, side), side .. "," .. table.concat(people.COLUMNS, ","), make.shuffle(lines))
  end
end

return function(folder, rows)
  for name, crowd in pairs { people = 0, smiths = 20 } do
    write(("%s/%s"):format(folder, name), rows // 2, crowd)
    write(("%s/few-%s"):format(folder, name), rows // 20, crowd)
  end
  require "spec.bench.data.orders"(folder, rows)
end
