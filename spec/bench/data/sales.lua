--- Three times `rows` sales in random order, in 100 shops and a third as many baskets as sales.
local make = require "spec.bench.make"

return function(folder, rows)
  local lines, random = {}, math.random
  for i = 1, 3 * rows do
    lines[i] = ("S%03d,B%08d,%d.%02d"):format(random(100), random(rows), random(0, 4999), random(0, 99))
  end
  make.file(folder .. "/sales.csv", "shop,basket,amount", lines)
end
