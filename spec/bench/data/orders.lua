--- erp.csv and partner.csv each hold `rows` orders, in random order, and share nine in ten. They
--- spell dates and amounts differently, and disagree on about one shared order in twenty.
--- products.csv lacks one product in fifty and lists one in two hundred twice.
local make = require "spec.bench.make"

local random, pick = math.random, make.pick
local STATUSES = { "RECEIVED", "ACCEPTED", "PACKED", "SHIPPED", "DELIVERED", "INVOICED" }
local GOODS = { "bolt", "cable", "coupling", "gauge", "hinge", "nozzle", "pulley", "spring", "washer" }
local FIRST_DAY, DAYS = 1704067200, 1096 -- 2024 to 2026

local function products(count, names)
  local lines = {}
  for id = 1, count do
    local chance = random(200)
    for _ = 1, chance <= 4 and 0 or chance == 5 and 2 or 1 do
      local good = pick(GOODS)
      local description = ('"%s, %d"" %s"'):format(good, random(9), pick(names))
      lines[#lines + 1] = ("%d,%s %d,%s"):format(500000 + id, good, random(999), description)
    end
  end
  return lines
end

local function days(format)
  local spelled = {}
  for day = 1, DAYS + 1 do
    spelled[day] = os.date(format, FIRST_DAY + (day - 1) * 86400)
  end
  return spelled
end

return function(folder, rows)
  local names, iso, european = make.names(2000), days "!%Y-%m-%d", days "!%d/%m/%Y"
  local erp, partner, product_count = {}, {}, rows // 20 + 10
  local numbers = {}
  for i = 1, rows + rows // 10 do
    numbers[i] = i * 8 + random(0, 7)
  end
  for i, number in ipairs(make.shuffle(numbers)) do
    local day, cents, status, city = random(DAYS), random(100, 5000000), pick(STATUSES), pick(names)
    if i <= rows then
      -- The peers differ on clock times that summer time skips or repeats, so none is at 02:xx.
      local due = ("%s %02d:%02d:00"):format(iso[day], random(3, 25) % 24, random(0, 59))
      local order = ("SO-%d,C%06d,%s,%d.%02d00"):format(number, random(200000), due, cents // 100, cents % 100)
      erp[i] = ("%s,%s,%s,%d"):format(order, status, random(33) == 1 and "" or city, 500000 + random(product_count))
    end
    if i > rows // 10 then
      local slip = random(80)
      day, cents = slip == 1 and day + 1 or day, slip == 2 and cents + 25 or cents
      status, city = slip == 3 and pick(STATUSES) or status, slip == 4 and city:upper() or city
      local order = ("SO-%d,%s,%d.%02d"):format(number, european[day], cents // 100, cents % 100)
      partner[#partner + 1] = ("%s,%s,%s,buyer%d@%s.example"):format(order, status, city, random(999999), pick(GOODS))
    end
  end
  make.file(folder .. "/erp.csv", "order_no,customer,due_at,amount,status,city,product_id", erp)
  make.file(folder .. "/partner.csv", "ref,due,total,state,town,contact", make.shuffle(partner))
  make.file(folder .. "/products.csv", "id,name,description", products(product_count, names))
end
