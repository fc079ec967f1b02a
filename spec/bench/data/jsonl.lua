--- The orders, and the ERP's again as erp.jsonl.
local make = require "spec.bench.make"

local OBJECT = '{"order_no":"%1","customer":"%2","due_at":"%3","amount":%4,"status":"%5","city":"%6","product_id":%7}'

return function(folder, rows)
  require "spec.bench.data.orders"(folder, rows)
  local lines, pattern = {}, "^" .. ("([^,]*)"):rep(7, ",")
  for line in io.lines(folder .. "/erp.csv") do
    lines[#lines + 1] = line:gsub(pattern, OBJECT):gsub(':""', ":null")
  end
  table.remove(lines, 1)
  make.file(folder .. "/erp.jsonl", nil, lines)
end
