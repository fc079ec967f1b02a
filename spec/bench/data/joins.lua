--- sales.csv has three times `rows` sales, and customers.csv a tenth as many customers; one sale in
--- twenty has none. prices.csv has as many prices, ten for each product, each from a day on.
local make = require "spec.bench.make"

local random, pick = math.random, make.pick
local FIRST_DAY, PERIODS, PERIOD_DAYS = 1704067200, 10, 100

local function prices(products, days)
  local lines = {}
  for product = 1, products do
    local from = random(PERIOD_DAYS // 2)
    for period = 1, PERIODS do
      local before = period < PERIODS and period * PERIOD_DAYS + random(PERIOD_DAYS // 2) or nil
      lines[#lines + 1] = ("P%d,%s,%s,%d.%02d"):format(product, days[from], days[before] or "", random(900), random(99))
      from = before
    end
  end
  return make.shuffle(lines)
end

return function(folder, rows)
  local names, days, customers, sales = make.names(3000), {}, {}, {}
  local count, products = rows * 3 // 10 + 1, rows * 3 // 100 + 1
  for day = 1, (PERIODS + 1) * PERIOD_DAYS do
    days[day] = os.date("!%Y-%m-%d", FIRST_DAY + day * 86400)
  end
  for i = 1, count do
    customers[i] = ("C%07d,%s %s,%s,%d"):format(i * 7, pick(names), pick(names), names[random(500)], random(5))
  end
  for i = 1, 3 * rows do
    local customer = random(count) * 7 + (random(20) == 1 and 1 or 0)
    sales[i] = ("%d,C%07d,P%d,%s,%d"):format(i, customer, random(products), pick(days), random(40))
  end
  make.file(folder .. "/sales.csv", "sale,customer,product,day,quantity", sales)
  make.file(folder .. "/customers.csv", "customer,name,city,tier", make.shuffle(customers))
  make.file(folder .. "/prices.csv", "product,since,before,price", prices(products, days))
end
