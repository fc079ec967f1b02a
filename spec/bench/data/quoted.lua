--- The orders, with every cell of the two large files quoted.
local make = require "spec.bench.make"

return function(folder, rows)
  require "spec.bench.data.orders"(folder, rows)
  for _, path in ipairs { folder .. "/erp.csv", folder .. "/partner.csv" } do
    local lines = {}
    for line in io.lines(path) do
      lines[#lines + 1] = '"' .. line:gsub(",", '","') .. '"'
    end
    make.file(path, nil, lines)
  end
end
